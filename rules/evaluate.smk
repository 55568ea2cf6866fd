step = flow.step("evaluate_selectors")


rule evaluate_selectors:
    """Select and score on every variant of one seed: the built-in selectors, or one of yours."""
    input:
        step.needs,
    output:
        touch(step.flag),
    log:
        step.log,
    threads: 1
    resources:
        **step.resources,
    # One more start than there are attempts, to record a selector that the scheduler killed.
    retries: step.retries + 1
    priority: step.priority
    group:
        step.group
    shell:
        step.command


step = flow.step("store_scores")


rule store_scores:
    """Pack a dataset's rows into its store, and merge all stores into scores.csv and the rest."""
    input:
        step.needs,
    output:
        touch(step.flag),
    log:
        step.log,
    localrule: True
    resources:
        **step.resources,
    priority: step.priority
    shell:
        step.command
