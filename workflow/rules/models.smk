@cache
def candidate_paths(experiment, stream):
    train, dev = experiment.train, experiment.dev if stream.model_settings.stops_on_dev else None
    return tuple(
        JOBS.output(
            "train",
            input=dict(
                features=[features_path(experiment, stream, shard) for shard in train.shards],
                labels=labels_path(train),
                dev_features=(
                    [features_path(experiment, stream, shard) for shard in dev.shards] if dev else []
                ),
                dev_labels=labels_path(dev) if dev else [],
            ),
            params=dict(model=stream.model, settings=candidate),
            needs=job_needs.for_training(train.seconds, candidate),
            code=[stream.model_module],
            stream=stream.name,
        )
        for candidate in stream.model_settings.reseeded(experiment.settings.seed).candidates()
    )


rule train:
    """One model of any kind, such as a GMM pair of one size. The longest jobs, so they start first."""
    input:
        features=JOBS.input("features"),
        labels=JOBS.input("labels"),
        dev_features=JOBS.input("dev_features"),
        dev_labels=JOBS.input("dev_labels"),
    output:
        "results/cache/train/{cache_key}.h5",
    log:
        "results/cache/train/{cache_key}.log",
    priority: 20
    threads: JOBS.threads
    resources:
        mem_mb=JOBS.mem_mb,
        runtime=JOBS.runtime,
        gpu=JOBS.gpus,
    params:
        model=JOBS.param("model"),
        settings=JOBS.param("settings"),
    shell:
        "{sys.executable:q} -P -m replaycm.pipeline.stages train"
        " --features {input.features:q} --labels {input.labels:q} --dev-features {input.dev_features:q}"
        " --dev-labels {input.dev_labels:q} --model {params.model:q}"
        " --settings {params.settings:q} --threads {threads} --output {output:q} &> {log:q}"


@cache
def scores_path(experiment, stream, shard, models):
    return JOBS.output(
        "scores",
        input=dict(features=features_path(experiment, stream, shard), models=models),
        needs=job_needs.for_scoring(shard.size, [stream.model_settings.size or 0] * len(models)),
        disk=partial(file_sizes.of_scores, shard, len(models)),
        code=[stream.model_module],
        stream=stream.name,
    )


rule scores:
    """One shard's raw scores: dev's by every candidate, and a test set's by the one that dev chooses."""
    input:
        features=JOBS.input("features"),
        models=JOBS.input("models"),
    output:
        "results/cache/scores/{cache_key}.h5",
    log:
        "results/cache/scores/{cache_key}.log",
    resources:
        mem_mb=JOBS.mem_mb,
        runtime=JOBS.runtime,
    shell:
        "{sys.executable:q} -P -m replaycm.pipeline.stages scores"
        " --features {input.features:q} --models {input.models:q} --output {output:q} &> {log:q}"


@cache
def chosen_model_path(experiment, stream):
    candidates = candidate_paths(experiment, stream)
    return JOBS.output(
        "choose_model",
        input=dict(
            models=candidates,
            dev_scores=[
                scores_path(experiment, stream, shard, candidates) for shard in experiment.dev.shards
            ],
            labels=labels_path(experiment.dev),
        ),
        stream=stream.name,
    )


@cache
def model_path(experiment, stream):
    """The one for test sets. A lone candidate is taken directly, so that their scores do not depend on dev."""
    candidates = candidate_paths(experiment, stream)
    return chosen_model_path(experiment, stream) if len(candidates) > 1 else candidates[0]


rule choose_model:
    """The candidate with the lowest dev EER."""
    input:
        models=JOBS.input("models"),
        dev_scores=JOBS.input("dev_scores"),
        labels=JOBS.input("labels"),
    output:
        "results/cache/choose_model/{cache_key}.h5",
    log:
        "results/cache/choose_model/{cache_key}.log",
    priority: 15
    localrule: True
    shell:
        "{sys.executable:q} -P -m replaycm.pipeline.stages choose_model"
        " --models {input.models:q} --dev-scores {input.dev_scores:q} --labels {input.labels:q}"
        " --output {output:q} &> {log:q}"


def test_scores_path(experiment, stream, shard):
    return scores_path(experiment, stream, shard, (model_path(experiment, stream),))


@cache
def scored_shard_path(experiment, shard):
    """The jobs that a test set's shard would have in the cache, as the steps of one."""
    streams = experiment.feature_streams.values()
    audio, audit = [audio_path(experiment, one) for one in shard.lineage], audit_path(experiment, shard)
    features = [features_path(experiment, stream, shard) for stream in streams]
    scores = [test_scores_path(experiment, stream, shard) for stream in streams]
    return JOBS.in_one(
        "score_shard",
        [*audio, audit, *(step for pair in zip(features, scores) for step in pair)],
        audio=audio[-1],
        audit=audit,
        scores=scores,
        disk=lambda: file_sizes.of_audit(experiment, shard) + file_sizes.of_scores(shard, 4 + len(streams)),
    )


def scored_shard_paths(experiment, shards):
    """Of those that cache_tests: false keeps out of the cache."""
    return [scored_shard_path(experiment, shard) for shard in shards if shard in experiment.uncached]


rule score_shard:
    """With cache_tests: false, a test set's shard from decoding to scores, through a scratch folder."""
    input:
        cached=JOBS.input("cached"),
    output:
        "results/cache/score_shard/{cache_key}.h5",
    log:
        "results/cache/score_shard/{cache_key}.log",
    resources:
        mem_mb=JOBS.mem_mb,
        runtime=JOBS.runtime,
    params:
        steps=JOBS.param("steps"),
        audio=JOBS.param("audio"),
        audit=JOBS.param("audit"),
        scores=JOBS.param("scores"),
    shell:
        "{sys.executable:q} -P -m replaycm.pipeline.stages score_shard"
        " --cached {input.cached:q} --steps {params.steps:q} --audio {params.audio:q}"
        " --audit {params.audit:q} --scores {params.scores:q} --output {output:q} &> {log:q}"
