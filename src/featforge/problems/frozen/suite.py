"""A track of a suite, as a sequence of problems."""

import json
from dataclasses import replace
from numbers import Integral
from pkgutil import resolve_name

from featforge._errors import InputError
from featforge.problems.frozen import DEFAULT_SUITE, SUITES, find_track
from featforge.problems.frozen.declaration import Place
from featforge.problems.planting.sequence import PlantedProblems


def suite(
    version: str = DEFAULT_SUITE,
    track: str = "classification",
    *,
    draw: int = 0,
    quick: bool = False,
) -> PlantedProblems:
    """Return a track of a frozen suite: the same problems on every machine, and their twins.

    Nothing is evolved. A problem that comes out differently from its stored checksum raises
    `InputError` when it is first used.

    Parameters
    ----------
    version : {"v2", "v1"}
    track : {"classification", "regression", "real", "wide"}
        v2 has the first three. v1 has "wide" in place of "real".
    draw : int, default=0
        0 is the suite itself. Any other number gives fresh problems of the same design, to
        confirm a result that was tuned on it. No results are stored for those.
    quick : bool, default=False
        About a tenth of the problems, for a first look. Such a result can't be cited.
    """
    find_track(version, track)
    if not isinstance(draw, Integral) or isinstance(draw, bool) or draw < 0:
        raise InputError(f"draw must be a whole number of 0 or more, not {draw!r}")
    declared = SUITES[version]
    problems = resolve_name(declared.design_of(track))(Place(version, track, int(draw)))
    if quick:
        names = set([p.name for p in problems if not p.twin][:: declared.quick_step])
        problems = [problem for problem in problems if problem.name in names]
    if not draw:
        checksums = json.loads((declared.folder / "checksums.json").read_bytes())
        problems = [replace(p, checksum=checksums[p.name][p.twin]) for p in problems]
    return PlantedProblems(problems)
