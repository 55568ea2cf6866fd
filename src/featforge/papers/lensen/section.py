"""The first paper's figures and table, as a section of the report."""

from collections.abc import Iterator
from functools import partial

from featforge.papers.lensen.figures import main_figure, mappings_figure, supplement_figure
from featforge.papers.lensen.tables import table2
from featforge.reporting.blocks import Block, Chapter, Draw, Part, Picture, Section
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
            f"{title}: the other selectors, and everyone's means. Surplus and recovery are"
            " explained in their own section, below.",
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
