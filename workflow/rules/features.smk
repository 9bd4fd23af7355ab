def audio_inputs(experiment, shard):
    gap = resampling_gap_paths(experiment) if shard.is_foreign else []
    return dict(audio=audio_path(experiment, shard), gap=gap)


@cache
def features_path(experiment, stream, shard):
    own = stream.user_code
    return JOBS.output(
        "features",
        input=audio_inputs(experiment, shard),
        params=dict(feature=stream.feature, preparation=experiment.preparation),
        needs=job_needs.for_signals(shard.size),
        disk=partial(file_sizes.of_features, experiment, stream, shard),
        code=stream.feature_modules,
        files=own.files,
        files_keyed_as=[own.digests, own.libraries],
        stream=stream.name,
    )


rule features:
    """One feature for one shard. Streams with the same feature share it, whatever their names or models."""
    input:
        audio=JOBS.input("audio"),
        gap=JOBS.input("gap"),
    output:
        "results/cache/features/{cache_key}.h5",
    log:
        "results/cache/features/{cache_key}.log",
    priority: 10
    resources:
        mem_mb=JOBS.mem_mb,
        runtime=JOBS.runtime,
    params:
        feature=JOBS.param("feature"),
        preparation=JOBS.param("preparation"),
    shell:
        "{sys.executable:q} -P -m replaycm.pipeline.stages features"
        " --audio {input.audio:q} --gap {input.gap:q} --feature {params.feature:q}"
        " --preparation {params.preparation:q} --output {output:q} &> {log:q}"


@cache
def audit_path(experiment, shard):
    return JOBS.output(
        "audit",
        input=audio_inputs(experiment, shard),
        params=dict(preparation=experiment.preparation),
        needs=job_needs.for_signals(shard.size),
        disk=partial(file_sizes.of_audit, experiment, shard),
    )


rule audit:
    """One shard's silence, level, spectra and other traits, for the report and the detector."""
    input:
        audio=JOBS.input("audio"),
        gap=JOBS.input("gap"),
    output:
        "results/cache/audit/{cache_key}.h5",
    log:
        "results/cache/audit/{cache_key}.log",
    resources:
        mem_mb=JOBS.mem_mb,
        runtime=JOBS.runtime,
    params:
        preparation=JOBS.param("preparation"),
    shell:
        "{sys.executable:q} -P -m replaycm.pipeline.stages audit"
        " --audio {input.audio:q} --gap {input.gap:q} --preparation {params.preparation:q}"
        " --output {output:q} &> {log:q}"


@cache
def resampling_gap_paths(experiment):
    """None with a band edge, which removes the top of every recording's band."""
    if experiment.preparation.band_edge_hz or not experiment.feature_streams:
        return []
    audits = [audit_path(experiment, shard) for shard in experiment.dev.shards if not shard.copy]
    return [JOBS.output("resampling_gap", input=dict(dev_audits=audits))]


rule resampling_gap:
    """How full the top of dev's band is. Other audio is filled up to that, where resampling emptied it."""
    input:
        dev_audits=JOBS.input("dev_audits"),
    output:
        "results/cache/resampling_gap/{cache_key}.h5",
    log:
        "results/cache/resampling_gap/{cache_key}.log",
    localrule: True
    shell:
        "{sys.executable:q} -P -m replaycm.pipeline.stages resampling_gap"
        " --dev-audits {input.dev_audits:q} --output {output:q} &> {log:q}"


@cache
def familiarity_paths(experiment):
    """None without audio."""
    if not experiment.feature_streams:
        return []
    subsets = experiment.train, experiment.dev
    audits = [audit_path(experiment, shard) for subset in subsets for shard in subset.shards]
    speakers = [speakers_path(subset) for subset in subsets]
    needs = experiment.needs_for(*subsets)
    return [JOBS.output("familiarity", input=dict(audits=audits, speakers=speakers), needs=needs)]


rule familiarity:
    """What the training audio is like. For other audio, the detector answers unsure."""
    input:
        audits=JOBS.input("audits"),
        speakers=JOBS.input("speakers"),
    output:
        "results/cache/familiarity/{cache_key}.h5",
    log:
        "results/cache/familiarity/{cache_key}.log",
    resources:
        mem_mb=JOBS.mem_mb,
        runtime=JOBS.runtime,
    shell:
        "{sys.executable:q} -P -m replaycm.pipeline.stages familiarity"
        " --audits {input.audits:q} --speakers {input.speakers:q} --output {output:q} &> {log:q}"
