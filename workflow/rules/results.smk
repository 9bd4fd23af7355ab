def test_scores_paths(experiment, name, subset):
    if (stream := experiment.feature_streams.get(name)) is None:
        return [imported_scores_path(experiment, name, subset)]
    return [test_scores_path(experiment, stream, shard) for shard in subset.shards]


@cache
def measurement_path(experiment, subset):
    is_dev, verification = subset is experiment.dev, subset.verification
    scored_shards = scored_shard_paths(experiment, subset.shards)
    scored_streams = list(experiment.feature_streams) if scored_shards else []
    names = [] if is_dev else [name for name in experiment.streams if name not in scored_streams]
    return JOBS.output(
        "measure",
        input=dict(
            fusion=fusion_path(experiment),
            streams=cohorts_paths(experiment),
            scores=[path for name in names for path in test_scores_paths(experiment, name, subset)],
            scored_shards=scored_shards,
            trials=JOBS.listed(subset.trials),
        ),
        params=dict(scored_streams=scored_streams, is_dev=is_dev, verification=verification),
        needs=experiment.needs_for(subset),
        disk=partial(file_sizes.of_measurement, experiment, subset),
        files=filter(None, [verification.scores, verification.key] if verification else []),
    )


rule measure:
    """Every system's error rates on dev or one test set. Only here do a test set's labels come in."""
    input:
        fusion=JOBS.input("fusion"),
        streams=JOBS.input("streams"),
        scores=JOBS.input("scores"),
        scored_shards=JOBS.input("scored_shards"),
        trials=JOBS.input("trials"),
    output:
        "results/cache/measure/{cache_key}.h5",
    log:
        "results/cache/measure/{cache_key}.log",
    priority: 10
    resources:
        mem_mb=JOBS.mem_mb,
        runtime=JOBS.runtime,
    params:
        scored_streams=JOBS.param("scored_streams"),
        is_dev=JOBS.param("is_dev"),
        verification=JOBS.param("verification"),
    shell:
        "{sys.executable:q} -P -m replaycm.pipeline.stages measure"
        " --fusion {input.fusion:q} --streams {input.streams:q} --scores {input.scores:q}"
        " --scored-shards {input.scored_shards:q} --scored-streams {params.scored_streams:q}"
        " --trials {input.trials:q} --is-dev {params.is_dev:q} --verification {params.verification:q}"
        " --output {output:q} &> {log:q}"


def finished_inputs(experiment):
    return dict(
        screened=screened_paths(experiment),
        streams=cohorts_paths(experiment),
        fusion=fusion_path(experiment),
        measurements=[measurement_path(experiment, subset) for subset in experiment.scored_sets.values()],
    )


@cache
def tables_path(experiment):
    return JOBS.output(
        "tables",
        input=dict(
            corpora=[corpus_table_path(experiment, corpus) for corpus in experiment.corpora],
            **finished_inputs(experiment),
        ),
        needs=experiment.needs_for(*experiment.scored_sets.values()),
        disk=partial(file_sizes.of_tables, experiment),
    )


rule tables:
    """eer.csv, the paper's tables and the score files."""
    input:
        corpora=JOBS.input("corpora"),
        screened=JOBS.input("screened"),
        streams=JOBS.input("streams"),
        fusion=JOBS.input("fusion"),
        measurements=JOBS.input("measurements"),
    output:
        "results/cache/tables/{cache_key}.h5",
    log:
        "results/cache/tables/{cache_key}.log",
    priority: 10
    resources:
        mem_mb=JOBS.mem_mb,
        runtime=JOBS.runtime,
    shell:
        "{sys.executable:q} -P -m replaycm.pipeline.stages tables"
        " --corpora {input.corpora:q} --screened {input.screened:q} --streams {input.streams:q}"
        " --fusion {input.fusion:q} --measurements {input.measurements:q} --output {output:q} &> {log:q}"


@cache
def model_cost_path(experiment, stream):
    recordings = [shard for shard in experiment.dev.shards if not shard.copy]
    return JOBS.output(
        "model_cost",
        input=dict(
            model=model_path(experiment, stream),
            features=[features_path(experiment, stream, shard) for shard in recordings],
        ),
        code=[stream.model_module],
        stream=stream.name,
    )


rule model_cost:
    """A model's parameters, and its multiply-adds for the lengths of dev's recordings."""
    input:
        model=JOBS.input("model"),
        features=JOBS.input("features"),
    output:
        "results/cache/model_cost/{cache_key}.h5",
    log:
        "results/cache/model_cost/{cache_key}.log",
    priority: 10
    localrule: True
    shell:
        "{sys.executable:q} -P -m replaycm.pipeline.stages model_cost"
        " --model {input.model:q} --features {input.features:q} --output {output:q} &> {log:q}"


def kept_audit_path(experiment, shard):
    return (scored_shard_path if shard in experiment.uncached else audit_path)(experiment, shard)


@cache
def report_path(experiment):
    corpus = experiment.corpus
    return JOBS.output(
        "report",
        input=dict(
            corpus=corpus_table_path(experiment, corpus),
            **finished_inputs(experiment),
            model_costs=[model_cost_path(experiment, one) for one in experiment.feature_streams.values()],
            audits=[kept_audit_path(experiment, shard) for shard in corpus.shards],
            familiarity=familiarity_paths(experiment),
            test_audits=[
                kept_audit_path(experiment, shard) for test in experiment.test_sets for shard in test.shards
            ],
            demo_folders=[demo_audio_path(experiment, shard) for shard in corpus.shards if shard.is_demo],
        ),
        params=dict(
            settings=experiment.shown_settings(), preparation=experiment.preparation, channel=corpus.channel
        ),
        needs=experiment.needs_for(*experiment.scored_sets.values()),
        disk=file_sizes.of_report,
    )


rule report:
    """One self-contained page, with its figures and tables."""
    input:
        corpus=JOBS.input("corpus"),
        screened=JOBS.input("screened"),
        streams=JOBS.input("streams"),
        fusion=JOBS.input("fusion"),
        measurements=JOBS.input("measurements"),
        model_costs=JOBS.input("model_costs"),
        audits=JOBS.input("audits"),
        familiarity=JOBS.input("familiarity"),
        test_audits=JOBS.input("test_audits"),
        demo_folders=JOBS.input("demo_folders"),
    output:
        "results/cache/report/{cache_key}.h5",
    log:
        "results/cache/report/{cache_key}.log",
    priority: 15
    resources:
        mem_mb=JOBS.mem_mb,
        runtime=JOBS.runtime,
    params:
        settings=JOBS.param("settings"),
        preparation=JOBS.param("preparation"),
        channel=JOBS.param("channel"),
    shell:
        "{sys.executable:q} -P -m replaycm.pipeline.stages report"
        " --corpus {input.corpus:q} --screened {input.screened:q} --streams {input.streams:q}"
        " --fusion {input.fusion:q} --measurements {input.measurements:q} --audits {input.audits:q}"
        " --model-costs {input.model_costs:q} --familiarity {input.familiarity:q}"
        " --test-audits {input.test_audits:q}"
        " --demo-folders {input.demo_folders:q} --settings {params.settings:q}"
        " --preparation {params.preparation:q} --channel {params.channel:q} --output {output:q} &> {log:q}"


@cache
def detector_path(experiment):
    streams = experiment.feature_streams.values()
    return JOBS.output(
        "detector",
        input=dict(
            models=[model_path(experiment, stream) for stream in streams],
            streams=cohorts_paths(experiment),
            fusion=fusion_path(experiment),
            dev=measurement_path(experiment, experiment.dev),
            familiarity=familiarity_paths(experiment),
            gap=resampling_gap_paths(experiment),
        ),
        params=dict(
            features={stream.name: stream.feature for stream in streams},
            preparation=experiment.preparation,
            channel=experiment.corpus.channel,
            corpus=experiment.corpus.source.title,
            synthetic=experiment.corpus.is_demo,
        ),
        code=[module for stream in streams for module in stream.feature_modules],
        files=[file for stream in streams for file in stream.user_code.files],
        files_keyed_as=[stream.user_code.digests for stream in streams],
    )


rule detector:
    """The selected system in one file. It runs each feature once, on a probe, to check that code later."""
    input:
        models=JOBS.input("models"),
        streams=JOBS.input("streams"),
        fusion=JOBS.input("fusion"),
        dev=JOBS.input("dev"),
        familiarity=JOBS.input("familiarity"),
        gap=JOBS.input("gap"),
    output:
        "results/cache/detector/{cache_key}.h5",
    log:
        "results/cache/detector/{cache_key}.log",
    resources:
        mem_mb=JOBS.mem_mb,
        runtime=JOBS.runtime,
    params:
        features=JOBS.param("features"),
        preparation=JOBS.param("preparation"),
        channel=JOBS.param("channel"),
        corpus=JOBS.param("corpus"),
        synthetic=JOBS.param("synthetic"),
    shell:
        "{sys.executable:q} -P -m replaycm.pipeline.stages detector"
        " --models {input.models:q} --streams {input.streams:q} --fusion {input.fusion:q}"
        " --dev {input.dev:q} --familiarity {input.familiarity:q} --gap {input.gap:q}"
        " --features {params.features:q} --preparation {params.preparation:q} --channel {params.channel:q}"
        " --corpus {params.corpus:q} --synthetic {params.synthetic:q} --output {output:q} &> {log:q}"


def system_scores_path(experiment, system, subset):
    return JOBS.output(
        "system_scores",
        input=dict(
            **dev_inputs(experiment), measurement=measurement_path(experiment, experiment.scored_sets[subset])
        ),
        params=dict(system=system),
    )


rule system_scores:
    """A score file that the default target leaves out."""
    input:
        streams=JOBS.input("streams"),
        labels=JOBS.input("labels"),
        speakers=JOBS.input("speakers"),
        measurement=JOBS.input("measurement"),
    output:
        "results/cache/system_scores/{cache_key}.h5",
    log:
        "results/cache/system_scores/{cache_key}.log",
    localrule: True
    params:
        system=JOBS.param("system"),
    shell:
        "{sys.executable:q} -P -m replaycm.pipeline.stages system_scores"
        " --streams {input.streams:q} --labels {input.labels:q} --speakers {input.speakers:q}"
        " --measurement {input.measurement:q} --system {params.system:q} --output {output:q} &> {log:q}"
