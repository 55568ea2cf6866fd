"""The wildcards, and the functions that the rules call."""

import os
import re
import sys
import time
from pathlib import Path

from featforge import __version__
from featforge.augment.catalogue import VARIANTS
from featforge.experiment.invocation import refusing_plainly

# An input of each rule that reads no other rule's output. It is new if .snakemake/ is.
FIRST_SEEN = str(invocation.first_seen)
RETRIES = config["attempts"] - 1
FORMATS = config["figures"]["formats"]


def one_of(names):
    """Return a wildcard's constraint."""
    return "|".join(map(re.escape, names)) or "(?!)"


def in_results(names):
    return [f"<results>/{name}" for name in names]


def of_dataset(function):
    """Return a function of the wildcards, given one of the job's dataset and the wildcards."""
    plain = refusing_plainly()(function)
    return lambda wildcards: plain(DATASETS[wildcards.dataset], wildcards)


def of_planting(function):
    """Do the same for the job's planted problems."""
    return lambda wildcards: function(PLANTINGS[wildcards.dataset], wildcards)


def of_each_table(pattern, dataset):
    """Fill in each variant and seed that is made of a dataset, for the selectors or the audit."""
    return [
        pattern.format(dataset=dataset, variant=variant, seed=seed)
        for seed in DATASETS[dataset].seeds
        for variant in DATASETS[dataset].variants_of(seed)
    ]


def users_files(paths):
    """Declare files whose checksums are in the params, so that their times don't matter."""
    for path in map(Path, paths):
        if not path.exists():
            raise FileNotFoundError(f"there is no file {path}")
        # Snakemake would read these characters as a pattern, and fails a job whose input is later.
        if not set(str(path)) & set("{}<>") and path.stat().st_mtime <= time.time():
            yield ancient(str(path))


table_file = of_dataset(lambda dataset, _: list(users_files([dataset.file.path])))


@refusing_plainly()
def declared_inputs(entries):
    return list(users_files(path for entry in entries for path in entry.inputs))


def rows_of(name):
    """Return the files of rows that a dataset's or a track's store is made of."""
    files = []
    if dataset := DATASETS.get(name):
        scores, audit = rules.evaluate_selectors.output.rows, rules.audit_columns.output
        files += expand(scores, dataset=name, seed=dataset.seeds, batch=list(dataset.batches))
        files += expand(audit, dataset=name, seed=dataset.audited_seeds)
    jobs = PLANTINGS[name].jobs() if name in PLANTINGS else []
    return files + [rules.evaluate_planted.output.rows.format(dataset=name, **job) for job in jobs]


def of_each_recipe(real, planted):
    """Return an input function that gives a file for each of a dataset's recipes."""

    def files(wildcards):
        name = wildcards.dataset
        variants = list(PLANTINGS[name].recipes) if name in PLANTINGS else []
        return of_each_table(real, name) + expand(planted, dataset=name, variant=variants)

    return files


def combined_target(wildcards):
    if "combined" not in config:
        sys.exit("Error: the target `combined` needs a `combined:` block in the config")
    return TARGETS["combined"]


def other_targets(wildcards):
    """What a redrawing waits for, as in `snakemake wine report`."""
    others = sorted(invocation.targets - {"figures", "report"})
    return [file for name in others for file in TARGETS.get(name, [name])]


wildcard_constraints:
    dataset=one_of(DATASETS),
    variant=one_of(VARIANTS),
    seed=r"0|[1-9]\d*",
    first=r"\d+",
    batch=r"built-in|own-[\w-]+",
