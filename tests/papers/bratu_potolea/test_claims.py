import pytest
from twins.combined import NAMES, as_claimed, store

from featforge import InputError
from featforge.papers.bratu_potolea.claims import combined_claims
from featforge.papers.bratu_potolea.names import SEARCHES
from featforge.papers.bratu_potolea.results import CombinedResults


def judged(folder):
    claims = combined_claims(CombinedResults.load(folder))

    def find(words, protocol="paper"):
        rows = claims[claims["claim"].str.contains(words) & (claims["protocol"] == protocol)]
        [row] = rows.itertuples()
        return row

    return find


def flattering(protocol, learner, subset, place):
    if protocol == "nested":
        return -1
    return (2 if place < 9 else -1) * (learner == "c45") + (subset == SEARCHES[place % 4])


def test_claims_that_hold_only_under_the_papers_protocol(tmp_path):
    store(tmp_path, flattering, as_claimed)
    find = judged(tmp_path)
    expected = {
        ("No search wins", "paper"): (3, "supported"),
        ("fewest", "paper"): (2, "supported"),
        ("the most", "paper"): (3, "supported"),
        ("than DST", "paper"): (16 / 11, "supported"),
        ("9 of 11", "paper"): (9, "supported"),
        ("9 of 11", "nested"): (0, "contradicted"),
        ("on average", "nested"): (-1, "contradicted"),
        ("overstates", "nested"): (27 / 11, "supported"),
    }
    for key, (estimate, verdict) in expected.items():
        row = find(*key)
        assert (row.estimate, row.verdict, row.n) == (
            pytest.approx(estimate, abs=0.02),
            verdict,
            11,
        )
    assert find("stable", "nested").verdict == "supported"
    assert (find("than PANE").verdict, find("than PANE").n) == ("undecided", 0)


def test_the_opposite_results_contradict_the_claims(tmp_path):
    def gain(protocol, learner, subset, place):
        return (subset == "bfs") + (learner == "dst") + (subset == "combination") * (7.5 - place)

    def kept(subset, fold):
        return [fold % 8] if subset == "combination" else range({"gsf": 5, "gsb": 2}.get(subset, 3))

    store(tmp_path, gain, kept)
    find = judged(tmp_path)
    for words in ("No search wins", "fewest", "the most", "than DST", "9 of 11"):
        assert find(words).verdict == "contradicted", words
    assert find("stable", "nested").verdict == "contradicted"
    assert find("on average", "nested").verdict == "supported"


def test_noise_and_few_datasets_decide_nothing(tmp_path):
    store(tmp_path / "even", lambda *cell: (-1) ** cell[-1], as_claimed)
    assert judged(tmp_path / "even")("on average").verdict == "undecided"
    store(tmp_path / "few", flattering, as_claimed, names=NAMES[:4], nested=False)
    find = judged(tmp_path / "few")
    for key in (["on average"], ["fewest"], ["9 of 11"], ["stable", "nested"]):
        assert find(*key).verdict == "undecided"
        assert "Needs" in find(*key).note


def test_without_results_every_claim_is_undecided(tmp_path):
    assert set(combined_claims(CombinedResults.load(tmp_path))["verdict"]) == {"undecided"}


def test_a_later_format_is_refused(tmp_path):
    store(tmp_path, flattering, as_claimed, names=["labor"])
    (tmp_path / "combined/labor/settings.json").write_text('{"format": 2}')
    with pytest.raises(InputError, match="format"):
        CombinedResults.load(tmp_path)
