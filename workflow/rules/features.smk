@cache
def features_path(stream, shard):
    settings, own = shard.corpus.settings, stream.user_code
    return JOBS.output(
        "features",
        input=dict(audio=audio_path(shard)),
        params=dict(feature=stream.feature, sample_rate=settings.sample_rate, trim=settings.trim),
        needs=job_needs.for_signals(shard.size),
        code=stream.feature_modules,
        files=own.files,
        files_keyed_as=[own.digests, own.libraries],
        stream=stream.name,
    )


rule features:
    """One feature for one shard. Streams with the same feature share it, whatever their names or models."""
    input:
        audio=JOBS.input("audio"),
        passed=ancient(AUDIO_PASSED),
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
        sample_rate=JOBS.param("sample_rate"),
        trim=JOBS.param("trim"),
    shell:
        "{sys.executable:q} -P -m replaycm.pipeline.stages features"
        " --audio {input.audio:q} --feature {params.feature:q} --sample-rate {params.sample_rate:q}"
        " --trim {params.trim:q} --output {output:q} &> {log:q}"


@cache
def audit_path(shard):
    settings = shard.corpus.settings
    return JOBS.output(
        "audit",
        input=dict(audio=audio_path(shard)),
        params=dict(sample_rate=settings.sample_rate, trim=settings.trim),
        needs=job_needs.for_signals(shard.size),
    )


rule audit:
    """One shard's silence, level and other possible shortcuts."""
    input:
        audio=JOBS.input("audio"),
        passed=ancient(AUDIO_PASSED),
    output:
        "results/cache/audit/{cache_key}.h5",
    log:
        "results/cache/audit/{cache_key}.log",
    resources:
        mem_mb=JOBS.mem_mb,
        runtime=JOBS.runtime,
    params:
        sample_rate=JOBS.param("sample_rate"),
        trim=JOBS.param("trim"),
    shell:
        "{sys.executable:q} -P -m replaycm.pipeline.stages audit"
        " --audio {input.audio:q} --sample-rate {params.sample_rate:q} --trim {params.trim:q}"
        " --output {output:q} &> {log:q}"
