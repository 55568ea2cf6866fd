"""Merge the stores into scores.csv, the other tidy files and run.json."""

from pathlib import Path

from featforge.experiment.job import running
from featforge.experiment.merging import merge

with running(snakemake) as job:
    merge(job.results, list(map(Path, snakemake.input)))
