"""Cross-validate every learner on one dataset's subsets, and store the dataset's results."""

import io

from featforge._cache import checksum, write_json
from featforge._files import write_text
from featforge.experiment.running import run_script


def cross_validate(settings, selections):
    import pandas as pd

    from featforge import load_dataset
    from featforge.papers.bratu_potolea.experiment import validate

    X, y = load_dataset(settings["dataset"])
    chosen = pd.read_csv(io.StringIO(selections), keep_default_na=False).drop(columns="dataset")
    rows = pd.concat(
        validate(X, y, chosen, learner, settings["repeats"], settings["seed"])
        for learner in settings["learners"]
    )
    rows.insert(0, "dataset", settings["dataset"])
    return rows.to_csv(index=False, float_format="%.10g", lineterminator="\n")


def main(call):
    first, *rest = (path.read_bytes().decode() for path in call.read("*.csv"))
    selections = first + "".join(text.partition("\n")[2] for text in rest)
    accuracies = call.cache.fetch(
        call.job.cached, lambda: cross_validate(call.settings, selections)
    )
    *files, settings = call.outputs
    for path, text in zip(files, (selections, accuracies), strict=True):
        write_text(path, text)
    # Readers take only datasets with settings, so these come last.
    checksums = {path.name: checksum(path) for path in files}
    write_json(settings, call.settings | {"checksums": checksums}, indent=1)


run_script(main)
