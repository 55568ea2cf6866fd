"""The sections on planted problems, in the page's order."""

from functools import partial

from featforge.problems.measures import measures_of
from featforge.reporting import labels
from featforge.reporting.blocks import Block, Picture, Section, Terms
from featforge.reporting.planted import figures, tables
from featforge.reporting.planted.scores import Planted

_SHAPES = {
    "linear": "The signal is a sum of the parents.",
    "bent": "Some parents act through a V or a wave, which a correlation misses.",
    "interaction": "Some parents act only as a product with another.",
}


def sections(planted: Planted) -> list[Section]:
    """Return the sections that follow the answer."""
    found = [_leaderboard(planted), _grid(planted), _redundancy(planted), _time(planted)]
    if shown := planted.pairs_table().shown:
        about = (
            "Two selectors are compared on the same problems, by a test that flips the signs of"
            " their differences at random. Holm's adjustment keeps the chance of any false verdict"
            " in the whole table to 5%. So the verdicts, and not overlapping intervals, say who is"
            " better. They speak of problems from these tables."
        )
        found.append(Section("Who beats whom", [about, *shown]))
    if shown := tables.failures_table(planted).shown:
        found.append(Section("Failed problems", shown))
    return found


def _leaderboard(planted: Planted) -> Section:
    terms = {
        "Signal": "The target without its noise.",
        **{labels.capital(m.title): m.meaning for m in measures_of("planted") if m.leaderboard},
        "Size": "The mean number of columns chosen.",
        "Own size": "The selector chose how many columns to keep, on some problems or all.",
        "Seconds": "The selector's mean time on a problem.",
    }
    return Section(
        "Leaderboard",
        [
            Terms(terms),
            *tables.leaderboard_table(planted).shown,
            *planted.cast.notes(),
            "The rows are drawn from a model of each table, and are not real ones. Sufficiency is"
            " what one fixed learner can extract from the chosen columns.",
            Section("The selectors", [Terms(planted.cast.meanings())]),
        ],
    )


def _grid(planted: Planted) -> Section:
    rows = planted.headline
    shapes = {labels.capital(s): _SHAPES.get(s, "") for s in rows["shape"].unique()}
    about = (
        "A problem starts from one table's own columns, its sources. Redundant columns are created"
        " from those in one of several ways, and the signal has one of several shapes."
    )
    terms = labels.variant_meanings(rows["variant"].unique()) | shapes
    blocks: list[Block] = [about, Terms(terms), *tables.grid_table(planted).shown]
    return Section("By redundancy, shape and table", blocks)


def _redundancy(planted: Planted) -> Section:
    blocks: list[Block] = [
        "A problem's twin is the same problem without its created columns. The cost of redundancy"
        " is a selector's score on the twin, less its score on the problem. It is negative where"
        " the created columns helped."
    ]
    if shown := tables.redundancy_table(planted).shown:
        caption = "The longer the line, the more the created columns changed the score."
        blocks += [_picture(planted, caption, "redundancy"), *shown]
    else:
        blocks.append(figures.NO_TWINS)
    return Section("The cost of redundancy", blocks)


def _time(planted: Planted) -> Section:
    caption = (
        "Higher and further left is better. The grey line is the best score to be had in that time"
        " or less. Times depend on the machine, and stored results may come from another."
    )
    return Section("Score against time", [_picture(planted, caption, "time")])


def _picture(planted: Planted, caption: str, name: str) -> Picture:
    build = partial(figures.FIGURES[name], planted)
    return Picture(caption, build, f"figures/{planted.prefix}{name}")
