"""The first paper's Table 2, with its widths beside ours."""

import pandas as pd

from featforge.reporting.formats import Output, ShownTable
from featforge.reporting.labels import sentences
from featforge.reporting.real.context import dataset_note
from featforge.reporting.results import Results

_METHODS = ("original", "gpmvrfc", "gprfc")
# Table 2 of Lensen, Xue and Zhang (2018), in the order of _METHODS.
_PAPER_WIDTHS = {
    "iris": (4, 24, 28),
    "wine": (13, 52, 78),
    "wdbc": (9, 48, 54),
    "dermatology": (34, 90, 196),
    "vehicle": (18, 56, 104),
    "segmentation": (18, 56, 104),
    "libras": (90, 270, 540),
}


def table2(results: Results) -> Output:
    """Return each dataset's number of columns, before and after augmenting, with the paper's."""
    names = [f"{method}{suffix}" for method in _METHODS for suffix in ("", "_paper")]
    table = []
    for dataset in results.datasets:
        scores = results.rows("scores", dataset)
        # A variant has a width even if every selector failed on it.
        ours = results.rows("generation", dataset).groupby("variant")["n_columns"].max()
        ours = ours.combine_first(scores.groupby("variant")["n_columns"].max())
        papers = _PAPER_WIDTHS.get(dataset, ()) if results.bundled(dataset) else ()
        table.append(
            {"dataset": dataset, "seeds": scores["seed"].nunique()}
            | {method: ours.get(method) for method in _METHODS}
            | dict(zip(names[1::2], papers, strict=False))
        )
    frame = pd.DataFrame(table, columns=["dataset", "seeds", *names])
    frame = frame.astype(dict.fromkeys(names, "Int64"))
    return Output(frame, [_shown(results, frame)])


def _shown(results: Results, frame: pd.DataFrame) -> ShownTable:
    shown = frame.assign(dataset=[results.title(name) for name in frame["dataset"]])
    shown.columns = [
        *("Dataset", "Seeds"),
        *(
            f"{name}{whose}"
            for name in ("Original", "GPMVRFC", "GPRFC")
            for whose in ("", " (paper)")
        ),
    ]
    caption = "The number of columns before and after augmenting, beside the paper's Table 2."
    if (frame["gprfc"] != frame["gprfc_paper"]).any():
        caption += (
            " GPRFC adds five columns to each source. Some of the paper's widths are not six"
            " times its sources, so they can't come from that method."
        )
    if (frame["gpmvrfc"] != frame["gpmvrfc_paper"]).any():
        caption += (
            " The paper's GPMVRFC widths need its group sizes, with leftover columns dropped."
        )
    notes = [dataset_note(results, name) for name in results.datasets]
    return ShownTable(sentences([caption, *notes]), shown, stem="tables/table2")
