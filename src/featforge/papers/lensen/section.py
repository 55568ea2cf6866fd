"""The first paper's figures and its Table 2, as a section of the report."""

from collections.abc import Iterator
from functools import partial
from itertools import chain, zip_longest

import pandas as pd

from featforge.papers.lensen.figures import dataset_figure, mappings_figure
from featforge.reporting.blocks import Block, Chapter, Part, Picture, Section
from featforge.reporting.formats import Output, ShownTable
from featforge.reporting.labels import sentences, variant_title
from featforge.reporting.outputs import MAPPINGS, dataset_stems
from featforge.reporting.results import Results


def parts(results: Results) -> Iterator[Part]:
    """Yield each dataset's figures, Table 2 and Figure 1, if the run has real labels."""
    if not results.datasets:
        return
    blocks: list[Block] = [
        "These follow the layout of Lensen, Xue and Zhang. A point is one seed, moved a little so"
        " that equal points show. A panel of curves has each variant's mean on the top n columns,"
        " and a faint curve for each seed of one variant."
    ]
    pictures = []
    for place, (name, dataset) in enumerate(results.datasets.items()):
        title, stems, draw = dataset.title, dataset_stems(name), partial(dataset_figure, dataset)
        main = Picture(f"{title}: a panel a selector.", draw, stems.paper)
        caption = (
            f"{title}: the other selectors, any variants that the paper doesn't have, and every"
            " selector's means. Surplus and recovery are explained in their own section, below."
        )
        rest = Picture(caption, partial(draw, supplement=True), stems.supplement)
        own: list[Block] = [main, Section("Supplement", [rest], folded=True)]
        blocks.append(Section(title, own, folded=place > 0))
        pictures += [main, rest]
    caption = (
        "Ways to make a column from a source. The two linear ones have one gradient, so the"
        " paper's fitness counts them as the same."
    )
    mappings, widths = Picture(caption, mappings_figure, MAPPINGS), table2(results)
    blocks.append(Section("The tables' widths", widths.shown, folded=True))
    blocks.append(Section("Example mappings", [mappings], folded=True))
    chapter = Chapter(sections=[Section("The first paper's figures", blocks)])
    figures = {picture.stem: picture.build for picture in (mappings, *pictures)}
    yield Part(lambda: chapter, lambda: {"tables/table2": widths}, figures)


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
    headings = {"dataset": "Dataset", "seeds": "Seeds"}
    for method in _METHODS:
        title = variant_title(method)
        headings |= {method: title, f"{method}_paper": f"{title} (paper)"}
    table = []
    for name, dataset in results.datasets.items():
        # A variant has a width even if every selector failed on it.
        ours = dataset.rows("generation").groupby("variant")["n_columns"].max()
        ours = ours.combine_first(dataset.scores.groupby("variant")["n_columns"].max())
        papers = _PAPER_WIDTHS.get(name, ()) if dataset.bundled else ()
        widths = zip_longest(map(ours.get, _METHODS), papers)
        table.append((name, dataset.seeds, *chain.from_iterable(widths)))
    frame = pd.DataFrame(table, columns=list(headings))
    frame = frame.astype(dict.fromkeys(frame.columns[2:], "Int64"))
    shown = frame.assign(dataset=frame["dataset"].map(results.title)).rename(columns=headings)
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
    caption = sentences([caption, *(dataset.note for dataset in results.datasets.values())])
    return Output(frame, [ShownTable(caption, shown, stem="tables/table2")])
