import subprocess
import sys
from pathlib import Path

import pytest

from featforge import InputError
from featforge.evaluation.runner.entries import Entry
from featforge.plugins import local_code
from featforge.plugins.loading import build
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
        ("a.py:B", "expected keys"),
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


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {
        "code/mine.py": "import numpy, helper\ndef f():\n    from tools.deep import g\n1 / 0\n",
        "code/helper.py": "import mine\nLIMIT = 3\n",
        "code/tools/__init__.py": "",
        "code/tools/deep.py": "from . import deeper\n",
        "code/tools/deeper.py": "",
        "code/unused.py": "",
        "plain.py": "",
    }
    for name, text in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
    return tmp_path.resolve()


def test_files_follow_imports_without_running_them(project):
    mine = entry("code/mine.py:Mine", params={"score": {"function": "plain.f"}})
    assert {path.name for path in mine.files()} == {
        *("mine.py", "helper.py", "__init__.py", "deep.py", "deeper.py", "plain.py")
    }
    assert entry("sklearn.feature_selection.RFE").files() == entry("gone.py:A").files() == []


@pytest.mark.parametrize(
    ("file", "addition", "changes"),
    [
        ("code/mine.py", "\n# a remark\n", False),
        ("code/unused.py", "x = 1\n", False),
        ("code/mine.py", "x = 1\n", True),
        ("code/tools/deeper.py", "x = 1\n", True),
        ("code/helper.py", "def broken(\n", True),
    ],
)
def test_the_fingerprint_follows_code(project, file, addition, changes):
    before = entry("code/mine.py:Mine").fingerprint()
    Path(file).write_text(Path(file).read_text() + addition)
    assert (entry("code/mine.py:Mine").fingerprint() != before) == changes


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
    monkeypatch.setattr(local_code.metadata, "version", lambda name: "0")
    prints += [entry("jmi").fingerprint(), entry(rfe).fingerprint()]
    assert len(set(prints)) == 7


def test_nested_objects_are_built_and_seeded():
    def made(seed, **params):
        forest = {"class": "sklearn.ensemble:RandomForestClassifier", "params": params}
        return build("sklearn.feature_selection.RFE", {"estimator": forest}, seed).estimator

    assert made(1).random_state == made(1).random_state != made(2).random_state
    assert made(1, random_state=5).random_state == 5
    assert made(1, ccp_alpha="1e-3").ccp_alpha == 0.001


def test_reading_a_config_imports_nothing_heavy():
    code = "import sys, featforge.evaluation.runner.entries; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
