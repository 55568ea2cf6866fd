"""One generation's tournaments, drawn before it is scored.

Fitness is only ever used to find the tournaments' winners and the elites. So an individual that
is certainly below the best known entrant of each of its tournaments, and below the last known
elite, needs no exact fitness. Those bars only rise, so it could not have won later either.
"""

from typing import NamedTuple

import numpy as np

from featforge._jit import inline, lean_kernel

# The fitness of an individual that was shown to be under its floor.
LOST = -np.inf


class Contest(NamedTuple):
    fitness: np.ndarray  # the population's
    entrants: np.ndarray  # (tournament, seat)
    first_seat: np.ndarray  # per individual, an index into the flattened entrants, or -1
    next_seat: np.ndarray  # the same individual's next one
    bars: np.ndarray  # per tournament, the best fitness known
    elite: np.ndarray  # the best fitnesses known, worst first
    bounded: bool  # if not, every floor is -inf


def new_contest(fitness: np.ndarray, entrants: np.ndarray, n_elites: int, bounded: bool) -> Contest:
    """Seat the entrants, and raise the bars to the fitnesses that were inherited."""
    contest = Contest(
        fitness,
        entrants,
        np.full(len(fitness), -1),
        np.empty(entrants.size, np.int64),
        np.full(len(entrants), -np.inf),
        np.full(max(n_elites, 1), -np.inf),
        bounded,
    )
    _seat(contest)
    return contest


def winners(contest: Contest) -> np.ndarray:
    """Return each tournament's winner. Among equals the first drawn wins."""
    best = contest.fitness[contest.entrants].argmax(axis=1)
    return contest.entrants[np.arange(len(best)), best]


def ranking(contest: Contest) -> np.ndarray:
    """Return the elites, or at least the best individual, best first."""
    leaders = np.flatnonzero(contest.fitness >= contest.elite[0])
    return leaders[np.argsort(-contest.fitness[leaders], kind="stable")][: len(contest.elite)]


@inline
def floor_of(contest: Contest, individual: int) -> float:
    """Return the fitness below which an individual wins nothing."""
    if not contest.bounded:
        return -np.inf
    floor, seat = contest.elite[0], contest.first_seat[individual]
    while seat >= 0:
        floor = min(floor, contest.bars[seat // contest.entrants.shape[1]])
        seat = contest.next_seat[seat]
    return floor


@lean_kernel
def record(contest: Contest, individual: int, fitness: float) -> None:
    """Give an individual its exact fitness, or LOST."""
    contest.fitness[individual] = fitness
    if fitness == LOST:
        return
    seat = contest.first_seat[individual]
    while seat >= 0:
        tournament = seat // contest.entrants.shape[1]
        contest.bars[tournament] = max(contest.bars[tournament], fitness)
        seat = contest.next_seat[seat]
    elite, place = contest.elite, 0
    if fitness > elite[0]:
        while place + 1 < len(elite) and elite[place + 1] < fitness:
            elite[place] = elite[place + 1]
            place += 1
        elite[place] = fitness


@lean_kernel
def _seat(contest: Contest) -> None:
    seat = 0
    for tournament in range(len(contest.entrants)):
        for individual in contest.entrants[tournament]:
            contest.next_seat[seat] = contest.first_seat[individual]
            contest.first_seat[individual] = seat
            seat += 1
    for individual in range(len(contest.fitness)):
        if not np.isnan(contest.fitness[individual]):
            record(contest, individual, contest.fitness[individual])
