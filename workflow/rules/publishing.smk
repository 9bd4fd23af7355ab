# These rules copy results from the cache into results/NAME. Each also writes the other files of its bundles,
# whose names depend on the data. The patterns match only our own names: all others are free for your rules.
from replaycm.fusion.systems import is_system_of
from replaycm.pipeline.publishing.contents import Contents
from replaycm.pipeline.publishing.results_folder import REPORT_PART, STUDY_PART, SYSTEM
from replaycm.results.study.runs import RunKey

PUBLISH = (
    "{sys.executable:q} -P -m replaycm.pipeline.publishing.job"
    " --request {input.request:q} --bundles {input.bundles:q} --output {output:q} &> {log:q}"
)


@cache
def contents_of(experiment):
    """Its cached files by name, for load_experiment."""
    streams, subsets = experiment.feature_streams, experiment.scored_sets
    cached = {
        name: subset for name, subset in subsets.items() if experiment.uncached.isdisjoint(subset.shards)
    }
    with_audio = {"train": experiment.train, **cached} if streams else {}
    return Contents(
        settings=experiment.resolved(),
        tables=tables_path(experiment),
        fusion=fusion_path(experiment),
        streams=dict(zip(experiment.streams, cohorts_paths(experiment))),
        measurements={name: measurement_path(experiment, subset) for name, subset in subsets.items()},
        models={name: model_path(experiment, stream) for name, stream in streams.items()},
        features={
            name: {
                key: [features_path(experiment, stream, shard) for shard in subset.shards if not shard.copy]
                for key, subset in with_audio.items()
            }
            for name, stream in streams.items()
        },
    )


def to_publish(experiment, *bundles):
    default_bundles = [tables_path(experiment), report_path(experiment), detector_path(experiment)]
    runs = [(RunKey({}), contents_of(experiment))]
    request = RUN.request(experiment, bundles, default_bundles=default_bundles, runs=runs)
    return dict(bundles=bundles, request=request, screened=screened_paths(experiment))


rule publish_tables:
    input:
        unpack(RUN.planning(lambda experiment: to_publish(experiment, tables_path(experiment)))),
    output:
        report("results/{experiment}/eer.csv", category="{experiment}"),
        report("results/{experiment}/tables/table2_baselines.csv", category="{experiment}"),
        report("results/{experiment}/tables/table3_dlfs.csv", category="{experiment}"),
        report("results/{experiment}/tables/table4_optimal_features.csv", category="{experiment}"),
        report("results/{experiment}/tables/table5_errors_by_feature.csv", category="{experiment}"),
        report("results/{experiment}/tables/comparisons.csv", category="{experiment}"),
        report("results/{experiment}/settings.yaml", category="{experiment}"),
        "results/{experiment}/inputs.csv",
    log:
        ".snakemake/replaycm/logs/{experiment}/tables.log",
    wildcard_constraints:
        experiment=RUN.name_pattern,
    localrule: True
    shell:
        PUBLISH


def report_and_detector(experiment):
    return to_publish(experiment, report_path(experiment), detector_path(experiment))


rule publish_report:
    input:
        unpack(RUN.planning(report_and_detector)),
        tables="results/{experiment}/eer.csv",
    output:
        report("results/{experiment}/report.html", category="{experiment}"),
    log:
        ".snakemake/replaycm/logs/{experiment}/report.log",
    wildcard_constraints:
        experiment=RUN.name_pattern,
    localrule: True
    shell:
        PUBLISH


rule publish_report_part:
    """One of the report's figures or tables, when it is asked for by name."""
    input:
        unpack(RUN.planning(lambda experiment, part: to_publish(experiment, report_path(experiment)))),
    output:
        "results/{experiment}/{part}",
    log:
        ".snakemake/replaycm/logs/{experiment}/{part}.log",
    wildcard_constraints:
        experiment=RUN.name_pattern,
        part=REPORT_PART,
    localrule: True
    shell:
        PUBLISH


rule publish_detector:
    input:
        unpack(RUN.planning(lambda experiment: to_publish(experiment, detector_path(experiment)))),
    output:
        "results/{experiment}/detector.h5",
    log:
        ".snakemake/replaycm/logs/{experiment}/detector.log",
    wildcard_constraints:
        experiment=RUN.name_pattern,
    localrule: True
    shell:
        PUBLISH


def score_file(experiment, system, subset):
    if is_system_of(system, experiment.streams) and subset in experiment.scored_sets:
        return to_publish(experiment, system_scores_path(experiment, system, subset))
    # With an input that nothing makes, Snakemake tries users' rules for this file, or else shows this text.
    return dict(
        no_such_scores=f"There are no scores of {system} on {subset}. Use raw- or cohort- and one stream, "
        "or dlfs-, mean- or logistic- and several, sorted and joined by +. The streams are "
        f"{', '.join(experiment.streams)}, and the subsets {', '.join(experiment.scored_sets)}"
    )


rule publish_scores:
    input:
        unpack(RUN.planning(score_file)),
    output:
        "results/{experiment}/scores/{system}/{subset}.txt",
    log:
        ".snakemake/replaycm/logs/{experiment}/{system}/{subset}.log",
    wildcard_constraints:
        experiment=RUN.name_pattern,
        system=SYSTEM,
        subset="[^/]+",
    localrule: True
    shell:
        PUBLISH


def study_files(study, **wildcards):
    bundles = [study_path(study)]
    request = RUN.request(study, bundles, default_bundles=bundles, runs=runs_of(study))
    return dict(bundles=bundles, request=request)


rule publish_study:
    input:
        unpack(RUN.planning(study_files)),
    output:
        report("results/{experiment}/report.html", category="{experiment}"),
        report("results/{experiment}/runs.csv", category="{experiment}"),
        report("results/{experiment}/summary.csv", category="{experiment}"),
        report("results/{experiment}/settings.yaml", category="{experiment}"),
    log:
        ".snakemake/replaycm/logs/{experiment}/study.log",
    wildcard_constraints:
        experiment=RUN.study_pattern,
    localrule: True
    shell:
        PUBLISH


rule publish_study_part:
    """One of its figures or tables, when it is asked for by name."""
    input:
        unpack(RUN.planning(study_files)),
    output:
        "results/{experiment}/{part}",
    log:
        ".snakemake/replaycm/logs/{experiment}/{part}.log",
    wildcard_constraints:
        experiment=RUN.study_pattern,
        part=STUDY_PART,
    localrule: True
    shell:
        PUBLISH
