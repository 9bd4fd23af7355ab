rule cohorts:
    """One stream's scores, normalised against dev cohorts."""
    input:
        dev=driver.inputs("dev"),
        eval=driver.inputs("eval"),
    output:
        "results/cache/cohorts/{stream}/{key}.h5",
    log:
        "results/cache/cohorts/{stream}/{key}.log",
    localrule: True
    shell:
        JOB


rule fusion:
    """DLFS and score fusion over every subset of the streams, and the choice among them."""
    input:
        streams=driver.inputs("streams"),
    output:
        "results/cache/fusion/{key}.h5",
    log:
        "results/cache/fusion/{key}.log",
    resources:
        mem_mb=driver.mem_mb,
        runtime=driver.runtime,
    shell:
        JOB


rule system_scores:
    """A score file that the default target leaves out."""
    input:
        streams=driver.inputs("streams"),
    output:
        "results/cache/system_scores/{key}.h5",
    log:
        "results/cache/system_scores/{key}.log",
    localrule: True
    shell:
        JOB
