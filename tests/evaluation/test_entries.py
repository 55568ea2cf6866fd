import subprocess
import sys

import pytest
from twins.planted import small

from featforge import InputError, benchmark
from featforge.evaluation.entries import Entry
from featforge.plugins.loading import build
from featforge.rivals import Rival
from featforge.selection.catalogue import BUILT_IN


def entry(target, **block):
    return Entry.from_config("mine", {"class": target, **block})


def test_only_stochastic_built_ins_take_the_runs_repeats():
    repeats = {name: Entry.from_config(name, repeats=7).repeats for name in BUILT_IN}
    assert {name for name in repeats if repeats[name] != 1} == {"l1svc", "tree"}
    assert (repeats["tree"], entry("a.B").repeats, entry("tree", repeats=2).repeats) == (7, 1, 2)


@pytest.mark.parametrize(
    ("block", "cause"),
    [
        (None, "'mine' is not built in"),
        ({"class": "a.B", "parameters": {}}, "unknown key 'parameters'"),
        ({"class": "a.B", "params": [1]}, "`params`"),
        ({"class": "a.B", "k": 0}, "`k`"),
        ({"class": "a.B", "repeats": True}, "`repeats`"),
        ({"class": "a.B", "time_limit": "1h"}, "`time_limit`"),
        ({"class": "boruta", "k": 3}, "boruta chooses its own"),
    ],
)
def test_bad_blocks(block, cause):
    with pytest.raises(InputError, match=cause):
        Entry.from_config("mine", block)


def test_the_fingerprint_follows_settings_and_versions(monkeypatch):
    rfe = "sklearn.feature_selection.RFE"
    same = [
        entry("jmi", params={"a": 1, 2: 2}),
        Entry.from_config("jmi", {"params": {2: 2, "a": 1}, "time_limit": 5}),
    ]
    assert same[0].fingerprint() == same[1].fingerprint()
    others = [same[0], entry("jmi"), entry("jmi", k=2), entry("jmi", repeats=2), entry(rfe)]
    prints = [other.fingerprint() for other in others]
    monkeypatch.setitem(BUILT_IN, "jmi", BUILT_IN["jmi"]._replace(version=0))
    assert len({*prints, entry("jmi").fingerprint()}) == 6


def test_nested_objects_are_built_and_seeded():
    def made(seed, **params):
        forest = {"class": "sklearn.ensemble:RandomForestClassifier", "params": params}
        return build("sklearn.feature_selection.RFE", {"estimator": forest}, seed).estimator

    assert made(1).random_state == made(1).random_state != made(2).random_state
    assert made(1, random_state=5).random_state == 5
    assert made(1, ccp_alpha="1e-3").ccp_alpha == 0.001


def test_a_rival_goes_by_its_name_and_says_how_to_install_it(monkeypatch):
    rival = Entry.from_config("lassonet")
    assert (rival.role, rival.version, rival.is_as_shipped) == ("rival", "1", True)
    monkeypatch.setattr(Rival, "installed_version", lambda self: None)
    with pytest.raises(InputError, match=r"pip install .*lassonet=="):
        benchmark(["lassonet"], small(1))


def test_reading_a_config_imports_nothing_heavy():
    code = "import sys, featforge.evaluation.entries; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
