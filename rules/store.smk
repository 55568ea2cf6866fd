job = Directives(flow, "pack_recipes")


rule pack_recipes:
    """Pack every recipe of a dataset into one file, which is small enough to commit."""
    input:
        recipes=lambda wildcards: of_each_table(
            "<results>/augmented/{dataset}/{variant}/seed-{seed}.recipe.json", wildcards.dataset
        ),
        rows=lambda wildcards: of_each_table(
            "<results>/rows/{dataset}/{variant}/seed-{seed}.json", wildcards.dataset
        ),
        planted_recipes=of_each_planted_variant(
            "<results>/augmented/{dataset}/planted/{variant}.recipe.json"
        ),
        planted_rows=of_each_planted_variant("<results>/rows/{dataset}/planted/{variant}.json"),
        settings=job.settings,
    output:
        "<results>/recipes/{dataset}.zip",
    log:
        "<results>/logs/pack_recipes/{dataset}.log",
    conda:
        "../envs/jobs.yaml"
    localrule: True
    resources:
        **job.resources,
    shell:
        run_script("workflow/scripts/pack_recipes.py")


job = Directives(flow, "store_scores")


rule store_scores:
    """Gather a dataset's rows into its store."""
    input:
        scores=lambda wildcards: expand(
            "<results>/rows/{dataset}/seed-{seed}/{batch}.json",
            seed=DATASETS[wildcards.dataset].seeds,
            batch=batches(DATASETS[wildcards.dataset].entries),
            allow_missing=True,
        ),
        audits=lambda wildcards: expand(
            "<results>/rows/{dataset}/seed-{seed}/audit.json",
            seed=audited(DATASETS[wildcards.dataset])[0],
            allow_missing=True,
        ),
        evolutions=lambda wildcards: expand(
            "<results>/rows/{dataset}/{variant}/seed-{seed}.json",
            seed=DATASETS[wildcards.dataset].seeds,
            variant=DATASETS[wildcards.dataset].variants,
            allow_missing=True,
        ),
        planted=planted_rows,
        settings=job.settings,
    output:
        "<results>/store/{dataset}.zip",
    log:
        "<results>/logs/store_scores/{dataset}.log",
    conda:
        "../envs/jobs.yaml"
    localrule: True
    resources:
        **job.resources,
    shell:
        run_script("workflow/scripts/store_scores.py")


job = Directives(flow, "merge_stores")


rule merge_stores:
    """Merge the stores into the tidy files. A dataset that has left the config keeps its rows."""
    input:
        stores=sorted(map(str, {*flow.experiment.stores, *store_paths(flow.results)})),
        settings=job.settings,
    output:
        "<results>/run.json",
        expand("<results>/{name}.csv", name=TIDY_FILES),
    log:
        "<results>/logs/merge_stores/all.log",
    conda:
        "../envs/jobs.yaml"
    localrule: True
    resources:
        **job.resources,
    shell:
        run_script("workflow/scripts/merge_stores.py")


job = Directives(flow, "record_run")


rule record_run:
    """List the time and memory that each job took."""
    input:
        lambda wildcards: EVERYTHING,
        settings=job.settings,
    output:
        "<results>/jobs.csv",
    log:
        "<results>/logs/record_run/all.log",
    conda:
        "../envs/jobs.yaml"
    localrule: True
    resources:
        **job.resources,
    shell:
        run_script("workflow/scripts/record_run.py")
