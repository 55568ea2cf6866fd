"""Merge the stores into scores.csv, the other tidy files and run.json."""

from featforge.experiment.merging import merge
from featforge.experiment.running import run_script


def main(call):
    merge(call.results, call.read("store/*.zip"))


run_script(main)
