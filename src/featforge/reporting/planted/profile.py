"""Where a selector is strong and where it breaks: by challenge, level and dial."""

import textwrap
from collections.abc import Iterator

from featforge.evaluation.verdicts import planted as verdicts
from featforge.problems.frozen import v2
from featforge.problems.frozen.v2.challenges import CHALLENGES, Challenge
from featforge.problems.planting.dials import DIALS, cell_of
from featforge.reporting import labels
from featforge.reporting.formats import Output, heat
from featforge.reporting.standings import Standings
from featforge.reporting.trends import Trend, placed, setting_trends

_TAKEN = {"parents": "Parents", "stand_ins": "Stand-ins", "decoys": "Decoys", "nulls": "Nulls"}
TAKEN_TERMS = {
    "Stand-in": "Another column that is related to the parents, such as one created from them.",
    "Decoy": "A noisy copy of the whole signal, or a column made from one. Alone it looks better"
    " than any parent.",
    "Null": "A column that has nothing to do with the target.",
}


def challenge_title(name: str) -> str:
    """Return a challenge's name for print."""
    return labels.capital(name.replace("_", " "))


def challenges(planted: Standings) -> dict[str, Challenge]:
    """Return the declaration of each challenge that the rows have."""
    rows = planted.headline
    ours = (
        set(rows.loc[rows["suite"] == v2.SUITE.name].get("challenge", ()))
        if "suite" in rows
        else ()
    )
    return {name: challenge for name, challenge in CHALLENGES.items() if name in ours}


def level_trends(planted: Standings) -> Iterator[Trend]:
    """Yield each challenge's scores along its levels."""
    levels = verdicts.along(planted.rows, "level")
    for name in planted.headline.get("challenge", levels["challenge"]).unique():
        own = levels[levels["challenge"] == name]
        if len(own):
            rows, ticks = placed(own.drop(columns=["challenge", "level"]), own["level"])
            if challenge := challenges(planted).get(name):
                named = enumerate(challenge.labels, start=1)
                ticks = {x: textwrap.fill(n, 10, break_long_words=False) for x, n in named}
            yield Trend(
                name, challenge_title(name), rows, "" if challenge else "level", ticks=ticks
            )


def sweep_trends(planted: Standings) -> Iterator[Trend]:
    """Yield the scores along each dial that was swept, and along each selector's own setting."""
    dials = {cell_of(name): name for name in DIALS}
    for cell in verdicts.swept(planted.rows):
        found, name = verdicts.along(planted.rows, cell), dials[cell]
        rows, ticks = placed(found.drop(columns=cell), found[cell])
        title = "Columns asked for" if planted.judged else labels.capital(DIALS[name].meaning)
        yield Trend(name, title, rows, name, ticks=ticks)
    yield from setting_trends(planted)


def profile_table(planted: Standings) -> Output:
    """Return each selector's mean score on each challenge."""
    means = verdicts.profile(planted.rows)
    if means.columns.empty:
        return Output(means, [])
    shown = means.rename(columns=challenge_title)
    shown.insert(0, "All", planted.board["score"])
    caption = "The mean score on each challenge, where darker is higher. All is their mean."
    return Output(means.reset_index(), [planted.table(caption, shown, "profile", shown.map(heat))])


def taken_table(planted: Standings) -> Output:
    """Return what kinds of column each selector chose."""
    shares = verdicts.taken(planted.rows).rename_axis("selector")
    if shares.empty:
        return Output(shares, [])
    shown = shares.loc[:, (shares > 0).any()].rename(columns=_TAKEN)
    caption = "The shares of each selector's chosen columns, which sum to 1."
    return Output(shares.reset_index(), [planted.table(caption, shown, "taken", shown.map(heat))])


def taken_sentence(planted: Standings, selector: str) -> str:
    """Say how many parents a selector found, and what it took in the others' place."""
    shares = verdicts.taken(planted.rows)
    if selector not in shares.index or "parents_found" not in planted.board:
        return ""
    others = shares.loc[selector].drop("parents").sort_values(ascending=False, kind="stable")
    kinds = [
        f"{share:.0%} are {_TAKEN[kind].lower()}"
        for kind, share in others.items()
        if share >= 0.005
    ]
    share = planted.board.at[selector, "parents_found"]
    found = f"{planted.cast.title(selector)} finds {share:.0%} of the parents."
    return f"{found} Of its columns, {labels.listed(kinds)}." if kinds else found
