"""The objectives and the variants, each declared once. Nothing heavy is imported here."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from featforge.augment import costs
from featforge.augment.costs import Cost
from featforge.augment.parameters import METHODS, defaults, without_unset

# Raise one of these, or an objective's own, when the same seed gives another result.
SEARCH = 1  # Either engine, or the papers' fitness.
PREPARATION = 1  # Grouping, scaling, jitter, sampling or naming.
CONTROL = 1
# Raise it when a measure of the created columns' audit, or its forest, gives another value.
AUDIT_VERSION = 1


class Forms(NamedTuple):
    """An objective's two forms, each a "module:Class" that is made from a `SearchSetup`."""

    plain: str  # for the gplearn engine
    compiled: str
    #: CPU seconds for one group at the method's default budget, given the rows.
    seconds: Callable[[int], float]
    #: "module:function" of the compiled search that `sample_rows` asks for, if it has one.
    sampled: str = ""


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
    #: "module:function", of this variant, `X`, the labels or None, and as keywords `seed`,
    #: `leftover`, `exclude`, `n_jobs` and its settings, to a `Recipe`.
    make: str
    #: Stored tables are made again when it rises.
    version: int
    #: The settings that can change it.
    settings: tuple[str, ...]
    #: Given this variant, the table's rows and columns, and every setting of its method.
    estimate: Callable[["Variant", int, int, Mapping[str, Any]], Cost] = costs.control
    #: Whose value it takes, of a setting that has one for each method.
    method: str = "gpmvrfc"
    #: The objective that it always has, whatever the settings say.
    objective: str = ""
    #: It creates columns, which can be audited.
    creates: bool = True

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

    def cost(self, rows: int, columns: int, arguments: Mapping[str, Any]) -> Cost:
        """Estimate making it. Settings that `arguments` lacks have their defaults."""
        return self.estimate(self, rows, columns, defaults(self.method) | dict(arguments))

    def width(self, columns: int, arguments: Mapping[str, Any]) -> int:
        """Return how many columns its table has, if all of the dataset's are usable and kept."""
        settings = defaults(self.method) | dict(arguments)
        created = costs.n_groups(columns, settings) * settings["n_trees"] if self.creates else 0
        return columns + created


def _forms(module: str, name: str, seconds: Callable[[int], float]) -> Forms:
    home = f"featforge.augment.objectives.{module}"
    return Forms(f"{home}:Plain{name}", f"{home}:Compiled{name}", seconds)


_PAPERS = {
    "gpmvrfc": _forms("gpmvrfc", "GPMVRFC", costs.gpmvrfc)._replace(
        sampled="featforge.augment.objectives.gpmvrfc:sampled_generations"
    ),
    "gprfc": _forms("gprfc", "GPRFC", costs.gprfc),
}
_OBJECTIVES = (
    Objective("paper", "Paper", "as the paper says", _PAPERS),
    Objective("release", "Release", "as in the authors' code", _PAPERS),
    Objective(
        "stealth",
        "Stealth",
        "to follow a group of sources while hiding from any one of them",
        {"gpmvrfc": _forms("stealth", "Stealth", costs.stealth)},
        version=1,
        reads_ranks=True,
        perfect=1.0,
    ),
    Objective(
        "adversarial",
        "Adversarial",
        "with the classes in view, to top a ranking by information gain yet predict badly",
        {"gpmvrfc": _forms("adversarial", "Adversarial", costs.adversarial)},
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
        "featforge.augment.evolving:evolve_variant",
        PREPARATION + SEARCH + (objective.version if objective else 0),
        ("fit_rows", *(setting for setting in defaults(method) if setting not in unread)),
        _search_cost,
        method,
        objective.name if objective else "",
    )


def _search_cost(variant: Variant, rows: int, columns: int, settings: Mapping[str, Any]) -> Cost:
    forms = OBJECTIVES[variant.objective or settings["objective"]].forms[variant.method]
    return costs.search(variant, rows, columns, settings, forms.seconds)


def _control(name: str, title: str, about: str, creates: bool = True) -> Variant:
    # It reads these so as to be as wide as GPMVRFC's table.
    shape = ("fit_rows", "group_size", "n_trees", "max_groups")
    version = PREPARATION + (CONTROL if creates else 0)
    make = f"featforge.augment.variants:{name}"
    return Variant(name, title, about, make, version, shape, creates=creates)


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
