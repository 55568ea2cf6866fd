"""Evolve redundant columns with genetic programming, and benchmark feature selectors on them."""

from typing import TYPE_CHECKING

from featforge import problems
from featforge._lazy import lazy_exports

if TYPE_CHECKING:
    from featforge._errors import InputError
    from featforge.advice.run import select
    from featforge.augment.estimators import GPMVRFC, GPRFC
    from featforge.augment.recipe import Recipe
    from featforge.benchmarking.result import BenchmarkResult
    from featforge.benchmarking.run import benchmark
    from featforge.data.reading import load_dataset, read_table
    from featforge.evaluation.audit import audit
    from featforge.information.kraskov import mutual_information

__version__ = "0.3.0"
__all__ = [
    "GPMVRFC",
    "GPRFC",
    "BenchmarkResult",
    "InputError",
    "Recipe",
    "audit",
    "benchmark",
    "load_dataset",
    "mutual_information",
    "problems",
    "read_table",
    "select",
]
__getattr__, __dir__ = lazy_exports(
    __name__,
    GPMVRFC="augment.estimators",
    GPRFC="augment.estimators",
    BenchmarkResult="benchmarking.result",
    benchmark="benchmarking.run",
    InputError="_errors",
    Recipe="augment.recipe",
    audit="evaluation.audit",
    load_dataset="data.reading",
    mutual_information="information.kraskov",
    read_table="data.reading",
    select="advice.run",
)
