job = Directives(flow, "evolve_planted")


rule evolve_planted:
    """Evolve the recipe that a dataset's planted problems of one variant share."""
    input:
        table=job.table,
        settings=job.settings,
    output:
        recipe="<results>/augmented/{dataset}/planted/{variant}.recipe.json",
        row="<results>/rows/{dataset}/planted/{variant}.json",
    log:
        "<results>/logs/evolve_planted/{dataset}/{variant}.log",
    conda:
        "../envs/jobs.yaml"
    resources:
        **job.resources,
    retries: job.retries
    priority: job.priority
    group:
        job.group
    shell:
        run_script("workflow/scripts/evolve_planted.py")


job = Directives(flow, "evaluate_planted")


rule evaluate_planted:
    """Select and score on some problems of a dataset, or of a track of the suite."""
    input:
        recipes=of_each_planted_variant("<results>/augmented/{dataset}/planted/{variant}.recipe.json"),
        settings=job.settings,
    output:
        "<results>/rows/{dataset}/planted/{batch}/from-{first}.json",
    log:
        "<results>/logs/evaluate_planted/{dataset}/{batch}/from-{first}.log",
    wildcard_constraints:
        dataset=one_of([*DATASETS, *TRACKS]),
    conda:
        "../envs/jobs.yaml"
    resources:
        **job.resources,
    retries: job.retries + 1
    priority: job.priority
    group:
        job.group
    shell:
        run_script("workflow/scripts/evaluate_planted.py")


job = Directives(flow, "store_suite")


rule store_suite:
    """Gather a track's rows into its store. A dataset's planted rows go into the dataset's."""
    input:
        planted=planted_rows,
        settings=job.settings,
    output:
        "<results>/store/{dataset}.zip",
    log:
        "<results>/logs/store_suite/{dataset}.log",
    wildcard_constraints:
        dataset=one_of(TRACKS),
    conda:
        "../envs/jobs.yaml"
    localrule: True
    resources:
        **job.resources,
    shell:
        run_script("workflow/scripts/store_scores.py")
