"""Planted problems, like a dataset or from a suite: evolve their columns, and run the selectors."""

PLANTED_RECIPE = "<results>/augmented/{dataset}/planted/{variant}.recipe.json"


rule evolve_planted:
    """Evolve the recipe that a dataset's planted problems of one variant share."""
    input:
        FIRST_SEEN,
        table=table_file,
    output:
        recipe=PLANTED_RECIPE,
        row="<results>/rows/{dataset}/planted/{variant}.json",
    params:
        design=of_planting(lambda planting, w: planting.design),
        search=of_dataset(lambda dataset, w: dataset.search(w.variant)),
        cached=of_planting(lambda planting, w: planting.recipes[w.variant]),
    log:
        "<results>/logs/evolve_planted/{dataset}/{variant}.log",
    conda:
        "../envs/jobs.yaml"
    resources:
        **invocation.resources("evolve_planted"),
    retries: RETRIES
    priority: invocation.priority("evolve_planted")
    group:
        invocation.group("evolve_planted", starts=RETRIES + 1)
    script:
        "../workflow/scripts/evolve_planted.py"


rule evaluate_planted:
    """Select and score on some problems of a dataset, or of a track of a suite."""
    input:
        FIRST_SEEN,
        recipes=of_planting(
            lambda planting, w: expand(PLANTED_RECIPE, variant=list(planting.recipes), **w)
        ),
        declared=of_planting(lambda planting, w: declared_inputs(planting.batches[w.batch])),
    output:
        rows="<results>/rows/{dataset}/planted/{batch}/from-{first}.json",
        outcome="<results>/rows/{dataset}/planted/{batch}/from-{first}.outcome.json",
    params:
        design=of_planting(lambda planting, w: planting.design),
        selectors=of_planting(lambda planting, w: planting.batches[w.batch]),
        versions=of_planting(lambda planting, w: [e.version for e in planting.batches[w.batch]]),
        needs=lambda w: invocation.needs_key(
            f"rows/{w.dataset}/planted/{w.batch}/from-{w.first}.outcome.json"
        ),
        cached=of_planting(lambda planting, w: planting.keys(w.batch, int(w.first))),
    log:
        "<results>/logs/evaluate_planted/{dataset}/{batch}/{first}.log",
    wildcard_constraints:
        dataset=one_of(PLANTINGS),
    conda:
        "../envs/jobs.yaml"
    resources:
        **invocation.resources("evaluate_planted"),
    retries: RETRIES + 1
    priority: invocation.priority("evaluate_planted")
    group:
        invocation.group("evaluate_planted", starts=RETRIES + 2)
    script:
        "../workflow/scripts/evaluate_planted.py"
