"""Decide the papers' claims on a run."""

from itertools import compress

import pandas as pd

from featforge.data.catalogue import DATASETS as CATALOGUE
from featforge.evaluation.verdicts.statistics import MIN_SEEDS, Estimate, corrected_t
from featforge.papers.bratu_potolea import section as combined
from featforge.papers.claim import Claim
from featforge.papers.lensen.claims import DATASETS, GENERAL, PARTICULAR, Rule
from featforge.reporting import labels
from featforge.reporting.formats import Table, number, with_interval
from featforge.reporting.results import Results

_PAPERS = {1: "Lensen, Xue and Zhang", 2: "Bratu and Potolea"}
_PAPER_SETTINGS = {"leftover": "drop", "objective": "paper", "fit_rows": "all"}


def claim_table(results: Results) -> pd.DataFrame:
    """Return every claim of both papers, whether or not the run can decide it."""
    claims = first_paper(results) + (combined.claims(results.folder) if results.folder else [])
    return pd.DataFrame(claims, columns=list(Claim._fields)).astype({"agreeing": "Int64"})


def first_paper(results: Results) -> list[Claim]:
    """Decide the claims of Lensen, Xue and Zhang."""
    return [
        _decide(results, dataset, rule)
        for dataset in DATASETS
        for rule in (*PARTICULAR.get(dataset, ()), *GENERAL)
    ]


def show_claims(claims: pd.DataFrame) -> list[Table]:
    """Lay out `claim_table` for reading, as the findings and the rules of each topic."""
    tables = []
    for (paper, topic), rows in claims.groupby(["paper", "topic"], sort=False):
        # What is true of every claim that could be tested is said once, in the caption.
        notes = [note.replace(". ", ".\n").splitlines() for note in rows["note"]]
        tested = list(compress(notes, rows["seeds"])) or notes
        shared = [part for part in tested[0] if all(part in note for note in tested)]
        table = pd.DataFrame([_shown(row) for _, row in rows.iterrows()])
        table["Note"] = [" ".join(part for part in note if part not in shared) for note in notes]
        caption = labels.sentences([f"{_PAPERS[paper]}: {topic}.", *shared])
        tables.append(Table(caption, table.loc[:, (table != "").any()]))
        rules = pd.DataFrame({"Claim": rows["claim"], "Rule": rows["rule"]})
        tables.append(Table(f"{_PAPERS[paper]}: {topic}. How each claim is decided.", rules))
    return tables


def _decide(results: Results, dataset: str, rule: Rule) -> Claim:
    sides = ("above", "below")[:: rule.side]
    claim = Claim(
        paper=1,
        topic=CATALOGUE[dataset].title,
        claim=rule.claim,
        rule=f"{rule.measured}. Supported if the interval is {sides[0]}"
        f" {number(rule.threshold, 0)}, contradicted if {sides[1]}.",
        unit=rule.unit,
    )
    if reason := _lacking(results, dataset, rule):
        return claim._replace(note=reason)

    baseline_quantity = rule.baseline_quantity or rule.quantity
    effect = rule.quantity(results, dataset, "gpmvrfc")
    if rule.baseline:
        effect = effect - baseline_quantity(results, dataset, rule.baseline)
    effect = effect.dropna()
    # Seeds' columns and times are independent; their splits share rows.
    test_ratio = results.test_ratio(dataset) if rule.selectors else 0
    estimate = corrected_t(effect, test_ratio)

    notes = []
    if estimate.n == 0:
        notes.append("No seed has all that the rule needs.")
    elif estimate.n < MIN_SEEDS:
        notes.append(f"Fewer than {MIN_SEEDS} seeds.")
    elif rule.selectors:
        plain = corrected_t(effect, test_ratio=0)
        claim = claim._replace(
            same_rows_outcome=_outcome(rule, plain),
            same_rows_low=plain.low,
            same_rows_high=plain.high,
        )

    if rule.selectors and results.settings(dataset)["leftover"] == "drop":
        # The original and GPRFC keep the leftovers, so against either this is what GPMVRFC lacks.
        trimmed, original = (
            baseline_quantity(results, dataset, v) for v in ("trimmed", "original")
        )
        part = corrected_t((trimmed - original).reindex(effect.index), test_ratio)
        claim = claim._replace(leftover=part.mean, leftover_low=part.low, leftover_high=part.high)
        if "trimmed" not in results.variants(dataset):
            notes.append("The leftovers' part needs the trimmed variant.")
    return claim._replace(
        outcome=_outcome(rule, estimate),
        estimate=estimate.mean,
        low=estimate.low,
        high=estimate.high,
        seeds=estimate.n,
        agreeing=int((rule.side * (effect - rule.threshold).round(9) > 0).sum()),
        note=labels.sentences([*notes, _departures(results, dataset, rule)]),
    )


def _outcome(rule: Rule, estimate: Estimate) -> str:
    margins = [rule.side * (end - rule.threshold) for end in (estimate.low, estimate.high)]
    if estimate.n < MIN_SEEDS or min(margins) <= 0 <= max(margins):
        return "undecided"
    return "supported" if margins[0] > 0 else "contradicted"


def _lacking(results: Results, dataset: str, rule: Rule) -> str:
    """Say what the run lacks for a rule, or return nothing."""
    if dataset not in results.datasets or not results.is_bundled(dataset):
        return "The run doesn't have this dataset."
    # A variant may be made for the audit alone, and so have no scores.
    held = set(results.rows("audit" if rule.needs_audit else "scores", dataset)["variant"])
    for variant in ("gpmvrfc", rule.baseline):
        if variant and variant not in held:
            return f"The run has no {'audit of the ' * rule.needs_audit}{variant} variant."
    scores, settings = results.rows("scores", dataset), results.settings(dataset)
    for selector in rule.selectors:
        if not ((scores["selector"] == selector) & (scores["status"] == "ok")).any():
            return f"The run has no result for {labels.selector_title(selector)}."
    if rule.selectors and (settings["classifier"], settings["metric"]) != ("knn", "accuracy"):
        return "The run is not scored by KNN's accuracy, as the paper is."
    return ""


def _departures(results: Results, dataset: str, rule: Rule) -> str:
    settings = results.settings(dataset)
    changed = [
        f"{key} is {settings[key]}" for key, v in _PAPER_SETTINGS.items() if settings[key] != v
    ]
    entries = results.run["datasets"][dataset].get("entries", {})
    changed += [
        f"{name} has its own settings"
        for name in rule.selectors
        if set(entries.get(name, ())) - {"time_limit"}
    ]
    unlike = f"Unlike in the paper, {' and '.join(changed)}." if changed else ""
    return labels.sentences([labels.shortfall(results, dataset), unlike])


def _shown(row: pd.Series) -> dict[str, str]:
    decimals = 1 if row["unit"] in ("points", "columns") else 2
    estimate = with_interval(row["estimate"], row["low"], row["high"], decimals, signed=True)
    leftover = with_interval(
        row["leftover"], row["leftover_low"], row["leftover_high"], decimals, signed=True
    )
    if leftover and abs(row["estimate"]) >= 0.05:
        leftover += f", {number(100 * row['leftover'] / row['estimate'], 0)}%"
    agreeing = "" if pd.isna(row["agreeing"]) or not row["seeds"] else f" ({row['agreeing']} agree)"
    return {
        "Claim": row["claim"],
        "Outcome": row["outcome"],
        "Estimate": estimate and f"{estimate} {row['unit']}",
        "Seeds": f"{row['seeds']}{agreeing}",
        "Same-rows outcome": row["same_rows_outcome"],
        "From dropping leftovers": leftover,
    }
