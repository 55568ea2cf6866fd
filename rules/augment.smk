step = flow.step("augment_table")


rule augment_table:
    """Make one variant of a dataset with one seed: its recipe and its table."""
    output:
        touch(step.flag),
    log:
        step.log,
    threads: 1
    resources:
        **step.resources,
    retries: step.retries
    priority: step.priority
    group:
        step.group
    shell:
        step.command
