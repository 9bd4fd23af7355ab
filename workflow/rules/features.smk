rule features:
    """One stream's features for one shard."""
    input:
        corpus=driver.inputs("corpus"),
        audio=driver.inputs("audio"),
    output:
        "results/cache/features/{stream}/{key}.h5",
    log:
        "results/cache/features/{stream}/{key}.log",
    priority: 10
    resources:
        mem_mb=driver.mem_mb,
        runtime=driver.runtime,
    shell:
        JOB


rule audit:
    """One shard's silence, level and other possible shortcuts."""
    input:
        corpus=driver.inputs("corpus"),
        audio=driver.inputs("audio"),
    output:
        "results/cache/audit/{key}.h5",
    log:
        "results/cache/audit/{key}.log",
    resources:
        mem_mb=driver.mem_mb,
        runtime=driver.runtime,
    shell:
        JOB
