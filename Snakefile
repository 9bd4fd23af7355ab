import os
import sys

from snakemake.utils import min_version

min_version("9.14")

# A checkout runs its own code, whichever copy of the package is installed.
SOURCE = os.path.join(workflow.basedir, "src")
if os.path.isdir(os.path.join(SOURCE, "replaycm")):
    sys.path.insert(0, SOURCE)
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [SOURCE, os.environ.get("PYTHONPATH")]))

from replaycm.pipeline.driver import Driver


configfile: os.path.join(workflow.basedir, "config.yaml")


driver = Driver(config, workflow)


rule all:
    default_target: True
    input:
        f"{driver.folder}/report.html",


include: "workflow/rules/common.smk"
include: "workflow/rules/corpus.smk"
include: "workflow/rules/features.smk"
include: "workflow/rules/models.smk"
include: "workflow/rules/fusion.smk"
include: "workflow/rules/results.smk"


onsuccess:
    print(driver.summary())
