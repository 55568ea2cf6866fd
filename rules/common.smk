"""The wildcards, and the lists of files that several rules share."""

import re

from featforge.augment.catalogue import VARIANTS
from featforge.experiment.flow import REDRAWING
from featforge.experiment.stages.combined import protocols
from featforge.experiment.stages.job import batches
from featforge.experiment.stages.real import audited, made
from featforge.experiment.store import store_paths
from featforge.papers.bratu_potolea.outputs import combined_table_files, worths_files
from featforge.reporting.outputs import dataset_files, mappings_files, overview_files, table_files


def one_of(names):
    """Return a wildcard's constraint."""
    return "|".join(map(re.escape, names)) or "(?!)"


def in_results(names):
    return [f"<results>/{name}" for name in names]


def of_each_table(pattern, dataset):
    """Fill in each variant and seed that is made of a dataset, for the selectors or the audit."""
    return [pattern.format(dataset=dataset, **each) for each in made(DATASETS[dataset])]


def of_each_planted_variant(pattern):
    """Return an input function that fills in each variant that a dataset's problems have."""

    def files(wildcards):
        planting = flow.experiment.planting(wildcards.dataset)
        variants = planting.evolved if planting else []
        return expand(pattern, dataset=wildcards.dataset, variant=variants)

    return files


def planted_rows(wildcards):
    planting = flow.experiment.planting(wildcards.dataset)
    pattern = "<results>/rows/{dataset}/planted/{batch}/from-{first}.json"
    return [pattern.format(**wildcards, **each) for each in planting.jobs()] if planting else []


def combined_target(wildcards):
    if "combined" not in flow.config:
        sys.exit("Error: the target `combined` needs a `combined:` block in the config")
    return [*COMBINED_RESULTS, *COMBINED_SUMMARIES]


def other_targets(wildcards):
    """What a redrawing waits for, as in `snakemake wine report`."""
    lists = TARGETS | {"all": EVERYTHING, "retry_failed": EVERYTHING}
    lists["combined"] = [*COMBINED_RESULTS, *COMBINED_SUMMARIES]
    return [file for name in sorted(flow.asked - REDRAWING) for file in lists.get(name, [name])]


FIGURES = flow.experiment.figure_names
PLANTINGS = filter(None, map(flow.experiment.planting, [*DATASETS, *TRACKS]))
KINDS = {"real": bool(DATASETS), "planted": any(not each.refusal for each in PLANTINGS)}

TIDY_FILES = ["scores", "repeats", "curves", "selections"] if DATASETS else []
TIDY_FILES += ["columns", "splits", "generation", "examples"] if DATASETS else []
TIDY_FILES += ["audit"] if any(audited(dataset)[0] for dataset in DATASETS.values()) else []
TIDY_FILES += ["planted"] if KINDS["planted"] else []

COMBINED_RESULTS = COMBINED_TABLES = COMBINED_SUMMARIES = []
if (block := flow.config.get("combined")) and block["datasets"]:
    COMBINED_RESULTS = expand(
        "<results>/combined/{dataset}/{file}",
        dataset=block["datasets"],
        file=["selections.csv", "accuracies.csv", "settings.json"],
    )
    COMBINED_TABLES = in_results(combined_table_files(block["learners"], block["nested"]))
    COMBINED_SUMMARIES = [*COMBINED_TABLES, *in_results(worths_files(FORMATS))]


wildcard_constraints:
    dataset=one_of(DATASETS),
    variant=one_of(VARIANTS),
    seed=r"0|[1-9]\d*",
    first=r"\d+",
    batch=r"built-in|own-[\w-]+",
    figure=one_of(FIGURES),
