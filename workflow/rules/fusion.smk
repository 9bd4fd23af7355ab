from replaycm.pipeline.planning.imported_scores import imported_scores


@cache
def imported_scores_path(experiment, name, subset):
    return JOBS.listed(imported_scores(name, experiment.streams[name], subset, experiment.dev))


@cache
def cohorts_paths(experiment):
    ours, cohort = experiment.feature_streams, experiment.settings.cohort
    return [
        JOBS.output(
            "cohorts",
            input=dict(
                model=chosen_model_path(experiment, ours[name]) if name in ours else [],
                imported=[] if name in ours else imported_scores_path(experiment, name, experiment.dev),
                labels=labels_path(experiment.dev),
            ),
            params=dict(sizes=sorted(set(cohort.size)), seed=cohort.seed),
            stream=name,
        )
        for name in experiment.streams
    ]


rule cohorts:
    """One stream's cohorts (equation 4), from its model's dev scores or from another system's."""
    input:
        model=JOBS.input("model"),
        imported=JOBS.input("imported"),
        labels=JOBS.input("labels"),
    output:
        "results/cache/cohorts/{cache_key}.h5",
    log:
        "results/cache/cohorts/{cache_key}.log",
    priority: 15
    localrule: True
    params:
        sizes=JOBS.param("sizes"),
        seed=JOBS.param("seed"),
    shell:
        "{sys.executable:q} -P -m replaycm.pipeline.stages cohorts"
        " --model {input.model:q} --imported {input.imported:q} --labels {input.labels:q}"
        " --sizes {params.sizes:q} --seed {params.seed:q} --output {output:q} &> {log:q}"


@cache
def dev_inputs(experiment):
    return dict(
        streams=cohorts_paths(experiment),
        labels=labels_path(experiment.dev),
        speakers=speakers_path(experiment.dev),
    )


@cache
def fusion_path(experiment):
    settings = experiment.settings
    return JOBS.output(
        "fusion",
        input=dev_inputs(experiment),
        params=dict(names=list(experiment.streams), select=settings.select, miss_rate=settings.miss_rate),
        needs=experiment.needs_for(experiment.dev),
    )


rule fusion:
    """DLFS (equations 5 to 7) and score fusion over every subset of the streams, and the selection."""
    input:
        streams=JOBS.input("streams"),
        labels=JOBS.input("labels"),
        speakers=JOBS.input("speakers"),
    output:
        "results/cache/fusion/{cache_key}.h5",
    log:
        "results/cache/fusion/{cache_key}.log",
    priority: 15
    resources:
        mem_mb=JOBS.mem_mb,
        runtime=JOBS.runtime,
    params:
        names=JOBS.param("names"),
        select=JOBS.param("select"),
        miss_rate=JOBS.param("miss_rate"),
    shell:
        "{sys.executable:q} -P -m replaycm.pipeline.stages fusion"
        " --streams {input.streams:q} --labels {input.labels:q} --speakers {input.speakers:q}"
        " --names {params.names:q} --select {params.select:q} --miss-rate {params.miss_rate:q}"
        " --output {output:q} &> {log:q}"
