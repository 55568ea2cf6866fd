"""Cross-validate every learner on one dataset's subsets, and store the dataset's results."""

from featforge._files import write_text
from featforge.experiment.jobs import write_json
from featforge.experiment.running import run_job


def main(job):
    import pandas as pd

    from featforge import load_dataset
    from featforge.papers.bratu_potolea.experiment import validate

    spec, name = job.spec, job.spec["dataset"]
    X, y = load_dataset(name)
    selections = pd.concat(
        pd.read_csv(need.files()[0], keep_default_na=False) for need in job.needs
    )
    accuracies = pd.concat(
        validate(X, y, selections, learner, spec["repeats"], spec["seed"])
        for learner in spec["learners"]
    )
    # Readers take only datasets with settings, so they never see old and new files together.
    settings = job.output(f"combined/{name}/settings.json")
    settings.unlink(missing_ok=True)
    for stem, rows in (("selections", selections), ("accuracies", accuracies)):
        rows.insert(0, "dataset", name)
        text = rows.to_csv(index=False, float_format="%.10g", lineterminator="\n")
        write_text(job.output(f"combined/{name}/{stem}.csv"), text)
    write_json(settings, spec, indent=1)


run_job(main)
