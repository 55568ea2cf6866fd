step = flow.step("audit_columns")


rule audit_columns:
    """Measure how hard the created columns of one seed are to see through."""
    input:
        step.needs,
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
