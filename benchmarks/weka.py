"""Wrapper selection with C4.5, against Debian's WEKA on the same folds.

Run it alone with `python benchmarks/weka.py [DATASET ...]`.
"""

import json
import re
import resource
import shutil
import subprocess
import sys
import time
from pathlib import Path

from featforge import load_dataset
from featforge.data.catalogue import DATASETS
from featforge.selection import CombinedSelector

JAR = Path("/usr/share/java/weka.jar")
SEARCHES = {"gsf": "GreedyStepwise", "gsb": "GreedyStepwise -B", "bfs": "BestFirst"}
WRAPPER = ["-B", "weka.classifiers.trees.J48", "-F", "5", "-T", "0.01", "-R", "1"]


def run_weka(*arguments):
    """Return WEKA's output and its time on one thread."""

    def cpu():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    cpu_before, clock_before = cpu(), time.perf_counter()
    command = ["java", "-XX:+UseSerialGC", "-cp", JAR, *arguments]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    # CPU time counts Java's compiler threads and clock time counts other jobs: take the lower.
    return output, min(cpu() - cpu_before, time.perf_counter() - clock_before)


def compare(name):
    """Time each search over 10 folds. Ours run apart too, so that they share no scores."""
    X, y = load_dataset(name)
    path = DATASETS[name].path
    _, start_up = run_weka("weka.core.Instances", path)
    searches = {}
    for search, theirs in SEARCHES.items():
        output, seconds = run_weka(
            "weka.attributeSelection.WrapperSubsetEval",
            *("-i", path, "-x", "10", "-n", "1", "-s", f"weka.attributeSelection.{theirs}"),
            *WRAPPER,
        )
        votes = [int(count) for count in re.findall(r"^ *(\d+)\( *\d+ %\)", output, re.MULTILINE)]
        started = time.process_time()
        selector = CombinedSelector(searches=[search], random_state=1).fit(X, y)
        ours = time.process_time() - started
        searches[search] = {
            "weka_seconds": seconds - start_up,
            "seconds": ours,
            "speedup": (seconds - start_up) / ours,
            "votes_differing": int(abs(selector.selections_[search].sum(axis=0) - votes).sum()),
        }
    weka_seconds, seconds = (
        sum(search[key] for search in searches.values()) for key in ("weka_seconds", "seconds")
    )
    return {
        "weka_seconds": weka_seconds,
        "seconds": seconds,
        "speedup": weka_seconds / seconds,
        "searches": searches,
    }


def measure(datasets=("german", "tic-tac-toe")) -> dict:
    """Return the times and the speed-up for each dataset, or {"skipped": why}."""
    if not JAR.is_file() or not shutil.which("java"):
        return {"skipped": "Debian's weka package is not installed"}
    CombinedSelector(searches=["gsf"], cv=2).fit(*load_dataset("labor"))  # loads the kernels
    return {name: compare(name) for name in datasets}


if __name__ == "__main__":
    print(json.dumps(measure(sys.argv[1:]) if sys.argv[1:] else measure(), indent=2))
