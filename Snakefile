import os
import sys

from snakemake.utils import min_version

min_version("9.14")

# A checkout runs its own code, whichever copy of the package is installed.
HERE = workflow.current_basedir.get_path_or_uri(secret_free=True)
if os.path.isdir(os.path.join(HERE, "src", "replaycm")):
    sys.path.insert(0, os.path.abspath(os.path.join(HERE, "src")))
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [sys.path[0], os.environ.get("PYTHONPATH")]))

from replaycm.pipeline.run import Run
from replaycm.pipeline.scheduler import lift_default_rate_limit, once_jobs_are_known


configfile: os.path.join(HERE, "config.yaml")


RUN = Run(
    config,
    config_files=workflow.configfiles,
    command_line=workflow.config_settings.config,
    is_dry=workflow.output_settings.dryrun,
    is_worker=not workflow.is_main_process,
)


rule all:
    default_target: True
    input:
        expand("results/{name}/report.html", name=RUN.named),


include: "workflow/rules/common.smk"
include: "workflow/rules/audio.smk"
include: "workflow/rules/features.smk"
include: "workflow/rules/models.smk"
include: "workflow/rules/fusion.smk"
include: "workflow/rules/results.smk"
include: "workflow/rules/studies.smk"
include: "workflow/rules/publishing.smk"


def before_the_jobs():
    lift_default_rate_limit(workflow)
    for line in RUN.check_disk(workflow):
        logger.info(line)


once_jobs_are_known(logger, before_the_jobs)


onstart:
    RUN.lock()


onsuccess:
    logger.info(RUN.summary(), extra={"is_result": True})
