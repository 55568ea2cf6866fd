import pytest
from twins.combined import NAMES, as_claimed, store

from featforge import InputError
from featforge.papers.bratu_potolea import SEARCHES
from featforge.papers.bratu_potolea.claims import combined_claims
from featforge.papers.bratu_potolea.results import CombinedResults


def judged(folder):
    claims = combined_claims(CombinedResults.load(folder))

    def find(words, protocol="paper"):
        [claim] = [c for c in claims if words in c.claim and protocol in c.topic]
        return claim

    return find


def flattering(protocol, learner, subset, place):
    if protocol == "nested":
        return -1
    return (2 if place < 9 else -1) * (learner == "c45") + (subset == SEARCHES[place % 4])


def test_claims_that_hold_only_under_the_papers_protocol(tmp_path):
    store(tmp_path, flattering, as_claimed)
    find = judged(tmp_path)
    expected = {
        ("gives C4.5", "paper"): (3, "supported"),
        ("gives DST", "paper"): (3, "supported"),
        ("C4.5 on every", "nested"): (0, "supported"),
        ("10 of 11", "nested"): (0, "contradicted"),
        ("about as accurate", "paper"): (-1, "supported"),
        ("fewest", "paper"): (2, "supported"),
        ("the most", "paper"): (3, "supported"),
        ("help DST", "paper"): (16 / 11, "supported"),
        ("9 of 11", "paper"): (9, "supported"),
        ("9 of 11", "nested"): (0, "contradicted"),
        ("on average", "nested"): (-1, "contradicted"),
        ("gains less", "nested"): (27 / 11, "supported"),
    }
    for key, (estimate, outcome) in expected.items():
        row = find(*key)
        assert (row.estimate, row.outcome) == (pytest.approx(estimate, abs=0.02), outcome)
        assert "11 datasets" in row.evidence
        assert row.kind == ("ours" if key[0] == "gains less" else "paper")
    assert find("stable", "nested").outcome == "supported"
    assert (find("help PANE").outcome, find("help PANE").tested) == ("undecided", False)
    assert "rebuilt DST" in find("help DST").choices


def test_the_opposite_results_contradict_the_claims(tmp_path):
    def gain(protocol, learner, subset, place):
        return (subset == "bfs") + (learner == "dst") + (subset == "combination") * (7.5 - place)

    def kept(subset, fold):
        return [fold % 8] if subset == "combination" else range({"gsf": 5, "gsb": 2}.get(subset, 3))

    store(tmp_path, gain, kept)
    find = judged(tmp_path)
    for words in ("gives C4.5", "C4.5 on every", "fewest", "the most", "help DST", "9 of 11"):
        assert find(words).outcome == "contradicted", words
    assert find("stable", "nested").outcome == "contradicted"
    assert find("on average", "nested").outcome == "supported"


def test_claims_that_compare_the_searches_with_each_other_and_the_combination(tmp_path):
    gains = {"bfs": 5, "gsb": 3, "gsf": 1, "bfs_bid": 1, "combination": 2}
    store(tmp_path, lambda protocol, learner, subset, place: gains[subset], as_claimed)
    find = judged(tmp_path)
    for words, estimate, outcome in (
        ("serve the other learners", 3, "supported"),
        ("10 of 11", 11, "supported"),
        ("about as accurate", -3, "contradicted"),
    ):
        assert find(words).estimate == pytest.approx(estimate, abs=0.02)
        assert find(words).outcome == outcome


def test_noise_and_few_datasets_decide_nothing(tmp_path):
    store(tmp_path / "even", lambda *cell: (-1) ** cell[-1], as_claimed)
    assert judged(tmp_path / "even")("on average").outcome == "undecided"
    store(tmp_path / "few", flattering, as_claimed, names=NAMES[:4], nested=False)
    find = judged(tmp_path / "few")
    for key in (["on average"], ["fewest"], ["9 of 11"], ["stable", "nested"]):
        assert find(*key).outcome == "undecided"
        assert "needs" in find(*key).note


def test_without_results_every_claim_is_undecided(tmp_path):
    claims = combined_claims(CombinedResults.load(tmp_path))
    assert {(c.outcome, c.tested, c.evidence) for c in claims} == {("undecided", False, "")}


def test_a_later_format_is_refused(tmp_path):
    store(tmp_path, flattering, as_claimed, names=["labor"])
    (tmp_path / "combined/labor/settings.json").write_text('{"format": 2}')
    with pytest.raises(InputError, match="format"):
        CombinedResults.load(tmp_path)
