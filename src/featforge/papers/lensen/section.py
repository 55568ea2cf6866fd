"""The first paper's figures and its Table 2, as a section of the report."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from featforge.papers.lensen.figures import main_figure, mappings_figure, supplement_figure
from featforge.reporting.blocks import Block, Chapter, Draw, Part, Picture, Section
from featforge.reporting.formats import Output, ShownTable
from featforge.reporting.labels import sentences
from featforge.reporting.notes import dataset_note
from featforge.reporting.outputs import MAPPINGS, panel_stems
from featforge.reporting.results import Results


def parts(results: Results) -> Iterator[Part]:
    """Yield the paper's part of a report, if the run has real labels."""
    figures: dict[str, Draw] = {MAPPINGS: mappings_figure}
    for dataset in results.datasets:
        for stem, draw in zip(panel_stems(dataset), (main_figure, supplement_figure), strict=True):
            figures[stem] = partial(draw, results, dataset)
    if results.datasets:
        yield Part(
            lambda: Chapter(sections=[_section(results)]),
            lambda: {"tables/table2": table2(results)},
            figures,
        )


def _section(results: Results) -> Section:
    """Return each dataset's figure and its supplement, Table 2 and Figure 1."""
    blocks: list[Block] = [
        "These follow the layout of Lensen, Xue and Zhang. A point is one seed, moved a little so"
        " that equal points show. A panel of curves has each variant's mean on the top n columns,"
        " and a faint curve for each seed of one variant."
    ]
    for place, dataset in enumerate(results.datasets):
        title, (main, supplement) = results.title(dataset), panel_stems(dataset)
        rest = Picture(
            f"{title}: the other selectors, any variants that the paper doesn't have, and every"
            " selector's means. Surplus and recovery are explained in their own section, below.",
            partial(supplement_figure, results, dataset),
            supplement,
        )
        own: list[Block] = [
            Picture(f"{title}: a panel a selector.", partial(main_figure, results, dataset), main),
            Section("Supplement", [rest], folded=True),
        ]
        blocks.append(Section(title, own, folded=place > 0))
    caption = (
        "Ways to make a column from a source. The two linear ones have one gradient, so the"
        " paper's fitness counts them as the same."
    )
    blocks += [
        Section("The tables' widths", table2(results).shown, folded=True),
        Section("Example mappings", [Picture(caption, mappings_figure, MAPPINGS)], folded=True),
    ]
    return Section("The first paper's figures", blocks)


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
