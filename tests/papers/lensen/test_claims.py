import numpy as np
import pytest
from scipy import stats
from twins.tidy import make_results, make_run

from featforge.papers.lensen.claims import PARTICULAR, lensen_claims, outcome
from featforge.papers.report import all_claims, claim_lists, claims_table
from featforge.reporting.results import Results

VARIANTS = ("original", "gpmvrfc", "gprfc", "trimmed", "linear")
TREE = "On Wine, the decision tree is more accurate with GPMVRFC's columns than without them."
SEEN = "On Wine, GPMVRFC's columns are harder to see by correlation than {}."


def claims_of(results, topic="Wine"):
    return {claim.claim: claim for claim in lensen_claims(results) if claim.topic == topic}


@pytest.fixture(scope="module")
def four_datasets():
    selectors = ("ranking", "tree", "sffs", "sfbs", "l1svc", "jmi")
    return make_run(("wine", "dermatology", "vehicle", "segmentation"), VARIANTS, selectors, 6)


@pytest.mark.parametrize(("sign", "verdict"), [(1, "supported"), (-1, "contradicted")])
def test_a_world_as_the_paper_tells_it_and_its_opposite(four_datasets, sign, verdict):
    run, frames = four_datasets
    scores, curves, generation = (frames[n].copy() for n in ("scores", "curves", "generation"))

    def effect(frame, *conditions):
        """Return +1, -1 or 0 per row, from pairs of a query on GPMVRFC's rows and a direction."""
        ours = frame["variant"] == "gpmvrfc"
        return sign * sum(way * (ours & frame.eval(query)) for query, way in conditions)

    scores["accuracy"] = 0.8 + 0.05 * effect(
        scores,
        ("dataset == 'wine' and selector == 'tree'", +1),
        ("dataset == 'wine' and selector == 'l1svc'", -1),
        ("dataset == 'dermatology' and selector != 'tree'", +1),
        ("dataset == 'vehicle'", +1),
        ("dataset == 'segmentation' and selector != 'sffs'", -1),
        ("dataset == 'segmentation' and selector == 'sffs'", +1),
    )
    scores["n_selected"] = 20 + effect(
        scores,
        ("dataset in ['wine', 'vehicle'] and selector != 'l1svc'", +15),
        ("dataset in ['wine', 'vehicle'] and selector == 'l1svc'", -1),
        ("dataset == 'dermatology' and selector == 'sffs'", -1),
        ("dataset == 'dermatology' and selector == 'tree'", +15),
        ("dataset == 'segmentation' and selector in ['tree', 'sfbs', 'l1svc']", +15),
    )
    scores["n_selected"] += sign * scores.eval("variant == 'gprfc' and selector == 'jmi'")
    # JMI's size swings about its median, with GPMVRFC in the paper's world and else without.
    swings = scores.eval("dataset == 'segmentation' and selector == 'jmi'")
    swings &= scores["variant"] == ("gpmvrfc" if sign > 0 else "original")
    scores["n_selected"] += 10 * swings * (-1) ** scores["seed"]
    if sign < 0:  # where the paper sees no difference, there is one, in either direction
        scores["accuracy"] += 0.05 * effect(
            scores,
            ("dataset == 'wine' and selector == 'sffs'", +1),
            ("dataset == 'wine' and selector == 'sfbs'", -1),
            ("dataset == 'dermatology' and selector == 'tree'", +1),
        )
    curves["accuracy"] = 0.8 + 0.05 * effect(
        curves,
        ("dataset == 'wine' and n < 13", -1),
        ("dataset == 'wine' and n >= 13", +1),
        ("dataset == 'dermatology' and n <= 15", +1),
        ("dataset in ['vehicle', 'segmentation']", -1),
        ("dataset in ['vehicle', 'segmentation'] and n > 40", -1),
    )
    generation["seconds"] = 2 + effect(generation, ("seed >= 0", -1))
    audit = frames["columns"].query("kind == 'created'")
    seen = 0.7 + 0.2 * effect(audit, ("seed >= 0", -1))
    audit = audit.assign(
        visibility=seen, single_source_r2=seen, group_r2=1, sibling_correlation=0, recovery=1
    )

    results = Results(run, scores=scores, curves=curves, generation=generation, audit=audit)
    for claim in lensen_claims(results):
        absent = claim.topic in ("Iris", "WDBC", "Movement Libras")
        expected = "measured" if claim.kind == "cost" else verdict
        assert claim.outcome == ("undecided" if absent else expected), claim
        assert claim.seeds == (0 if absent else 6)

    papers, ours, costs = claim_lists(all_claims(results))
    claimed, added, timed = (each.blocks[1].blocks[0].items for each in (papers, ours, costs))
    assert [len(each.blocks) for each in (papers, ours, costs)] == [2, 2, 2], "one outcome each"
    assert not any("correlation" in claim or "timed" in claim for claim, _ in claimed)
    assert ["correlation" in claim for claim, _ in added] == [True] * 8
    assert papers.blocks[0].endswith("The run lacks the data for 3 more.")
    ratio = "0.50" if sign > 0 else "1.50"
    assert all(f"{ratio} times as long" in details for _, details in timed)


def wine_with(gpmvrfc, trimmed, **settings):
    """Return Wine's claims when the tree gains these points over the original, seed by seed."""
    run, frames = make_run(variants=VARIANTS, selectors=("tree",), seeds=len(gpmvrfc), **settings)
    scores = frames["scores"].assign(accuracy=lambda s: 0.5 + s["seed"] / 100)
    for variant, gain in (("gpmvrfc", gpmvrfc), ("trimmed", trimmed)):
        scores.loc[scores["variant"] == variant, "accuracy"] += np.divide(gain, 100)
    return Results(run, scores=scores)


def test_the_estimate_its_intervals_and_the_leftovers_part():
    gains = [1, 2, 3, 4, 5]
    results = wine_with(gains, trimmed=[1.5] * 5)
    claim = claims_of(results)[TREE]
    assert (claim.estimate, claim.leftover) == pytest.approx((3, 1.5))
    assert (claim.low, claim.high) == pytest.approx(stats.t.interval(0.95, 4, 3, np.sqrt(11 / 7)))
    plain = stats.ttest_1samp(gains, 0).confidence_interval()
    assert (claim.same_rows_low, claim.same_rows_high) == pytest.approx(tuple(plain))
    assert (claim.outcome, claim.same_rows_outcome, claim.agreeing) == ("undecided", "supported", 5)
    assert claim.evidence == (
        "With GPMVRFC, its accuracy differs from that on the original table by +3.0 points (95% "
        "interval \N{MINUS SIGN}0.5 to +6.5). It falls on the claim's side in 5 of 5 seeds. For "
        "this very table's rows alone, the claim is supported. Dropping the leftover columns gives "
        "+1.5 points by itself."
    )
    assert [TREE, "undecided", claim.details] in claims_table(all_claims(results)).shown[0].cells()


@pytest.mark.parametrize(
    ("effects", "expected"),
    [
        ([-1.1, -1, -0.9] * 2, "supported"),
        ([-3, 0, 3] * 2, "undecided"),
        ([1.5, 1.9, 2.3] * 2, "undecided"),
        ([2.9, 3, 3.1] * 2, "contradicted"),
        ([-2.9, -3, -3.1] * 2, "contradicted"),
    ],
)
def test_similar_means_surely_within_the_allowance_and_not_merely_unproven(effects, expected):
    similar = next(rule for rule in PARTICULAR["wine"] if rule.side == 0)
    assert outcome(similar, effects, test_ratio=3 / 7) == expected


def test_four_seeds_decide_nothing_however_clear():
    claim = claims_of(wine_with([9] * 4, [0] * 4))[TREE]
    assert (claim.outcome, claim.note) == ("undecided", "An outcome needs 5 seeds.")
    assert claim.estimate == pytest.approx(9)


def test_departures_from_the_paper_are_named():
    claim = claims_of(wine_with([9] * 5, [0] * 5, leftover="keep", population_size=64))[TREE]
    assert "leftover is keep" in claim.note
    assert "population 64" in claim.note
    assert np.isnan(claim.leftover)


@pytest.mark.parametrize(
    ("settings", "name", "reason"),
    [
        ({"selectors": ("sfs",)}, TREE, "no result for Decision tree"),
        ({"variants": ("original", "gprfc")}, TREE, "no gpmvrfc variant"),
        ({"metric": "balanced_accuracy"}, TREE, "not scored by KNN's accuracy"),
        ({"datasets": ("iris",)}, TREE, "doesn't have this dataset"),
        ({}, SEEN.format("GPRFC's"), "no audit"),
    ],
)
def test_a_claim_that_the_run_cannot_test_says_why(settings, name, reason):
    claim = claims_of(make_results(**{"selectors": ("tree",)} | settings))[name]
    assert claim.outcome == "undecided"
    assert reason in claim.note


def test_a_users_table_called_wine_is_not_the_papers():
    results = wine_with([9] * 5, [0] * 5)
    results.run["datasets"]["wine"]["bundled"] = False
    assert claims_of(results)[TREE].outcome == "undecided"


def test_a_selector_that_the_config_changed_is_named():
    results = wine_with([9] * 5, [0] * 5)
    assert "defaults for the tree" in claims_of(results)[TREE].choices
    results.run["datasets"]["wine"]["entries"] = {"tree": {"params": {"max_depth": 1}}}
    claim = claims_of(results)[TREE]
    assert "tree has its own settings" in claim.note
    assert not claim.choices


def test_fits_that_stopped_short_are_counted_on_the_compared_tables_alone():
    run, frames = make_run(variants=VARIANTS, selectors=("l1svc",))
    scores = frames["scores"]
    scores["converged"] = scores["variant"].map({"original": 1.0, "gpmvrfc": 0.5}).fillna(0)
    claims = claims_of(Results(run, scores=scores)).values()
    [claim] = [claim for claim in claims if "l1SVC is less" in claim.claim]
    assert "l1SVC didn't converge in 25% of these fits." in claim.note
    assert claim.choices == "It rests on what we chose: C = 1 for l1SVC."


def test_a_variant_that_was_audited_but_not_scored_counts():
    run, frames = make_run(variants=("original", "gpmvrfc", "linear"), selectors=("tree",))
    audit = frames["columns"].query("kind == 'created'")
    seen = np.where(audit["variant"] == "linear", 1, 0.75)
    audit = audit.assign(
        visibility=seen, single_source_r2=seen, group_r2=1, sibling_correlation=0, recovery=1
    )
    claims = claims_of(
        Results(run, scores=frames["scores"].query("variant != 'linear'"), audit=audit)
    )
    linear = claims[SEEN.format("linear copies")]
    assert (linear.outcome, linear.estimate) == ("supported", -0.25)
    assert "no audit of the gprfc variant" in claims[SEEN.format("GPRFC's")].note
