"""The score of any selection on suite v1 never changes.

`v1_scores.csv.gz` has every distinct selection that v1 was first published with, so it outlasts
the selectors' versions. These tests rescore a sample that has every kind of problem and every size.
`python -m benchmarks.suite rescore v1 tests/problems/frozen/v1_scores.csv.gz` rescores them all.
"""

from itertools import product
from pathlib import Path

import pandas as pd
import pytest

from featforge import problems

ROWS = pd.read_csv(
    Path(__file__).with_name("v1_scores.csv.gz"), dtype={"columns": str}, keep_default_na=False
)
ROWS["chosen"] = [list(map(int, cell.split())) for cell in ROWS["columns"]]
# The learner sees the columns that aren't null, and isn't asked if they hold every parent.
ROWS["seen"] = (ROWS["chosen"].map(len) * (1 - ROWS["false_share"])).round().astype(int)
LEARNED = ROWS[ROWS["sufficiency"].between(0, 1, inclusive="neither")]
MEASURES = ["score", "sufficiency", "false_share"]


def check(rows):
    assert len(rows)
    for track, own in rows.groupby("track"):
        by_name = {(p.name, p.twin): p for p in problems.suite("v1", track)}
        for row in own.itertuples():
            again = by_name[row.problem, row.twin].score(row.chosen)
            published = [getattr(row, name) for name in MEASURES]
            assert [getattr(again, name) for name in MEASURES] == pytest.approx(
                published, abs=1e-9
            ), row


@pytest.mark.parametrize("track", ["classification", "regression", "wide"])
def test_every_shape_and_variant_with_and_without_its_created_columns(track):
    tests = list(problems.suite("v1", track))
    kinds = product(("linear", "bent", "interaction"), ("gprfc", "gpmvrfc", "stealth"))
    for turn, kind in enumerate(kinds):
        twins = [p for p in tests if p.twin and (p.shape, p.variant) == kind]
        own = ROWS[ROWS["problem"] == twins[turn % len(twins)].name]
        bands = [own["twin"], pd.cut(own["seen"], [-1, 0, 2, 6, 999]), own["sufficiency"] == 1]
        check(own.groupby(bands, observed=True).head(1))


def test_every_size_that_the_learner_was_given():
    sample = LEARNED.groupby("seen").tail(1)
    assert {1, 16, 17, 20, 21} <= set(sample["seen"])
    check(sample)
