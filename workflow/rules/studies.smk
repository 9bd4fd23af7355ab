# A study's runs are ordinary experiments, taken as far as their tables. Equal jobs have equal keys, so what
# the runs share is computed once.


@cache
def runs_of(study):
    return study.planned(contents_of, JOBS)


@cache
def study_path(study):
    tables = [contents.tables for _, contents in runs_of(study)]
    return JOBS.output("study", input=dict(plan=JOBS.listed(study.plan()), tables=tables), needs=study.needs)


rule study:
    """runs.csv, summary.csv and the study's report, from each run's tables."""
    input:
        plan=JOBS.input("plan"),
        tables=JOBS.input("tables"),
    output:
        "results/cache/study/{cache_key}.h5",
    log:
        "results/cache/study/{cache_key}.log",
    resources:
        mem_mb=JOBS.mem_mb,
        runtime=JOBS.runtime,
    shell:
        "{sys.executable:q} -P -m replaycm.pipeline.stages study"
        " --plan {input.plan:q} --tables {input.tables:q} --output {output:q} &> {log:q}"
