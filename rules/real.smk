"""A dataset with its own labels: make its variants, run the selectors on them, and audit them.

The param `cached` names a job's work in the cache. It holds a digest of all that decides the work,
the algorithms' versions included.
"""

RECIPE = "<results>/augmented/{dataset}/{variant}/seed-{seed}.recipe.json"


rule augment_table:
    """Make one variant of a dataset with one seed: its recipe and its table."""
    input:
        FIRST_SEEN,
        table=table_file,
    output:
        recipe=RECIPE,
        table="<results>/augmented/{dataset}/{variant}/seed-{seed}.csv",
        row="<results>/rows/{dataset}/{variant}/seed-{seed}.json",
    params:
        table=of_dataset(lambda dataset, w: dataset.file),
        search=of_dataset(lambda dataset, w: dataset.search(w.variant)),
        cached=of_dataset(lambda dataset, w: dataset.recipe_name(w.variant, int(w.seed))),
    log:
        "<results>/logs/augment_table/{dataset}/{variant}/seed-{seed}.log",
    conda:
        "../envs/jobs.yaml"
    resources:
        **invocation.resources("augment_table"),
    retries: RETRIES
    priority: invocation.priority("augment_table")
    group:
        invocation.group("augment_table", starts=RETRIES + 1)
    script:
        "../workflow/scripts/augment_table.py"


rule evaluate_selectors:
    """Select and score on every variant of one seed: the built-in selectors, or one of yours."""
    input:
        FIRST_SEEN,
        table=table_file,
        recipes=of_dataset(lambda dataset, w: expand(RECIPE, variant=dataset.variants, **w)),
        declared=of_dataset(lambda dataset, w: declared_inputs(dataset.batches[w.batch])),
    output:
        rows="<results>/rows/{dataset}/seed-{seed}/{batch}.json",
        outcome="<results>/rows/{dataset}/seed-{seed}/{batch}.outcome.json",
    params:
        table=of_dataset(lambda dataset, w: dataset.file),
        selectors=of_dataset(lambda dataset, w: dataset.batches[w.batch]),
        versions=of_dataset(lambda dataset, w: [e.version for e in dataset.batches[w.batch]]),
        needs=lambda w: invocation.needs_key(f"rows/{w.dataset}/seed-{w.seed}/{w.batch}.outcome.json"),
        scoring=of_dataset(lambda dataset, w: dataset.scoring()),
        # The first batch also describes the tables, and with the first seed gives examples.
        describes=of_dataset(
            lambda dataset, w: {
                "tables": w.batch == next(iter(dataset.batches)),
                "examples": int(w.seed) == dataset.seeds[0],
            }
        ),
        cached=of_dataset(lambda dataset, w: dataset.keys(int(w.seed), dataset.variants)),
    log:
        "<results>/logs/evaluate_selectors/{dataset}/seed-{seed}/{batch}.log",
    conda:
        "../envs/jobs.yaml"
    resources:
        **invocation.resources("evaluate_selectors"),
    # One more start than there are attempts, to record a selector that the scheduler killed.
    retries: RETRIES + 1
    priority: invocation.priority("evaluate_selectors")
    group:
        invocation.group("evaluate_selectors", starts=RETRIES + 2)
    script:
        "../workflow/scripts/evaluate_selectors.py"


rule audit_columns:
    """Measure how hard the created columns of one seed are to see through."""
    input:
        table=table_file,
        recipes=of_dataset(lambda dataset, w: expand(RECIPE, variant=dataset.audited_variants, **w)),
    output:
        "<results>/rows/{dataset}/seed-{seed}/audit.json",
    params:
        table=of_dataset(lambda dataset, w: dataset.file),
        cached=of_dataset(lambda dataset, w: dataset.keys(int(w.seed), dataset.audited_variants)),
    log:
        "<results>/logs/audit_columns/{dataset}/seed-{seed}.log",
    conda:
        "../envs/jobs.yaml"
    resources:
        **invocation.resources("audit_columns"),
    retries: RETRIES
    priority: invocation.priority("audit_columns")
    group:
        invocation.group("audit_columns", starts=RETRIES + 1)
    script:
        "../workflow/scripts/audit_columns.py"
