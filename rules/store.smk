"""Gather the rows into one store for each dataset, and merge the stores into the tidy files."""

from featforge.experiment.store import store_paths

KINDS = {"real": bool(DATASETS), "planted": any(not p.refusal for p in PLANTINGS.values())}
TIDY_FILES = ["scores", "repeats", "curves", "selections"] if DATASETS else []
TIDY_FILES += ["columns", "splits", "generation", "examples"] if DATASETS else []
TIDY_FILES += ["audit"] if any(dataset.audited_seeds for dataset in DATASETS.values()) else []
TIDY_FILES += ["planted"] if KINDS["planted"] else []


rule store_scores:
    """Gather a dataset's rows into its store, and its recipes into a pack."""
    input:
        rows=lambda w: rows_of(w.dataset),
        recipes=of_each_recipe(RECIPE, PLANTED_RECIPE),
        recipe_rows=of_each_recipe(rules.augment_table.output.row, rules.evolve_planted.output.row),
    output:
        store="<results>/store/{dataset}.zip",
        pack="<results>/recipes/{dataset}.zip",
    params:
        record=of_dataset(lambda dataset, w: invocation.experiment.record(w.dataset)),
        table=of_dataset(lambda dataset, w: dataset.file),
        # A job that failed has left no rows, and Snakemake would let the old store stand.
        has_rows=lambda w: all(map(os.path.exists, rows_of(w.dataset))),
    log:
        "<results>/logs/store_scores/{dataset}.log",
    conda:
        "../envs/jobs.yaml"
    localrule: True
    script:
        "../workflow/scripts/store_scores.py"


rule store_suite:
    """Gather a track's rows into its store."""
    input:
        rows=lambda w: rows_of(w.dataset),
    output:
        store="<results>/store/{dataset}.zip",
    params:
        record=lambda w: invocation.experiment.record(w.dataset),
        has_rows=lambda w: all(map(os.path.exists, rows_of(w.dataset))),
    log:
        "<results>/logs/store_suite/{dataset}.log",
    wildcard_constraints:
        dataset=one_of(TRACKS),
    conda:
        "../envs/jobs.yaml"
    localrule: True
    script:
        "../workflow/scripts/store_scores.py"


rule merge_stores:
    """Merge the stores into the tidy files. A dataset that has left the config keeps its rows."""
    input:
        sorted(map(str, {*invocation.experiment.stores, *store_paths(invocation.results)})),
    output:
        "<results>/run.json",
        expand("<results>/{name}.csv", name=TIDY_FILES),
        # A run that stops short merges too, unknown to Snakemake. Only this rule makes this file.
        touch("<results>/rows/merged"),
    params:
        version=__version__,
    log:
        "<results>/logs/merge_stores/all.log",
    conda:
        "../envs/jobs.yaml"
    localrule: True
    script:
        "../workflow/scripts/merge_stores.py"
