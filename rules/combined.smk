COMBINED_STEPS = {
    "combined_select": "Run the four searches, on all rows or inside each training set.",
    "combined_validate": "Cross-validate every learner on one dataset's subsets.",
}
# These short jobs read only stored results, and run beside the controller on a cluster.
COMBINED_SUMMARIES = {
    "combined_tables": "Write the second paper's tables.",
    "combined_figure": "Draw the heat map of worths.",
}

for stage, purpose in COMBINED_STEPS.items():
    step = flow.step(stage)

    rule:
        name:
            stage
        input:
            step.needs,
        output:
            touch(step.flag),
        log:
            step.log,
        message:
            purpose + " ({wildcards.name})"
        threads: 1
        resources:
            **step.resources,
        retries: step.retries
        priority: step.priority
        group:
            step.group
        shell:
            step.command


for summary, purpose in COMBINED_SUMMARIES.items():
    step = flow.step(summary)

    rule:
        name:
            summary
        input:
            step.needs,
        output:
            touch(step.flag),
        log:
            step.log,
        message:
            purpose
        localrule: True
        resources:
            **step.resources,
        shell:
            step.command
