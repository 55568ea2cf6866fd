"""Run the four searches on one dataset, on all rows or inside each training set."""

from featforge._files import write_text
from featforge.experiment.running import run_script


def search(settings):
    from featforge import load_dataset
    from featforge.papers.bratu_potolea.experiment import select

    print("Selecting", flush=True)
    X, y = load_dataset(settings["dataset"])
    rows = select(X, y, settings["protocol"], settings["seed"])
    rows.insert(0, "dataset", settings["dataset"])
    return rows.to_csv(index=False, float_format="%.10g", lineterminator="\n")


def main(call):
    write_text(call.outputs[0], call.cache.fetch(call.job.cached, lambda: search(call.settings)))


run_script(main)
