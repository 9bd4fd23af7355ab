from replaycm.pipeline.run import AUDIO_PASSED


@cache
def recordings_path(shard):
    return JOBS.listed(shard.recordings)


@cache
def demo_audio_path(shard):
    settings = shard.corpus.settings
    return JOBS.output(
        "demo_audio",
        input=dict(recordings=recordings_path(shard)),
        params=dict(seed=settings.demo.seed, seconds=settings.demo.seconds, sample_rate=settings.sample_rate),
        needs=job_needs.for_signals(shard.size),
        suffix="",
    )


rule demo_audio:
    """One shard of the synthetic corpus."""
    input:
        recordings=JOBS.input("recordings"),
    output:
        directory("results/cache/demo_audio/{cache_key}"),
    log:
        "results/cache/demo_audio/{cache_key}.log",
    priority: 50
    resources:
        mem_mb=JOBS.mem_mb,
        runtime=JOBS.runtime,
    params:
        seed=JOBS.param("seed"),
        seconds=JOBS.param("seconds"),
        sample_rate=JOBS.param("sample_rate"),
    shell:
        "{sys.executable:q} -P -m replaycm.pipeline.stages demo_audio"
        " --recordings {input.recordings:q} --seed {params.seed:q} --seconds {params.seconds:q}"
        " --sample-rate {params.sample_rate:q} --output {output:q} &> {log:q}"


@cache
def audio_path(shard):
    return JOBS.output(
        "decode",
        input=dict(
            recordings=recordings_path(shard),
            demo_folder=demo_audio_path(shard) if shard.corpus.is_demo else [],
        ),
        params=dict(sample_rate=shard.corpus.settings.sample_rate),
        needs=job_needs.for_signals(shard.size),
    )


rule decode:
    """One shard's recordings as samples. No other stage but the report opens a recording."""
    input:
        recordings=JOBS.input("recordings"),
        demo_folder=JOBS.input("demo_folder"),
    output:
        "results/cache/decode/{cache_key}.h5",
    log:
        "results/cache/decode/{cache_key}.log",
    priority: 50
    resources:
        mem_mb=JOBS.mem_mb,
        runtime=JOBS.runtime,
    params:
        sample_rate=JOBS.param("sample_rate"),
    shell:
        "{sys.executable:q} -P -m replaycm.pipeline.stages decode"
        " --recordings {input.recordings:q} --demo-folder {input.demo_folder:q}"
        " --sample-rate {params.sample_rate:q} --output {output:q} &> {log:q}"


@cache
def corpus_table_path(corpus):
    demo_folders = {shard: demo_audio_path(shard) for shard in corpus.shards if corpus.is_demo}
    return JOBS.listed(corpus.table(demo_folders))


@cache
def screened_paths(experiment):
    return [
        JOBS.output(
            "screen",
            input=dict(audio=[audio_path(shard) for shard in corpus.shards], table=corpus_table_path(corpus)),
        )
        for corpus in experiment.corpora
    ]


rule screen:
    """Lists all of a corpus's bad recordings at once, and stops the run."""
    input:
        audio=JOBS.input("audio"),
        table=JOBS.input("table"),
    output:
        "results/cache/screen/{cache_key}.h5",
    log:
        "results/cache/screen/{cache_key}.log",
    priority: 50
    localrule: True
    shell:
        "{sys.executable:q} -P -m replaycm.pipeline.stages screen"
        " --audio {input.audio:q} --table {input.table:q} --output {output:q} &> {log:q}"


rule audio_passed:
    """The heavy jobs wait for this. They take it as ancient, so it orders them and never repeats them."""
    input:
        RUN.over_all(screened_paths),
    output:
        touch(AUDIO_PASSED),
    priority: 50
    localrule: True
