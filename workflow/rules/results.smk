rule tables:
    """Error rates, the paper's tables and the score files."""
    input:
        corpus=driver.inputs("corpus"),
        streams=driver.inputs("streams"),
        fusion=driver.inputs("fusion"),
    output:
        "results/cache/tables/{key}.h5",
    log:
        "results/cache/tables/{key}.log",
    priority: 10
    resources:
        mem_mb=driver.mem_mb,
        runtime=driver.runtime,
    shell:
        JOB


rule report:
    """One self-contained page, with its figures and tables."""
    input:
        corpus=driver.inputs("corpus"),
        streams=driver.inputs("streams"),
        fusion=driver.inputs("fusion"),
        tables=driver.inputs("tables"),
        audit=driver.inputs("audit"),
        audio=driver.inputs("audio"),
    output:
        "results/cache/report/{key}.h5",
    log:
        "results/cache/report/{key}.log",
    priority: 10
    resources:
        mem_mb=driver.mem_mb,
        runtime=driver.runtime,
    shell:
        JOB


rule detector:
    """The selected system in one file."""
    input:
        corpus=driver.inputs("corpus"),
        streams=driver.inputs("streams"),
        fusion=driver.inputs("fusion"),
        models=driver.inputs("models"),
        audit=driver.inputs("audit"),
    output:
        "results/cache/detector/{key}.h5",
    log:
        "results/cache/detector/{key}.log",
    localrule: True
    shell:
        JOB


rule publish:
    """Copy a result out of the cache, with those made beside it, in place of an earlier configuration's."""
    input:
        driver.published_inputs,
    output:
        "results/{experiment}/{file}",
    localrule: True
    shell:
        "{sys.executable:q} -P -m replaycm.pipeline.publishing"
        " results/{wildcards.experiment:q} {wildcards.file:q} {input:q}"
