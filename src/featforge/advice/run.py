"""`select`: choose columns on all rows, and find what that is worth by doing it again in folds."""

import os
import sys
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from tqdm.auto import tqdm

from featforge._errors import InputError, is_whole, whole_number
from featforge.advice import answer, inputs
from featforge.advice.alternatives import budgets, stand_ins, total_cost
from featforge.advice.answer import LEVEL, Best, Comparison, Findings
from featforge.advice.inputs import Constraints, Subset
from featforge.advice.scores import Estimate, HeldOut, Metric, Predictions, find_metrics
from featforge.advice.validation import CrossValidation, Curve, Learner, Ranking
from featforge.data.roles import Codes, Columns
from featforge.data.table import check_table

TOLERANCE, MAX_ROWS = 0.001, 20_000


class Advice:
    """The columns to keep, and what to expect of them. Print it to read the answer.

    Attributes
    ----------
    columns : list
        The names to keep, the most needed first. If no selection beats guessing, only those that
        had to be kept.
    beats_guessing : bool
    table : DataFrame
        A row for each column: whether it is `chosen`, its `rank` from 1, its `frequency` among the
        choices on subsamples, and its `stand_ins`, best first.
    estimate, everything : Estimate
        The `score` to expect on new rows, and the `low` and `high` ends of its 95% interval: with
        the chosen columns, and with all.
    loss : Estimate
        The score of all columns less that of the chosen ones.
    guessing : float
        The score with none.
    scores : DataFrame
        Those four, by each metric that the answer shows.
    curve, budgets : DataFrame
        The best `columns`, and their `score`, `low` and `high`, by size and by budget. `budgets` is
        empty without costs, or if no selection beats guessing.
    notes : list of str
        All that was hidden, dropped or assumed.
    """

    def __init__(self, found: Findings) -> None:
        self._found = found
        self.columns = found.labels(found.chosen)
        self.beats_guessing = found.beats_guessing
        _, self.estimate, self.everything, self.loss, self.guessing = found.main
        self.scores = found.by_metric()
        self.table = found.by_column()
        self.curve = found.by_limit(found.curve, "size")
        self.budgets = found.by_limit(found.budgets, "budget")
        self.notes = [*found.warnings, *found.notes]

    def __repr__(self) -> str:
        return answer.console_text(self._found)

    def save(self, folder: str | os.PathLike[str], *, command: str = "") -> None:
        """Write report.html, selection.json and, if any column is kept, reduced.csv.

        Nothing is ever replaced: a folder that has any of these is refused. The page records
        `command` as the way to make it again.
        """
        from featforge.advice.report import save  # Matplotlib takes a second to import

        save(self._found, Path(folder).expanduser(), command)


def select(
    X: Any,
    y: ArrayLike,
    *,
    k: int | None = None,
    keep: Columns = None,
    costs: Mapping[Any, float] | pd.Series | None = None,
    tolerance: float = TOLERANCE,
    learner: Any = None,
    encode: bool = True,
    scoring: Any = None,
    groups: str | int | ArrayLike | None = None,
    time: str | int | None = None,
    cv: Any = None,
    task: str | None = None,
    hide: Columns = None,
    as_features: Columns = None,
    categories: Columns = None,
    missing: Codes = None,
    repeats: int | None = None,
    max_rows: int | None = MAX_ROWS,
    n_jobs: int | None = None,
    random_state: int = 0,
    verbose: bool = True,
) -> Advice:
    """Say which columns of a table to keep, and what to expect of them on new rows.

    Parameters
    ----------
    X : data frame or array
        It may have text, dates and missing values. An array's columns are called x0, x1 and so on.
    y : array-like
        The target. It is paired with `X` by their indexes if both have labels.
    k : int, optional
        How many columns to choose, with those in `keep`. By default, the fewest whose score is
        within `tolerance` of the best size's.
    keep : list of columns, optional
        Columns that every choice must have. Others are added only if they clearly help.
    costs : dict, optional
        What each column costs, by name. One that isn't named is free.
    tolerance : float, default=0.001
        The score that may be given up, as a share of the best size's gain over guessing.
    learner : scikit-learn estimator, optional
        The model whose score decides the size. By default, boosted trees with kernel ridge.
    encode : bool, default=True
        Give `learner` an array with text one-hot, gaps filled unless it takes them, and classes
        numbered in sorted order. If False it gets a DataFrame of the raw columns, and the target's
        own labels.
    scoring : str or scorer, optional
        Any scikit-learn scorer. By default ROC AUC, or R² in regression.
    groups : column or array-like, optional
        Whose each row is. The score is then the one to expect on new groups.
    time : column, optional
        When each row was observed. Every fold is then tested on later rows than it trains on.
    cv : int, splitter or list of splits, optional
        By default five folds, or three past 10,000 rows.
    task : {"classification", "regression"}, optional
        By default it is inferred from the target.
    hide, as_features : list of columns, optional
        Columns that must not be chosen, and real features that look like identifiers or times.
    categories : list of columns, optional
        Columns whose values have no order, though they may be numbers.
    missing : list, optional
        Codes that stand for no data, such as -999.
    repeats : int, optional
        How many times the folds are drawn: by default twice up to 500 rows, and once on a longer
        table. Folds by `time` or by a splitter are drawn once.
    max_rows : int or None, default=20000
        Work on a seeded sample of a longer table.
    n_jobs : int, optional
        How many folds to run side by side; -1 uses every core. The answer doesn't depend on it.
    random_state : int, default=0
    verbose : bool, default=True
        Show progress.

    Returns
    -------
    Advice
        Print it for the answer. It has `columns`, `table`, `estimate`, `loss`, `curve`, `budgets`
        and `save(folder)`.

    Raises
    ------
    InputError
        If the table can't be scored soundly, as when a column is an identifier.
    """
    seed = whole_number("random_state", random_state, 0)
    if n_jobs is not None and not (is_whole(n_jobs) and n_jobs):
        raise InputError(f"n_jobs must be a number of cores, or -1 for all, not {n_jobs!r}")
    roles: dict[str, Any] = {"hide": hide, "as_features": as_features, "categories": categories}
    whole = check_table(X, y, task, groups=groups, time=time, missing=missing, **roles)
    asked, unpriced = inputs.check_constraints(whole, k, keep, costs, tolerance)
    table, left_out = inputs.rows_to_score(whole)
    inputs.refuse_unexplained_dates(table, asked.keep)
    metrics = find_metrics(scoring, table.task)
    table, sampled = inputs.working_rows(table, max_rows, seed, metrics[0].scorer is None)
    splits = inputs.make_splits(whole, table, cv, repeats, seed)

    model = Learner(learner, encode, table.task, metrics[0], seed)
    if scoring is None and table.task == "classification" and model.methods == ["predict"]:
        metrics = metrics[1:]  # ROC AUC needs more than a class
    held_out = HeldOut(table, splits, seed)
    held_out.check(metrics[0], model.methods)
    if held_out.favours_common_classes(metrics[0]):
        model.favour_common_classes()
    notes = [*whole.notes, *unpriced, *sampled, *held_out.notes]

    # A log gets a line now and then, where a terminal gets one that moves.
    pace = {"disable": not verbose, "mininterval": 0.1 if sys.stderr.isatty() else 10}
    with tqdm(desc="Selecting", total=0, unit="fit", leave=False, **pace) as bar:
        validation = CrossValidation(table, splits, model, n_jobs, bar)
        found = _investigate(validation, held_out, metrics, asked, seed)
    return Advice(replace(found, warnings=left_out, notes=notes))


def _investigate(
    validation: CrossValidation,
    held_out: HeldOut,
    metrics: list[Metric],
    asked: Constraints,
    seed: int,
) -> Findings:
    final, *folds = validation.rank(asked, seed)
    curve = Curve(validation, folds, held_out, metrics[0], asked)
    curve.start(final.own_size)
    # Only sizes that the learner's scores didn't choose are tested, with Bonferroni's correction.
    p, p_of_all = (held_out.p_value(curve.predictions[n]) for n in (final.own_size, curve.width))
    if asked.k is None and final.own_size < curve.width:
        p = min(2 * min(p, p_of_all), 1.0)
    if p < LEVEL:
        curve.extend()
    size, sizes_by_half = curve.choose(_settled(final, folds))
    beats_guessing = p < LEVEL and curve.scores[size] > curve.guessing

    chosen, picks = final.best(size), [fold.best(size) for fold in folds]
    bought: Best = {}
    if beats_guessing and asked.costs is not None:
        for chosen, picks, level in _offers(validation, [final, *folds], size, asked):
            [predictions] = validation.predict([picks])
            score = held_out.score(metrics[0], predictions)
            halves = held_out.halves(metrics[0], predictions)
            estimate = held_out.estimate(metrics[0], score, halves)
            bought[total_cost(asked.costs, chosen)] = chosen, estimate
            if asked.k in (None, len(chosen)) and curve.matches(size, predictions, level):
                break
    [predictions] = validation.predict([picks])
    comparisons = [
        _compare(curve, held_out, metric, predictions, size, sizes_by_half) for metric in metrics
    ]
    if not beats_guessing:
        chosen = asked.keep
    order = sorted(final.order, key=lambda column: column not in chosen)
    return Findings(
        table=validation.table,
        asked=asked,
        learner=validation.learner.title,
        seed=seed,
        beats_guessing=beats_guessing,
        chosen=order[: len(chosen)],
        order=order,
        adds=final.adds(order[: len(chosen)]).tolist(),
        picks=picks,
        stand_ins=stand_ins(final, chosen),
        comparisons=comparisons,
        p=p,
        p_of_all=p_of_all,
        curve={n: (final.best(n), curve.estimate(n)) for n in curve.sizes},
        size=size,
        fewest=curve.fewest(),
        needed=float(curve.needed(list(curve.scores.values()))),
        budgets=bought,
        leak=_leak(curve, held_out, final, asked.keep),
    )


def _settled(final: Ranking, folds: list[Ranking]) -> int:
    """Return the panel's own size if nearly all folds agree on its columns, or else 0.

    Further columns are then likely noise.
    """
    size = final.own_size
    return size if np.mean([fold.best(size) == final.best(size) for fold in folds]) >= 0.8 else 0


def _offers(
    validation: CrossValidation, rankings: list[Ranking], size: int, asked: Constraints
) -> Iterator[tuple[Subset, list[Subset], float]]:
    """Yield ever dearer choices, up to this size's own, for the learner to take the first good one.

    Each comes with the folds' choices, and the benefit of the doubt that `Curve.matches` gives it.
    """
    front, *fronts = validation.map(budgets, [(own, size, asked) for own in rankings])
    *cheaper, last = front
    for budget in cheaper:
        yield front[budget], [_affordable(own, budget) for own in fronts], 0.5
    # The panel finds these as good as the size's own, so it takes a clear loss to refuse them.
    yield front[last], [own[max(own)] for own in fronts], 0.9
    best, *picks = (own.best(size) for own in rankings)
    yield best, picks, 0.5


def _affordable(front: dict[float, Subset], budget: float) -> Subset:
    """Return the best subset that a budget buys, which may be none."""
    return [(), *(subset for cost, subset in front.items() if cost <= budget)][-1]


def _compare(
    curve: Curve,
    held_out: HeldOut,
    metric: Metric,
    chosen: Predictions,
    size: int,
    sizes_by_half: np.ndarray,
) -> Comparison:
    """Set the chosen columns beside all of them, less what choosing their number flatters."""
    change = curve.halves_at(sizes_by_half, metric) - curve.halves(size, metric)
    halves = held_out.halves(metric, chosen) + change
    score = held_out.score(metric, chosen) + min(float(np.nanmean(change)), 0)
    estimate, guessing = held_out.estimate(metric, score, halves), held_out.guessing(metric)
    of_all = curve.predictions[curve.width]
    if np.array_equal(chosen["predict"], of_all["predict"]) and size == curve.width:
        return Comparison(metric, estimate, estimate, Estimate(0.0, 0.0, 0.0), guessing)
    halves_of_all = curve.halves(curve.width, metric)
    everything = held_out.estimate(metric, held_out.score(metric, of_all), halves_of_all)
    loss, margin = everything.score - score, held_out.margin(halves_of_all - halves)
    lost = Estimate(loss, loss - margin, loss + margin)
    return Comparison(metric, estimate, everything, lost, guessing)


def _leak(curve: Curve, held_out: HeldOut, final: Ranking, keep: Subset) -> int | None:
    """Return a column that predicts almost perfectly, alone or beside those that must be kept."""
    for size in (len(keep), len(keep) + 1):
        if size in curve.predictions and held_out.is_almost_perfect(curve.predictions[size]):
            columns = set(final.best(size)) - set(keep) or set(keep)
            return columns.pop() if len(columns) == 1 else None
    return None
