"""Augment datasets with redundant columns, run feature selectors on them, and report."""

# A config on the command line stands alone, so that it can't inherit the papers' datasets.
if not workflow.overwrite_configfiles:

    configfile: "config.yaml"


include: "workflow/flow.py"


flow = Flow(workflow, config)


rule all:
    """Everything in the config, through to the tables and the report."""
    input:
        flow.target("all"),


include: "rules/augment.smk"
include: "rules/audit.smk"
include: "rules/evaluate.smk"
include: "rules/report.smk"


if "combined" in config:

    include: "rules/combined.smk"


# figures, report, combined, retry_failed, and each dataset as far as its figures.
for target in flow.other_targets():

    rule:
        name:
            target
        input:
            flow.target(target),


onstart:
    flow.start()


onsuccess:
    flow.conclude(succeeded=True)


onerror:
    flow.conclude(succeeded=False)
