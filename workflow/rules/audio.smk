from dataclasses import replace


@cache
def recordings_path(shard):
    return JOBS.listed(shard.recordings)


@cache
def demo_audio_path(experiment, shard):
    settings = experiment.settings
    return JOBS.output(
        "demo_audio",
        input=dict(recordings=recordings_path(shard)),
        params=dict(seed=settings.demo.seed, seconds=settings.demo.seconds, sample_rate=settings.sample_rate),
        needs=job_needs.for_signals(shard.size),
        disk=partial(file_sizes.of_demo_audio, experiment, shard),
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
def decoded_path(experiment, shard):
    return JOBS.output(
        "decode",
        input=dict(
            recordings=recordings_path(shard),
            demo_folder=demo_audio_path(experiment, shard) if shard.is_demo else [],
        ),
        params=dict(
            sample_rate=experiment.settings.sample_rate, channel=shard.channel, is_speech=shard.is_speech
        ),
        needs=job_needs.for_signals(shard.size),
        disk=partial(file_sizes.of_audio, experiment, shard),
    )


rule decode:
    """One shard's recordings as samples, which all later stages read."""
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
        channel=JOBS.param("channel"),
        is_speech=JOBS.param("is_speech"),
    shell:
        "{sys.executable:q} -P -m replaycm.pipeline.stages decode"
        " --recordings {input.recordings:q} --demo-folder {input.demo_folder:q}"
        " --sample-rate {params.sample_rate:q} --channel {params.channel:q}"
        " --is-speech {params.is_speech:q} --output {output:q} &> {log:q}"


@cache
def corpus_table_path(experiment, corpus):
    demo_folders = {
        shard: demo_audio_path(experiment, shard) for shard in corpus.stored_shards() if shard.is_demo
    }
    return JOBS.listed(corpus.table(demo_folders))


def screened_path(experiment, corpus, shards, after=()):
    fitted_on = experiment.corpus.stored_shards(["train", "dev"]) if corpus.test_name else []
    return JOBS.output(
        "screen",
        input=dict(
            audio=[decoded_path(experiment, shard) for shard in shards if shard not in experiment.uncached],
            scored_shards=scored_shard_paths(experiment, shards),
            after=after,
            table=corpus_table_path(experiment, corpus),
            fitted_on=[decoded_path(experiment, shard) for shard in fitted_on],
        ),
        params=dict(
            sample_rate=experiment.settings.sample_rate,
            band_edge_hz=experiment.preparation.band_edge_hz,
            is_auto=experiment.settings.band_edge_hz == "auto",
        ),
    )


@cache
def screened_paths(experiment):
    own, first = experiment.corpus, []
    if experiment.uncached.intersection(own.shards):
        # Eval is then decoded only after training, which a bad recording of train or dev should not wait for.
        first = [screened_path(experiment, own, own.stored_shards(["train", "dev"]))]
    return [
        screened_path(experiment, corpus, corpus.stored_shards(), after=first if corpus is own else [])
        for corpus in experiment.corpora
    ]


rule screen:
    """Lists all of a corpus's bad recordings at once, and stops the run. Nothing is published before it."""
    input:
        audio=JOBS.input("audio"),
        scored_shards=JOBS.input("scored_shards"),
        after=JOBS.input("after"),
        table=JOBS.input("table"),
        fitted_on=JOBS.input("fitted_on"),
    output:
        "results/cache/screen/{cache_key}.h5",
    log:
        "results/cache/screen/{cache_key}.log",
    priority: 50
    localrule: True
    params:
        sample_rate=JOBS.param("sample_rate"),
        band_edge_hz=JOBS.param("band_edge_hz"),
        is_auto=JOBS.param("is_auto"),
    shell:
        "{sys.executable:q} -P -m replaycm.pipeline.stages screen"
        " --audio {input.audio:q} --scored-shards {input.scored_shards:q} --after {input.after:q}"
        " --table {input.table:q} --fitted-on {input.fitted_on:q}"
        " --sample-rate {params.sample_rate:q} --band-edge-hz {params.band_edge_hz:q}"
        " --is-auto {params.is_auto:q} --output {output:q} &> {log:q}"


def sounds_paths(experiment, name):
    return [decoded_path(experiment, shard) for shard in experiment.sounds[name]]


def replayed_path(experiment, shard):
    return JOBS.output(
        "replay",
        input=dict(
            audio=decoded_path(experiment, shard.source),
            originals=JOBS.listed(shard.originals),
            rooms=sounds_paths(experiment, "rooms"),
            noises=sounds_paths(experiment, "noise"),
            loudspeakers=sounds_paths(experiment, "loudspeakers"),
        ),
        params=dict(
            settings=replace(experiment.settings.simulate_replay, loudspeakers=None),  # it is an input
            number=shard.attack,
            sample_rate=experiment.settings.sample_rate,
        ),
        needs=job_needs.for_transforms(shard.size),
        disk=partial(file_sizes.of_audio, experiment, shard),
    )


rule replay:
    """A shard's genuine recordings as an attacker would record them and play them back."""
    input:
        audio=JOBS.input("audio"),
        originals=JOBS.input("originals"),
        rooms=JOBS.input("rooms"),
        noises=JOBS.input("noises"),
        loudspeakers=JOBS.input("loudspeakers"),
    output:
        "results/cache/replay/{cache_key}.h5",
    log:
        "results/cache/replay/{cache_key}.log",
    priority: 30
    resources:
        mem_mb=JOBS.mem_mb,
        runtime=JOBS.runtime,
    params:
        settings=JOBS.param("settings"),
        number=JOBS.param("number"),
        sample_rate=JOBS.param("sample_rate"),
    shell:
        "{sys.executable:q} -P -m replaycm.pipeline.stages replay"
        " --audio {input.audio:q} --originals {input.originals:q} --rooms {input.rooms:q}"
        " --noises {input.noises:q} --loudspeakers {input.loudspeakers:q} --settings {params.settings:q}"
        " --number {params.number:q} --sample-rate {params.sample_rate:q} --output {output:q} &> {log:q}"


def augmented_path(experiment, shard):
    # The folders are inputs, and one more copy leaves the others as they are.
    settings = replace(experiment.settings.augment, rooms=None, noise=None, copies=1)
    return JOBS.output(
        "augment",
        input=dict(
            audio=audio_path(experiment, shard.source),
            rooms=sounds_paths(experiment, "rooms"),
            noises=sounds_paths(experiment, "noise"),
        ),
        params=dict(settings=settings, number=shard.copy, sample_rate=experiment.settings.sample_rate),
        needs=job_needs.for_transforms(shard.size),
        disk=partial(file_sizes.of_audio, experiment, shard),
    )


rule augment:
    """One copy of a shard of train or dev, through random rooms, noise, microphones and codecs."""
    input:
        audio=JOBS.input("audio"),
        rooms=JOBS.input("rooms"),
        noises=JOBS.input("noises"),
    output:
        "results/cache/augment/{cache_key}.h5",
    log:
        "results/cache/augment/{cache_key}.log",
    priority: 30
    resources:
        mem_mb=JOBS.mem_mb,
        runtime=JOBS.runtime,
    params:
        settings=JOBS.param("settings"),
        number=JOBS.param("number"),
        sample_rate=JOBS.param("sample_rate"),
    shell:
        "{sys.executable:q} -P -m replaycm.pipeline.stages augment"
        " --audio {input.audio:q} --rooms {input.rooms:q} --noises {input.noises:q}"
        " --settings {params.settings:q} --number {params.number:q} --sample-rate {params.sample_rate:q}"
        " --output {output:q} &> {log:q}"


def stressed_path(experiment, shard):
    return JOBS.output(
        "stress",
        input=dict(audio=audio_path(experiment, shard.source)),
        params=dict(condition=shard.condition, sample_rate=experiment.settings.sample_rate),
        needs=job_needs.for_transforms(shard.size),
        disk=partial(file_sizes.of_audio, experiment, shard),
    )


rule stress:
    """A shard of eval under one named condition."""
    input:
        audio=JOBS.input("audio"),
    output:
        "results/cache/stress/{cache_key}.h5",
    log:
        "results/cache/stress/{cache_key}.log",
    resources:
        mem_mb=JOBS.mem_mb,
        runtime=JOBS.runtime,
    params:
        condition=JOBS.param("condition"),
        sample_rate=JOBS.param("sample_rate"),
    shell:
        "{sys.executable:q} -P -m replaycm.pipeline.stages stress"
        " --audio {input.audio:q} --condition {params.condition:q} --sample-rate {params.sample_rate:q}"
        " --output {output:q} &> {log:q}"


@cache
def audio_path(experiment, shard):
    if not shard.source:
        return decoded_path(experiment, shard)
    path_of = augmented_path if shard.copy else stressed_path if shard.condition else replayed_path
    return path_of(experiment, shard)
