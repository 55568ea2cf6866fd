"""Augment datasets with redundant columns, run feature selectors on them, and report.

docs/workflow.md describes the rules, and what a change runs again.
"""

from functools import partial

from featforge.experiment.directives import Directives, command
from featforge.experiment.flow import Flow

# A config on the command line stands alone, so that it can't inherit the papers' datasets.
if not workflow.overwrite_configfiles:

    configfile: "config.yaml"


flow = Flow(workflow, config)
run_script = partial(command, flow, workflow.basedir)
# By the form of its name that is used in paths.
DATASETS = flow.experiment.datasets
TRACKS = flow.experiment.tracks
FORMATS = flow.config["figures"]["formats"]


pathvars:
    results=str(flow.results),


include: "rules/common.smk"
include: "rules/augment.smk"
include: "rules/evaluate.smk"
include: "rules/planted.smk"
include: "rules/store.smk"
include: "rules/report.smk"


if "combined" in flow.config:

    include: "rules/combined.smk"


# Each dataset is a target, as far as its figures.
TARGETS = {
    dataset.name: [
        *of_each_table("<results>/augmented/{dataset}/{variant}/seed-{seed}.csv", dataset.slug),
        f"<results>/recipes/{dataset.slug}.zip",
        f"<results>/store/{dataset.slug}.zip",
        *expand(rules.draw_figures.output, figure=figure),
    ]
    for figure, dataset in FIGURES.items()
}
EVERYTHING = [
    *(file for files in TARGETS.values() for file in files),
    *COMBINED_RESULTS,
    *COMBINED_SUMMARIES,
    *(rules.write_report.output if any(KINDS.values()) else []),
]


rule all:
    """Everything in the config, through to the tables and the report."""
    default_target: True
    input:
        EVERYTHING,
        "<results>/jobs.csv",


rule retry_failed:
    """Everything, running the failed rows again."""
    input:
        rules.all.input,


rule combined:
    """The second paper's experiment."""
    input:
        combined_target,


for name in flow.dataset_targets():

    rule:
        name:
            name
        input:
            TARGETS[name],


onstart:
    flow.start()


onsuccess:
    flow.conclude(succeeded=True)


onerror:
    flow.conclude(succeeded=False)
