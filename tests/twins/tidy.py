"""Made-up results in the tidy format, for testing what reports on them."""

import json

import numpy as np
import pandas as pd

from featforge.problems.frozen import SUITES
from featforge.reporting.results import Results
from featforge.selection.catalogue import BUILT_IN

PAPER_SELECTORS = ("ranking", "sfs", "sbs", "sffs", "sfbs", "jmi", "l1svc", "tree")
BASELINES = ("all_columns", "true_sources")
SOURCES = {
    "iris": 4,
    "wine": 13,
    "wdbc": 9,
    "dermatology": 34,
    "vehicle": 18,
    "segmentation": 18,
    "libras": 90,
}


def layout(n_sources, variant):
    """Return a variant's columns as (name, kind, group, reads)."""
    size = 1 if variant in ("original", "gprfc") else int(max(2, min(n_sources / 4, 5)))
    created = {"original": 0, "trimmed": 0, "gprfc": 5}.get(variant, 10)
    columns = []
    for first in range(0, n_sources - size + 1, size):
        sources = [f"x{i}" for i in range(first, first + size)]
        columns += [(name, "source", sources[0], [name]) for name in sources]
        columns += [(f"{sources[0]}_rf{i}", "created", sources[0], sources) for i in range(created)]
    return columns


def make_run(
    datasets=("wine",),
    variants=("original", "gpmvrfc", "gprfc"),
    selectors=PAPER_SELECTORS + BASELINES,
    seeds=6,
    **settings,
):
    """Return run.json's content and the tidy frames, by name."""
    rng = np.random.default_rng(0)
    settings = {
        "leftover": "drop",
        "engine": "compiled",
        "objective": "paper",
        "fit_rows": "all",
        "population_size": 1024,
        "generations": {"gpmvrfc": 200, "gprfc": 100},
        "repeats": 30,
        "variants": list(variants),
        "selectors": list(selectors),
        "skipped": [],
        "reference": selectors[0],
        "classifier": "knn",
        "metric": "accuracy",
    } | settings
    run = {"format": 1, "run": "trial", "versions": {"featforge": "0.1.0"}, "datasets": {}}
    names = ("scores", "curves", "selections", "columns", "splits", "generation", "examples")
    rows = {name: [] for name in names}
    for dataset in datasets:
        run["datasets"][dataset] = {
            "title": dataset.capitalize() if dataset in SOURCES else dataset,
            "bundled": dataset in SOURCES,
            "seeds": list(range(seeds)),
            "settings": dict(settings),
        }
        for seed in range(seeds):
            rows["splits"] += [
                {"dataset": dataset, "seed": seed, "row": i, "part": "test" if i < 3 else "train"}
                for i in range(10)
            ]
            for variant in variants:
                key = {"dataset": dataset, "variant": variant, "seed": seed}
                columns = layout(SOURCES.get(dataset, 6), variant)
                _add_variant(rows, key, columns, rng)
                for selector in selectors:
                    _add_selector(rows, key | {"selector": selector}, columns, rng)
    return run, {name: pd.DataFrame(found) for name, found in rows.items() if found}


def make_results(*args, **kwargs):
    run, frames = make_run(*args, **kwargs)
    return Results(run, **frames)


def make_planted(skills, n=24, tables=("Wine", "Sonar"), roles=None, twins=True, noise=0.08):
    """Return planted rows in which each selector scores about its skill, and 0.1 more on a twin."""
    rng, rows = np.random.default_rng(0), []
    for i in range(n):
        problem = {
            "problem": f"p{i:03}",
            "table": tables[i % len(tables)],
            "task": "classification",
            "variant": ("gpmvrfc", "gprfc", "stealth")[i // len(tables) % 3],
            "shape": ("linear", "bent", "interaction")[i * 3 // n],
            "k": 4,
            "n_columns": 80,
        }
        for place, (name, skill) in enumerate(skills.items()):
            role = "baseline" if name in ("parents", "random", "all_columns") else "built-in"
            role = (roles or {}).get(name, role if name in BUILT_IN else "user")
            for twin in (False, True)[: 1 + twins]:
                score = np.clip(skill + 0.1 * twin + rng.normal(0, noise), 0, 1)
                outcome = {"status": "ok", "message": "", "own_size": name == "boruta"}
                outcome |= {"n_selected": 4.0, "score": score, "sufficiency": score}
                outcome |= {"false_share": 0.1, "seconds": 10 ** (place * 7 % 11 / 3 - 3)}
                rows.append({"selector": name, "role": role, "twin": twin} | problem | outcome)
    return pd.DataFrame(rows)


def fail_planted(rows, where, status="error", message="ValueError: no"):
    """Turn the planted rows that a query selects into failures."""
    chosen = rows.eval(where)
    rows.loc[chosen, ["n_selected", "sufficiency", "false_share", "seconds"]] = np.nan
    rows.loc[chosen, ["status", "message", "score"]] = status, message, 0.0


def store(folder, run, frames):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "run.json").write_text(json.dumps(run))
    for name, frame in frames.items():
        frame.to_csv(folder / f"{name}.csv", index=False)
    return Results.load(folder)


def fail(frames, where, status="error", message="ValueError: no"):
    """Turn the rows of scores that a query selects into failures."""
    scores = frames["scores"]
    chosen = scores.eval(where)
    scores.loc[chosen, "n_selected":"converged"] = np.nan
    scores.loc[chosen, ["status", "message"]] = status, message


def _add_variant(rows, key, columns, rng):
    for name, kind, group, reads in columns:
        formula = f"sin({' + '.join(reads)})" if kind == "created" else ""
        rows["columns"].append(
            key
            | {"column": name, "kind": kind, "group": group}
            | {"reads": json.dumps(reads), "formula": formula}
        )
    if key["variant"] == "original":
        return
    rows["generation"].append(
        key | {"n_columns": len(columns), "fitness": 0.1, "seconds": rng.uniform(1, 2)}
    )
    if key["seed"] == 0:
        x = rng.random(100)
        for i, (name, _, group, _) in enumerate(columns):
            values = np.sin(i * x) if i else x
            if group == "x0":
                rows["examples"] += [
                    key | {"column": name, "row": row, "value": v} for row, v in enumerate(values)
                ]


def _add_selector(rows, key, columns, rng):
    width = len(columns)
    share = np.mean([kind == "created" for _, kind, _, _ in columns])
    size = width if key["selector"] == "all_columns" else rng.integers(2, 3 + width // 3)
    chosen = [columns[i] for i in rng.choice(width, size, replace=False)]
    rows["selections"] += [key | {"repeat": 0, "column": c[0], "group": c[2]} for c in chosen]
    rows["scores"].append(
        key
        | {
            "status": "ok",
            "message": "",
            "n_columns": width,
            "n_selected": float(size),
            "accuracy": rng.uniform(0.85, 1),
            "accuracy_change": rng.normal(0, 0.02),
            "size_change": rng.normal(2, 1),
            "surplus": float(rng.binomial(size, share / 4)),
            "surplus_random": size * share / 4,
            "recovery": rng.uniform(0.5, 1),
            "recovery_random": 0.75,
            "created_share": np.mean([c[1] == "created" for c in chosen]),
            "created_share_random": share,
            "converged": 0.9 if key["selector"] == "l1svc" else np.nan,
            "repeats": 1,
            "seconds": rng.random(),
        }
    )
    if key["selector"] == "ranking":
        for classifier in ("knn", "naive_bayes", "tree"):
            n = np.arange(1, width + 1)
            curve = 0.94 - 0.4 * np.exp(-n / width**0.4) + rng.normal(0, 0.015, width)
            rows["curves"] += [
                key | {"classifier": classifier, "n": i, "accuracy": a}
                for i, a in zip(n, curve, strict=True)
            ]


def make_challenges(skills, challenges=("few_rows", "interactions"), n=None, **options):
    """Return a suite's planted rows, in which each level takes 0.1 from every score."""
    rows = make_planted(skills, n or 6 * 3 * len(challenges), **options)
    place = rows["problem"].str[1:].astype(int)
    rows["challenge"] = np.array(challenges)[place % len(challenges)]
    rows["level"] = 1 + place // len(challenges) % 3
    rows["score"] = (rows["score"] - 0.1 * rows["level"]).clip(lower=0)
    shares = {"parents_found": 0.5, "stand_in_share": 0.25, "decoy_share": 0.0}
    return rows.assign(suite="toy", track="classification", draw=0, **shares)


def make_track(skills, track):
    """Return all the rows of one of v2's planted tracks. Each level takes 0.1 from every score."""
    declared = SUITES["v2"].tracks[track]
    rows = make_challenges(skills, list(declared.challenges), declared.size, twins=False, noise=0)
    return rows.assign(suite="v2", track=track, version="1")
