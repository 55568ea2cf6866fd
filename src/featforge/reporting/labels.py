"""The names and small phrases that figures, tables and the page share."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence

import pandas as pd

from featforge._errors import list_names
from featforge.augment.catalogue import VARIANTS
from featforge.evaluation.verdicts.comparisons import tells_k
from featforge.reporting.formats import ShownTable
from featforge.rivals import RIVALS, Rival
from featforge.selection.catalogue import BUILT_IN, BuiltIn

YOURS = " (yours)"
OWN_SIZE = " (own size)"
BASELINES = "Baselines frame the scale, and are not ranked."
# A benchmark adds this to the name of a built-in whose own a user has taken.
_DISPLACED = " (built-in)"
RANKED = ("built-in", "rival", "user")
ROLE_COLOURS = {"built-in": "#0B63B6", "rival": "#0F766E", "user": "#C2410C", "baseline": "#6B7582"}
_ROLES = {
    "user": "Yours",
    "built-in": "Built into featforge",
    "rival": "Rival: from another package",
    "baseline": "Baseline: not ranked",
}
FAILURES = {"error": "raised an error", "crashed": "crashed", "timeout": "timed out"}
_ORIGINAL = "The table as it is, with no created columns."


class Selectors:
    """The selectors of a run, each with its role: "baseline", or one of `RANKED`.

    Those in `own_size` chose how many columns to keep, where the others were told k.
    """

    def __init__(self, roles: Mapping[str, str], own_size: Iterable[str] = ()) -> None:
        self.roles, self.own_size = dict(roles), set(own_size)

    @classmethod
    def of_rows(cls, rows: pd.DataFrame) -> "Selectors":
        """Return the selectors of some rows that state their roles."""
        roles = dict(zip(rows["selector"], rows["role"], strict=True))
        if not {"k", "own_size"} <= set(rows) or not tells_k(rows):
            return cls(roles)
        sized = rows[rows["k"].notna() & (rows["status"] == "ok") & (rows["role"] != "baseline")]
        always = sized["own_size"].astype(bool).groupby(sized["selector"]).all()
        return cls(roles, always.index[always])

    @classmethod
    def joined(cls, several: Sequence["Selectors"]) -> "Selectors":
        """Return the selectors of several datasets. One that is the user's on any is the user's."""
        roles = {name: role for each in several for name, role in each.roles.items()}
        users = {name: "user" for each in several for name in each.having("user")}
        return cls(roles | users, (name for each in several for name in each.own_size))

    def among(self, names: Iterable[str]) -> "Selectors":
        """Return these selectors, in this order."""
        return Selectors({name: self.roles[name] for name in names}, self.own_size)

    def baselines_last(self) -> "Selectors":
        """Return the user's selectors, then the others that are ranked, and then the baselines."""
        roles = (["user"], ["built-in", "rival"], ["baseline"])
        return self.among(name for own in roles for name in self.having(*own))

    def having(self, *roles: str) -> list[str]:
        """Return the selectors that have one of these roles."""
        return [name for name, role in self.roles.items() if role in roles]

    def title(self, name: str) -> str:
        """Return a name for print. A user's is never to be taken for a built-in's."""
        return "".join(self._title(name))

    def marked(self, name: str, length: int = 32) -> str:
        """Return a short name for a figure."""
        titles = {each: self._title(each) for each in (*self.roles, name)}
        room = max(length - len(titles[name][1]), 12)
        short = told_apart([title for title, _ in titles.values()], room)
        return dict(zip(titles, short, strict=True))[name] + titles[name][1]

    def _title(self, name: str) -> tuple[str, str]:
        # In the name, so that no verdict is ever printed without it.
        own_size = OWN_SIZE if name in self.own_size else ""
        if self.roles.get(name) == "user":
            ours = (text for own in _declared().values() for text in (own.name, own.title))
            return name, (YOURS if name.casefold() in map(str.casefold, ours) else "") + own_size
        plain = _plain(name)
        return selector_title(plain) + name.removeprefix(plain).removesuffix(_DISPLACED), own_size

    def table(
        self, caption: str, cells: pd.DataFrame, shades: pd.DataFrame | None = None
    ) -> ShownTable:
        """Lay out a frame whose index is selectors. `shades` is a frame of the same shape."""
        shown = cells.reset_index(drop=True)
        heading = ("", "Selector") if cells.columns.nlevels > 1 else "Selector"
        shown.insert(0, heading, cells.index.map(self.title), allow_duplicates=True)
        roles = [self.roles[name] for name in cells.index]
        classes = () if shades is None else shades.fillna("").to_numpy().tolist()
        return ShownTable(caption, shown, roles=roles, shades=classes)

    def matrix(self, rows: pd.DataFrame, by: str | list[str], values: str) -> pd.DataFrame:
        """Spread tidy rows into a row for each selector, in order, and a column for each `by`."""
        wide = rows.pivot(index="selector", columns=by, values=values)
        present = [name for name in self.roles if name in wide.index]
        return wide.loc[present, rows.set_index(by).index.unique()]

    def colour(self, name: str) -> str:
        """Return the colour of a selector's role."""
        return ROLE_COLOURS[self.roles[name]]

    def notes(self) -> list[str]:
        """Return what a reader of the built-ins' scores should know."""
        said = (BUILT_IN[name].note for name in self.ours() if name in BUILT_IN)
        return list(filter(None, said))

    def meanings(self) -> dict[str, str]:
        """Return what each built-in and rival is, by title."""
        return {each.title: each.about for each in map(_declared().__getitem__, self.ours())}

    def ours(self) -> list[str]:
        """Return the built-ins and rivals by their own names, without what a merge adds."""
        names = map(_plain, self.having("built-in", "rival", "baseline"))
        return [name for name in dict.fromkeys(names) if name in _declared()]


def versions_of(scores: pd.DataFrame) -> dict[str, str]:
    """Return the version of each built-in and rival that made some rows, by title."""
    if "version" not in scores:
        return {}
    rows = scores[scores["role"].isin(["built-in", "rival"])].drop_duplicates("selector")
    title = Selectors(dict(zip(rows["selector"], rows["role"], strict=True))).title
    versions = zip(rows["selector"], rows["version"].fillna(""), strict=True)
    return {title(name): str(v) for name, v in versions if v}


def _declared() -> dict[str, BuiltIn | Rival]:
    return {**RIVALS, **BUILT_IN}


def _plain(name: str) -> str:
    """Drop what was added to tell a name from another, such as " (earlier version 1)"."""
    return name.partition(" (")[0]


def role_of(name: str, entries: Mapping[str, Collection[str]]) -> str:
    """Return the role of a selector in a run, given its config's `entries`."""
    if any("class" in entries.get(each, ()) for each in (name, _plain(name))):
        return "user"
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


def count(n: int, noun: str) -> str:
    """Return "1 seed" or "3 seeds"."""
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def listed(names: Iterable[str], most: int = 6) -> str:
    """List titles in a sentence of the report, where they take no quotes."""
    return list_names(names, most, quote=False)


def capital(text: str) -> str:
    """Raise the first letter, and leave the others."""
    return text[:1].upper() + text[1:]


def shortened(text: str, length: int) -> str:
    """Return text on one line, cut to `length` characters."""
    line = " ".join(text.split())
    return line if len(line) <= length else f"{line[: length - 1]}\N{HORIZONTAL ELLIPSIS}"


def told_apart(names: Sequence[str], length: int) -> list[str]:
    """Cut names to `length` characters. Those that start alike keep the part where they differ."""
    stubs = {name: shortened(name, length) for name in names}
    for stub in set(stubs.values()):
        alike = [name for name in names if shortened(name, length) == stub]
        if len(set(alike)) > 1:
            # Each starts a little before the first character that another lacks.
            for name in alike:
                shared = max(_shared(name, other) for other in alike if other != name)
                head, start = shortened(name, length // 3), max(shared - length // 3, 0)
                stubs[name] = head + shortened(name[start:], length - len(head))
    return [stubs[name] for name in names]


def _shared(one: str, other: str) -> int:
    """Count the characters that two texts start with alike."""
    differing = (n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def column_names(names: Iterable[object]) -> str:
    """List columns, with quotes round any name that could be read as two."""
    texts = map(str, names)
    return ", ".join(f"“{text}”" if re.search(r"[,;]| and ", text) else text for text in texts)


def key(roles: Iterable[str]) -> dict[str, str]:
    """Return what the colour of each of these roles stands for."""
    present = set(roles)
    return {role: meaning for role, meaning in _ROLES.items() if role in present}


def sentences(parts: Iterable[str]) -> str:
    """Join the sentences that aren't empty."""
    return " ".join(part for part in parts if part)
