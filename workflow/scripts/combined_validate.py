"""Cross-validate every learner on one dataset's subsets, and store the dataset's results."""

import io
from pathlib import Path

from featforge._cache import checksum, write_json
from featforge._files import write_text
from featforge.experiment.job import running

settings, output = snakemake.params.settings, snakemake.output
first, *rest = (Path(file).read_bytes().decode() for file in snakemake.input)
selections = first + "".join(text.partition("\n")[2] for text in rest)


def cross_validate():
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


with running(snakemake) as job:
    write_text(output.selections, selections)
    write_text(output.accuracies, job.text(cross_validate))
    # Readers take only datasets with settings, so these come last.
    checksums = {p.name: checksum(p) for p in map(Path, (output.selections, output.accuracies))}
    write_json(Path(output.settings), settings | {"checksums": checksums}, indent=1)
