job = Directives(flow, "evaluate_selectors")


rule evaluate_selectors:
    """Select and score on every variant of one seed: the built-in selectors, or one of yours."""
    input:
        table=job.table,
        recipes=lambda wildcards: expand(
            "<results>/augmented/{dataset}/{variant}/seed-{seed}.recipe.json",
            variant=DATASETS[wildcards.dataset].variants,
            allow_missing=True,
        ),
        settings=job.settings,
    output:
        "<results>/rows/{dataset}/seed-{seed}/{batch}.json",
    log:
        "<results>/logs/evaluate_selectors/{dataset}/seed-{seed}/{batch}.log",
    conda:
        "../envs/jobs.yaml"
    resources:
        **job.resources,
    # One more start than there are attempts, to record a selector that the scheduler killed.
    retries: job.retries + 1
    priority: job.priority
    group:
        job.group
    shell:
        run_script("workflow/scripts/evaluate_selectors.py")
