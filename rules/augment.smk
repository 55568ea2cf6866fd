job = Directives(flow, "augment_table")


rule augment_table:
    """Make one variant of a dataset with one seed: its recipe and its table."""
    input:
        table=job.table,
        settings=job.settings,
    output:
        recipe="<results>/augmented/{dataset}/{variant}/seed-{seed}.recipe.json",
        table="<results>/augmented/{dataset}/{variant}/seed-{seed}.csv",
        row="<results>/rows/{dataset}/{variant}/seed-{seed}.json",
    log:
        "<results>/logs/augment_table/{dataset}/{variant}/seed-{seed}.log",
    conda:
        "../envs/jobs.yaml"
    resources:
        **job.resources,
    retries: job.retries
    priority: job.priority
    group:
        job.group
    shell:
        run_script("workflow/scripts/augment_table.py")


job = Directives(flow, "audit_columns")


rule audit_columns:
    """Measure how hard the created columns of one seed are to see through."""
    input:
        table=job.table,
        recipes=lambda wildcards: expand(
            "<results>/augmented/{dataset}/{variant}/seed-{seed}.recipe.json",
            variant=audited(DATASETS[wildcards.dataset])[1],
            allow_missing=True,
        ),
        settings=job.settings,
    output:
        "<results>/rows/{dataset}/seed-{seed}/audit.json",
    log:
        "<results>/logs/audit_columns/{dataset}/seed-{seed}.log",
    conda:
        "../envs/jobs.yaml"
    resources:
        **job.resources,
    retries: job.retries
    priority: job.priority
    group:
        job.group
    shell:
        run_script("workflow/scripts/audit_columns.py")
