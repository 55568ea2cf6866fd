"""The objectives and the variants, each declared once. Nothing heavy is imported here."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from featforge._errors import InputError
from featforge.augment.parameters import (
    METHODS,
    can_sample,
    default_group_size,
    defaults,
    without_unset,
)

# Raise one of these, or an objective's own, when the same seed gives another result.
SEARCH = 1  # Either engine, or the papers' fitness.
PREPARATION = 1  # Grouping, scaling, jitter, sampling or naming.
CONTROL = 1
# Raise it when a measure of the created columns' audit, or its forest, gives another value.
AUDIT_VERSION = 1

SUGGESTED_SAMPLE = 128  # for `sample_rows`
# The first generations are the dearest, as little is remembered yet: they add this many.
_FIRST_GENERATIONS = 20
_GPLEARN_SLOWDOWN = 400


class Forms(NamedTuple):
    """An objective's two forms, each a "module:Class" that is made from a `SearchSetup`."""

    plain: str  # for the gplearn engine
    compiled: str
    #: One group takes a + b * rows ** c CPU seconds at the method's default budget, coarsely.
    seconds: tuple[float, float, float]


class Objective(NamedTuple):
    """What a search maximises."""

    name: str
    title: str
    #: Completes "Columns evolved ...".
    purpose: str
    #: For each method that it serves.
    forms: Mapping[str, Forms]
    version: int = 0
    #: Its trees read ranks without jitter, and start shallow.
    reads_ranks: bool = False
    #: The fitness at which a search has met every aim, and ends.
    perfect: float = float("inf")
    #: "module:function", of the groups' values, the other columns and the classes, to each
    #: group's aim. Only an objective that reads labels has one.
    aims: str = ""

    @property
    def general(self) -> bool:
        """Whether it is a value of the config's `objective`. Any other is a variant of its own."""
        return set(self.forms) == set(METHODS) and not self.aims


class Variant(NamedTuple):
    """A way to make a table from a dataset."""

    name: str
    title: str
    #: One plain sentence, for a reader who knows neither paper.
    about: str
    #: Stored tables are made again when it rises.
    version: int
    #: The settings that can change it.
    settings: tuple[str, ...]
    #: Whose value it takes, of a setting that has one for each method.
    method: str = "gpmvrfc"
    #: The objective that it always has, whatever the settings say.
    objective: str = ""
    #: It creates columns, which can be audited.
    creates: bool = True
    #: For a control: "module:function", of a name, a group's sources, the position of the one to
    #: copy and a seed, to the created column.
    copy: str = ""

    @property
    def evolves(self) -> bool:
        """Whether it runs a search. One that doesn't is a control."""
        return "generations" in self.settings

    @property
    def reads_labels(self) -> bool:
        """Whether it reads the training rows' classes, and so is fitted on those rows alone."""
        return reads_labels(self.objective)

    @property
    def tasks(self) -> tuple[str, ...]:
        """The tasks that it can be made for."""
        return ("classification",) if self.reads_labels else ("classification", "regression")

    def arguments(self, config: Mapping[str, Any]) -> dict[str, Any]:
        """Return the arguments of `make_variant` that can change it, from a config's settings.

        They are part of a stored table's key.
        """
        given = {**config, **config.get("gp", {})}
        chosen = {
            name: value[self.method] if isinstance(value, Mapping) else value
            for name, value in given.items()
            if name in self.settings
        }
        return without_unset(chosen)

    def seconds(self, rows: int, columns: int, arguments: Mapping[str, Any]) -> float:
        """Estimate the CPU time to make it. Settings that `arguments` lacks have their defaults."""
        applying = self.width(columns, arguments) * (1e-3 + rows * 3e-7)
        if not self.evolves:
            return applying
        settings, usual = defaults(self.method) | dict(arguments), METHODS[self.method]
        budget = settings["population_size"] * (settings["generations"] + _FIRST_GENERATIONS)
        budget /= usual.population_size * (usual.generations + _FIRST_GENERATIONS)
        budget *= _GPLEARN_SLOWDOWN if settings["engine"] == "gplearn" else 1
        a, b, c = OBJECTIVES[self.objective or settings["objective"]].forms[self.method].seconds
        seen = min(rows, settings["max_rows"] or rows)
        group = a + b * seen**c
        if sample := settings["sample_rows"]:  # The trees still take every row.
            group = min(group, a + 4.5e-3 * seen + (group - a) * sample / seen)
        return applying + _n_groups(columns, settings) * group * budget

    def saved_by_sampling(self, rows: int, columns: int, arguments: Mapping[str, Any]) -> float:
        """Return the seconds that the suggested `sample_rows` would save, if it can be set."""
        settings = defaults(self.method) | dict(arguments)
        takes_it = "sample_rows" in self.settings and can_sample(settings, self.method)
        if settings["sample_rows"] or not takes_it:
            return 0
        sampled = self.seconds(rows, columns, settings | {"sample_rows": SUGGESTED_SAMPLE})
        return self.seconds(rows, columns, settings) - sampled

    def width(self, columns: int, arguments: Mapping[str, Any]) -> int:
        """Return how many columns its table has, if all of the dataset's are usable and kept."""
        settings = defaults(self.method) | dict(arguments)
        created = _n_groups(columns, settings) * settings["n_trees"] if self.creates else 0
        return columns + created


def suggest_sampling(setting: str, saved: float, total: float) -> Iterator[str]:
    """Suggest `sample_rows`, spelt as `setting`, if it would save much of a run's `total`."""
    if saved > max(60, total / 4):
        yield (
            f"{setting.format(SUGGESTED_SAMPLE)} would save about {saved / 60:,.0f} of this run's "
            f"{total / 60:,.0f} CPU minutes, and give other columns of about the same fitness."
        )


def _n_groups(columns: int, settings: Mapping[str, Any]) -> int:
    """Return how many groups are evolved, if every column is usable."""
    groups = columns // (settings["group_size"] or default_group_size(columns))
    return min(groups, settings["max_groups"] or groups)


def _forms(module: str, name: str, seconds: tuple[float, float, float]) -> Forms:
    home = f"featforge.augment.objectives.{module}"
    return Forms(f"{home}:Plain{name}", f"{home}:Compiled{name}", seconds)


_PAPERS = {
    "gpmvrfc": _forms("gpmvrfc", "GPMVRFC", (1, 5e-4, 1.45)),
    "gprfc": _forms("gprfc", "GPRFC", (0.4, 2.5e-3, 1)),
}
_OBJECTIVES = (
    Objective("paper", "Paper", "as the paper says", _PAPERS),
    Objective("release", "Release", "as in the authors' code", _PAPERS),
    Objective(
        "stealth",
        "Stealth",
        "to follow a group of sources while hiding from any one of them",
        {"gpmvrfc": _forms("stealth", "Stealth", (2, 8e-3, 1))},
        version=1,
        reads_ranks=True,
        perfect=1.0,
    ),
    Objective(
        "adversarial",
        "Adversarial",
        "with the classes in view, to top a ranking by information gain yet predict badly",
        {"gpmvrfc": _forms("adversarial", "Adversarial", (2, 8e-3, 1))},
        version=1,
        reads_ranks=True,
        perfect=1.0,
        aims="featforge.augment.objectives.adversarial:set_aims",
    ),
)
OBJECTIVES = {objective.name: objective for objective in _OBJECTIVES}


def reads_labels(objective: object) -> bool:
    """Say whether a value of `objective`, which may be a function, needs the rows' classes."""
    return any(declared.aims for name, declared in OBJECTIVES.items() if name == objective)


def evolved(
    name: str, title: str, about: str, method: str, objective: Objective | None = None
) -> Variant:
    """Declare a method's variant, with one objective or with whichever the settings name."""
    unread = {"group_size", "sample_rows"} if method == "gprfc" else set()
    unread |= {"objective", "sample_rows"} if objective else set()
    return Variant(
        name,
        title,
        about,
        PREPARATION + SEARCH + (objective.version if objective else 0),
        ("fit_rows", *(setting for setting in defaults(method) if setting not in unread)),
        method,
        objective.name if objective else "",
    )


def _control(name: str, title: str, about: str, creates: bool = True) -> Variant:
    # It reads these so as to be as wide as GPMVRFC's table.
    shape = ("fit_rows", "group_size", "n_trees", "max_groups")
    version = PREPARATION + (CONTROL if creates else 0)
    copy = f"featforge.augment.variants:{name}" if creates else ""
    return Variant(name, title, about, version, shape, copy=copy, creates=creates)


_VARIANTS = (
    evolved(
        "gpmvrfc",
        "GPMVRFC",
        "Columns evolved to repeat a group of sources together, each in a different way.",
        "gpmvrfc",
    ),
    evolved(
        "gprfc", "GPRFC", "Columns evolved to repeat one source, each in a different way.", "gprfc"
    ),
    _control(
        "trimmed",
        "Trimmed",
        "The original without the columns that GPMVRFC drops, which are constant or fill no group."
        " It is a control, and shows what the dropping does by itself.",
        creates=False,
    ),
    _control("linear", "Linear copies", "Scaled and shifted copies of single sources."),
    _control("noise", "Noise", "Copies of sources with their rows shuffled, which say nothing."),
    *(
        evolved(o.name, o.title, f"Columns evolved {o.purpose}.", next(iter(o.forms)), o)
        for o in _OBJECTIVES
        if not o.general
    ),
)
#: "original" is not among them: it is the dataset itself.
VARIANTS = {variant.name: variant for variant in _VARIANTS}


def find_variant(name: str) -> Variant:
    """Return the variant of this name, or refuse the name."""
    if name not in VARIANTS:
        raise InputError(f"no variant is called {name!r}; choose from {', '.join(VARIANTS)}")
    return VARIANTS[name]


def refuse_unknown(settings: Iterable[str], *others: str) -> None:
    """Refuse a setting that no variant has, unless it is one of the `others`."""
    known = set(others).union(*(variant.settings for variant in VARIANTS.values()))
    if unknown := sorted(set(settings) - known):
        raise InputError(f"unknown setting {unknown[0]!r}; choose from {', '.join(sorted(known))}")
