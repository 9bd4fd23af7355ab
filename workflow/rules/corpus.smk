rule check:
    """Whether one shard's recordings are whole and usable."""
    input:
        audio=driver.inputs("audio"),
    output:
        "results/cache/check/{key}.h5",
    log:
        "results/cache/check/{key}.log",
    resources:
        mem_mb=driver.mem_mb,
        runtime=driver.runtime,
    shell:
        JOB


rule corpus:
    """The table of utterances. Bad audio stops the run here, before the heavy work."""
    input:
        checks=driver.inputs("checks"),
    output:
        "results/cache/corpus/{key}.h5",
    log:
        "results/cache/corpus/{key}.log",
    priority: 40
    localrule: True
    shell:
        JOB


rule demo_audio:
    """One shard of the synthetic corpus."""
    output:
        directory("results/cache/demo_audio/{key}"),
    log:
        "results/cache/demo_audio/{key}.log",
    priority: 30
    resources:
        mem_mb=driver.mem_mb,
        runtime=driver.runtime,
    shell:
        JOB
