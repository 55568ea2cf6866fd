"""The files of the second paper's tables and figure. Nothing heavy is imported here."""

from collections.abc import Collection, Iterable

from featforge.papers.bratu_potolea.names import LEARNERS
from featforge.reporting.outputs import TABLE_FORMATS, files

WORTHS = "figures/combined_worths"


def worths_files(formats: Iterable[str]) -> list[str]:
    """Return what `draw_worths` writes."""
    return files([WORTHS], formats)


def combined_table_files(learners: Collection[str], nested: bool) -> list[str]:
    """Return what `write_tables` writes for a run with these learners."""
    names = [f"table{place}" for place, name in enumerate(LEARNERS, start=1) if name in learners]
    names += ["table6", "nested", "stability"] if nested else ["table6"]
    return files([f"tables/combined_{name}" for name in names], TABLE_FORMATS)
