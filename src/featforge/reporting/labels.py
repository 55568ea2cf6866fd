"""The names and small phrases that figures, tables and the page share."""

from collections.abc import Iterable, Mapping

import pandas as pd

from featforge.augment.catalogue import VARIANTS
from featforge.augment.parameters import METHODS
from featforge.benchmarking.captions import NOT_CITABLE, OTHER_DRAW
from featforge.reporting.results import Results
from featforge.rivals import RIVALS, Rival
from featforge.selection.catalogue import BUILT_IN, BuiltIn

PAPER_REPEATS = 30
YOURS = " (yours)"
OWN_SIZE = " (own size)"
BASELINES = "Baselines frame the scale, and are not ranked."
# A benchmark adds this to the name of a built-in whose own a user has taken.
_DISPLACED = " (built-in)"
RANKED = ("built-in", "rival", "user")
ROLE_COLOURS = {"built-in": "#0B63B6", "rival": "#0F766E", "user": "#C2410C", "baseline": "#6B7582"}
FAILURES = {"error": "raised an error", "crashed": "crashed", "timeout": "timed out"}
_ORIGINAL = "The table as it is, with no created columns."


class Cast:
    """The selectors of a run, each with its role: "baseline", or one of `RANKED`.

    Those in `own_size` chose how many columns to keep, where the others were told k.
    """

    def __init__(self, roles: Mapping[str, str], own_size: Iterable[str] = ()) -> None:
        self.roles, self.own_size = dict(roles), set(own_size)

    @classmethod
    def of(cls, results: Results, *datasets: str) -> "Cast":
        """Return the selectors of these datasets, or of all."""
        roles: dict[str, str] = {}
        for dataset in datasets or results.datasets:
            entries = results.record(dataset).get("entries", {})
            for name in results.selectors(dataset):
                own = any("class" in entries.get(each, ()) for each in (name, _plain(name)))
                if (role := "user" if own else _role(name)) == "user" or name not in roles:
                    roles[name] = role
            if not results.run:
                rows = results.rows("scores", dataset)
                roles |= dict(zip(rows["selector"], rows["role"], strict=True))
        return cls(roles, never_told(results["scores"]))

    def having(self, *roles: str) -> list[str]:
        """Return the selectors that have one of these roles."""
        return [name for name, role in self.roles.items() if role in roles]

    def title(self, name: str) -> str:
        """Return a name for print. A user's is never to be taken for a built-in's."""
        return "".join(self._title(name))

    def marked(self, name: str, length: int = 32) -> str:
        """Return a short name for a figure."""
        title, marks = self._title(name)
        return shortened(title, max(length - len(marks), 12)) + marks

    def _title(self, name: str) -> tuple[str, str]:
        # In the name, so that no verdict is ever printed without it.
        own_size = OWN_SIZE * (name in self.own_size)
        if self.roles.get(name) == "user":
            taken = {
                text.casefold() for own in _declared().values() for text in (own.name, own.title)
            }
            return name, YOURS * (name.casefold() in taken) + own_size
        plain = _plain(name)
        return selector_title(plain) + name.removeprefix(plain).removesuffix(_DISPLACED), own_size

    def colour(self, name: str) -> str:
        """Return the colour of a selector's role."""
        return ROLE_COLOURS[self.roles[name]]

    def notes(self) -> list[str]:
        """Return what a reader of the built-ins' scores should know."""
        return [
            BUILT_IN[name].note for name in self._ours() if name in BUILT_IN and BUILT_IN[name].note
        ]

    def meanings(self) -> dict[str, str]:
        """Return what each built-in and rival is, by title."""
        return {each.title: each.about for each in map(_declared().__getitem__, self._ours())}

    def _ours(self) -> list[str]:
        names = map(_plain, self.having("built-in", "rival", "baseline"))
        return [name for name in dict.fromkeys(names) if name in _declared()]


def never_told(rows: pd.DataFrame) -> list[str]:
    """Name the selectors that kept their own size on every problem that has a k."""
    if not {"k", "own_size"} <= set(rows):
        return []
    sized = rows[rows["k"].notna() & (rows["status"] == "ok") & (rows["role"] != "baseline")]
    always = sized["own_size"].astype(bool).groupby(sized["selector"]).all()
    return list(always.index[always])


def _declared() -> dict[str, BuiltIn | Rival]:
    return {**RIVALS, **BUILT_IN}


def _plain(name: str) -> str:
    """Drop what was added to tell a name from another, such as " (earlier version 1)"."""
    return name.partition(" (")[0]


def _role(name: str) -> str:
    if declared := BUILT_IN.get(_plain(name)):
        return "baseline" if declared.baseline else "built-in"
    return "rival" if _plain(name) in RIVALS else "user"


def selector_title(selector: str) -> str:
    """Return a built-in's or a rival's name for print."""
    return found.title if (found := _declared().get(selector)) else selector


def variant_title(variant: str) -> str:
    """Return a variant's name for print."""
    if variant == "original":
        return "Original"
    return VARIANTS[variant].title if variant in VARIANTS else variant


def variant_meanings(variants: Iterable[str]) -> dict[str, str]:
    """Return what each variant is, by title."""
    known = {"original": _ORIGINAL} | {name: variant.about for name, variant in VARIANTS.items()}
    return {variant_title(name): known[name] for name in variants if name in known}


def shortfall(results: Results, dataset: str) -> str:
    """Say where a dataset's scores were made below the paper's budget, or return nothing."""
    settings = results.settings(dataset)
    variants = [VARIANTS[name] for name in results.variants(dataset) if name in VARIANTS]
    parts = []
    for name, method in METHODS.items():
        if "generations" in settings and any(v.evolves and v.method == name for v in variants):
            size, generations = settings["population_size"], settings["generations"][name]
            if size < method.population_size:
                parts.append(f"population {size:,} of {method.population_size:,}")
            if generations < method.generations:
                of = f"{method.generations} {variant_title(name)}"
                parts.append(f"{generations} of {of} generations")
            if groups := settings.get("gp", {}).get("max_groups"):
                parts.append(f"at most {count(groups, 'group')} evolved")
    if columns := settings.get("max_features"):
        parts.append(f"rankings and forward searches stopped at {count(columns, 'column')}")
    built_in = Cast.of(results, dataset).having("built-in")
    repeated = any(BUILT_IN[name].stochastic for name in built_in if name in BUILT_IN)
    if repeated and settings.get("repeats", PAPER_REPEATS) < PAPER_REPEATS:
        parts.append(f"{settings['repeats']} of {PAPER_REPEATS} repeats")
    return f"Below the paper's budget: {', '.join(dict.fromkeys(parts))}." if parts else ""


def caveat(notes: Iterable[str]) -> str:
    """Return those of a result's notes that must go with every table and figure."""
    return sentences(note for note in notes if note.startswith((NOT_CITABLE, OTHER_DRAW)))


def count(n: int, noun: str) -> str:
    """Return "1 seed" or "3 seeds"."""
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def listed(names: Iterable[str], most: int = 6) -> str:
    """Return "a, b and c", counting those past the first `most`."""
    found = list(names)
    if len(found) > most + 1:
        found[most:] = [f"{len(found) - most} others"]
    return " and ".join(filter(None, [", ".join(found[:-1]), *found[-1:]]))


def capital(text: str) -> str:
    """Raise the first letter, and leave the others."""
    return text[:1].upper() + text[1:]


def shortened(text: str, length: int) -> str:
    """Return text on one line, cut to `length` characters."""
    line = " ".join(text.split())
    return line if len(line) <= length else f"{line[: length - 1]}\N{HORIZONTAL ELLIPSIS}"


def sentences(parts: Iterable[str]) -> str:
    """Join the sentences that aren't empty."""
    return " ".join(part for part in parts if part)
