"""Run the four searches on one dataset, on all rows or inside each training set."""

from featforge._files import write_text
from featforge.experiment.job import running

dataset, protocol = snakemake.wildcards.dataset, snakemake.wildcards.protocol


def search():
    from featforge import load_dataset
    from featforge.papers.bratu_potolea.experiment import select

    print("Selecting", flush=True)
    rows = select(*load_dataset(dataset), protocol, snakemake.params.seed)
    rows.insert(0, "dataset", dataset)
    return rows.to_csv(index=False, float_format="%.10g", lineterminator="\n")


with running(snakemake) as job:
    write_text(snakemake.output[0], job.text(search))
