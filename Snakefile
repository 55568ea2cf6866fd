"""Augment datasets with redundant columns, run feature selectors on them, and report.

docs/workflow.md describes the rules, and what a change runs again.
"""

from featforge.experiment.invocation import Invocation

# A config on the command line stands alone, so that it can't inherit the papers' datasets.
if not workflow.overwrite_configfiles:

    configfile: "config.yaml"


invocation = Invocation(workflow, config)
# Each by the form of its name that is used in paths.
DATASETS = invocation.experiment.datasets
PLANTINGS = invocation.experiment.plantings
TRACKS = invocation.experiment.tracks


pathvars:
    results=str(invocation.results),


include: "rules/common.smk"
include: "rules/real.smk"
include: "rules/planted.smk"
include: "rules/combined.smk"
include: "rules/store.smk"
include: "rules/report.smk"


# Snakemake makes a missing file again only if a target names it, so these name every step's.
TARGETS = {
    dataset.name: [
        *of_each_table("<results>/augmented/{dataset}/{variant}/seed-{seed}.csv", dataset.slug),
        *of_each_table(rules.augment_table.output.recipe, dataset.slug),
        *expand(rules.store_scores.output, dataset=dataset.slug),
        *expand(rules.draw_figures.output, figure=figure),
    ]
    for figure, dataset in FIGURES.items()
}
for name in COMBINED:
    TARGETS[name] = TARGETS.get(name, []) + expand(rules.combined_validate.output, dataset=name)
TARGETS["combined"] = [*COMBINED_RESULTS, *COMBINED_SUMMARIES]
TARGETS["all"] = TARGETS["retry_failed"] = [
    *(file for files in TARGETS.values() for file in files),
    *expand(rules.store_suite.output, dataset=TRACKS),
    *([*rules.merge_stores.output, *rules.write_report.output] if any(KINDS.values()) else []),
]


rule all:
    """Everything in the config, through to the tables and the report."""
    default_target: True
    input:
        TARGETS["all"],


rule retry_failed:
    """Everything, running the failed rows again."""
    input:
        TARGETS["all"],


rule combined:
    """The second paper's experiment."""
    input:
        combined_target,


# Each dataset of either paper is a target, as far as its figures or its accuracies.
for name in dict.fromkeys([*config["datasets"], *COMBINED]):
    if workflow.is_rule(name):
        sys.exit(f"Error: config: a dataset can't be called {name!r}, which is a target")

    rule:
        name:
            name
        input:
            TARGETS[name],


onstart:
    invocation.start()


onsuccess:
    invocation.finish(succeeded=True)


onerror:
    invocation.finish(succeeded=False)
