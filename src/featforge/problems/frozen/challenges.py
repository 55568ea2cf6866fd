"""The challenges of suite v2, and their levels. Nothing heavy is imported here."""

from typing import Any, NamedTuple


class Level(NamedTuple):
    """One step of a challenge: the base problem with some dials turned."""

    label: str
    shape: str
    dials: dict[str, Any]


class Challenge(NamedTuple):
    """One way for a selector to break, at levels that get harder."""

    title: str
    asks: str
    levels: tuple[Level, ...]
    tasks: tuple[str, ...] = ("classification", "regression")

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(level.label for level in self.levels)


def _level(label: str, shape: str = "curves", **dials: Any) -> Level:
    return Level(label, shape, dials)


CHALLENGES = {
    "few_rows": Challenge(
        "few rows",
        "How little data does it need?",
        tuple(_level(f"{rows} rows", rows=rows) for rows in (200, 100, 50)),
    ),
    "noise": Challenge(
        "noise",
        "Can it find a weak signal?",
        tuple(_level(f"noise {noise:g}", noise=noise) for noise in (0.8, 1.5, 2.5)),
    ),
    "many_columns": Challenge(
        "many columns",
        "Does it pick null columns once they outnumber the rows?",
        tuple(
            _level(f"{rows} by {columns}", rows=rows, columns=columns)
            for rows, columns in ((200, 200), (120, 300), (70, 390))
        ),
    ),
    "many_parents": Challenge(
        "many parents",
        "Can it find many parents, each with a small part of the signal?",
        tuple(_level(f"{k} parents", k=k, rows=160) for k in (5, 8, 12)),
    ),
    "interactions": Challenge(
        "interactions",
        "Can it find parents that matter only together?",
        (
            _level("pairs carry 60%", "pairs", purity=0.6),
            _level("pairs carry all", "pairs"),
            _level("triples carry all", "triples", k=6),
        ),
    ),
    "suppressors": Challenge(
        "suppressors",
        "Can it keep two columns that look alike, when their difference is what matters?",
        tuple(_level(f"correlation {r:g}", "suppressors", correlation=r) for r in (0.6, 0.9, 0.98)),
    ),
    "decoys": Challenge(
        "decoys",
        "Can it pass over columns that look better than any parent?",
        tuple(_level(f"{n} decoys", "pairs", purity=0.8, decoys=n) for n in (2, 4, 6)),
    ),
    "rare_classes": Challenge(
        "rare classes",
        "Can it learn from a few rows of a class?",
        tuple(_level(f"{100 * rare:g}% of rows", rare=rare) for rare in (0.1, 0.04, 0.015)),
        ("classification",),
    ),
    "heavy_tails": Challenge(
        "heavy tails",
        "Do a few wild targets mislead it?",
        tuple(_level(f"t with {tails} d.f.", noise=0.8, tails=tails) for tails in (3, 2, 1)),
        ("regression",),
    ),
}


#: The fewest and the most parents at each level of the tracks `varied` and `own_size`.
PARENTS = ((4, 6), (7, 12), (13, 24), (25, 40))


def _family(shape: str, title: str, signal: str) -> Challenge:
    levels = tuple(Level(f"{low} to {high} parents", shape, {}) for low, high in PARENTS)
    return Challenge(title, f"Can it find the parents of {signal}?", levels, ("classification",))


FAMILY_CHALLENGES = {
    shape: _family(shape, title, signal)
    for shape, title, signal in (
        ("trees", "trees", "a sum of small decision trees"),
        ("network", "network", "a small neural network"),
        ("gaussian_process", "Gaussian process", "a smooth random function"),
        ("rules", "rules", "a sum of rules that each need two or three conditions met"),
        ("additive", "additive", "a sum of straight lines and sigmoids"),
    )
}


def challenges_of(task: str) -> dict[str, Challenge]:
    """Return the challenges of the track that is named after a task."""
    return {name: challenge for name, challenge in CHALLENGES.items() if task in challenge.tasks}
