rule gmms:
    """A genuine and a spoof GMM of one size. The longest jobs, so they start first."""
    input:
        train=driver.inputs("train"),
    output:
        "results/cache/gmms/{stream}/{key}.h5",
    log:
        "results/cache/gmms/{stream}/{key}.log",
    priority: 20
    threads: driver.threads
    resources:
        mem_mb=driver.mem_mb,
        runtime=driver.runtime,
    shell:
        JOB


rule linear_model:
    """The classifier of an utterance-level stream."""
    input:
        train=driver.inputs("train"),
    output:
        "results/cache/linear_model/{stream}/{key}.h5",
    log:
        "results/cache/linear_model/{stream}/{key}.log",
    resources:
        mem_mb=driver.mem_mb,
        runtime=driver.runtime,
    shell:
        JOB


rule scores:
    """One shard's raw scores."""
    input:
        features=driver.inputs("features"),
        models=driver.inputs("models"),
    output:
        "results/cache/scores/{stream}/{key}.h5",
    log:
        "results/cache/scores/{stream}/{key}.log",
    resources:
        mem_mb=driver.mem_mb,
        runtime=driver.runtime,
    shell:
        JOB


rule choose_size:
    """The GMM size with the lowest dev EER."""
    input:
        dev=driver.inputs("dev"),
        models=driver.inputs("models"),
    output:
        "results/cache/choose_size/{stream}/{key}.h5",
    log:
        "results/cache/choose_size/{stream}/{key}.log",
    priority: 10
    localrule: True
    shell:
        JOB
