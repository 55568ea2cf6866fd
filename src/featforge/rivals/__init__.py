"""Selectors from other packages, each declared once. Nothing heavy is imported here.

A rival is one file, written as a user would write it: a function `select(X, y, k, random_state)`
that imports nothing of featforge. Its pinned requirements are in the text file of the same name.
"""

import shlex
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from featforge._errors import InputError


class Rival(NamedTuple):
    """A selector that another package implements. It does both tasks, and can be told k."""

    name: str
    title: str
    #: A sentence that says what it is, for a reader who hasn't met the name.
    about: str
    #: Its file in this folder. It isn't named after the package, which a copy would then hide.
    module: str
    #: What pip calls the package.
    distribution: str
    #: Raise it whenever the same seed gives another choice, so that stored ones are made again.
    version: int = 1

    @property
    def target(self) -> str:
        """The import path of its function."""
        return f"{__name__}.{self.module}:select"

    @property
    def requirements(self) -> Path:
        """The file that pins the packages that its choices depend on."""
        return Path(__file__).with_name(f"{self.module}.txt")

    def installed_version(self) -> str | None:
        """Return the version of its package that is installed, if any."""
        try:
            return metadata.version(self.distribution)
        except metadata.PackageNotFoundError:
            return None

    def require(self) -> None:
        """Refuse to go on without its package, and say how to install it."""
        if self.installed_version() is None:
            pins = [line for line in self.requirements.read_text().splitlines() if line[0] != "#"]
            raise InputError(
                f"the rival {self.name} needs the package {self.distribution}. "
                f"Install it with: python -m pip install {shlex.join(pins)}"
            )


# fmt: off
_RIVALS = (
    Rival("abess", "abess",
          "Searches for the k columns that give the best linear model, by exchanging them.",
          "best_subset", "abess"),
    Rival("fastcan", "FastCan",
          "Adds the column that most raises the canonical correlation with the target.",
          "canonical", "fastcan"),
    Rival("treeshap", "TreeSHAP",
          "Ranks columns by their mean absolute SHAP value in boosted trees.",
          "treeshap", "lightgbm"),
    Rival("lassonet", "LassoNet",
          "Keeps the columns that a neural network gives up last as its penalty grows.",
          "neural", "lassonet"),
    Rival("knockoffs", "Knockoffs",
          "Ranks columns by how far their lasso weights exceed those of artificial lookalikes.",
          "knockoffs", "hidimstat"),
    Rival("ipss", "IPSS",
          "Ranks columns by how steadily boosted trees pick them on random halves of the rows.",
          "stability", "ipss"),
    Rival("nsga2", "NSGA-II",
          "Evolves subsets towards few columns and a low error of KNN.",
          "evolutionary", "pymoo"),
)
# fmt: on
RIVALS = {rival.name: rival for rival in _RIVALS}
