"""Configs: what is refused, what is filled in, and what is never inherited."""

import re
import sys
from pathlib import Path

import pytest
import yaml

from featforge import GPMVRFC, GPRFC, InputError
from featforge.evaluation.registry import CLASSIFIERS, METRICS
from featforge.experiment import requests
from featforge.experiment.config import resolve
from featforge.experiment.graph import Experiment
from featforge.experiment.jobs import with_needs
from featforge.selection.catalogue import BUILT_IN

ROOT = Path(__file__).parents[2]
SMALL = {"run": "x", "datasets": ["iris"]}
OWN = {"path": "table.csv", "target": "y"}


def read(name):
    return resolve(yaml.safe_load((ROOT / name).read_text()))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"sedes": 3}, "unknown key `sedes`. Did you mean `seeds`?"),
        ({"datasets": {"iris": {"Leftover": "drop"}}}, "`datasets.iris.Leftover`. Did you mean"),
        ({"figures": {"colour": 1}}, "`figures.colour`"),
        ({"combined": {"repeat": 1}}, "`combined.repeat`"),
        ({"generations": {"gpmvfrc": 5}}, "`generations.gpmvfrc`"),
        ({"engine": "java"}, "`engine`: 'java' is not one of"),
        ({"seeds": 0}, "`seeds`"),
        ({"seeds": 2.0}, "`seeds`"),
        ({"run": "../up"}, "`run`"),
        ({"datasets": ["figures"]}, "can't be called 'figures'"),
        ({"datasets": ["irs"]}, "needs a `path`"),
        ({"datasets": ["data/mine.csv"]}, "NAME: {path: FILE}"),
        ({"datasets": ["iris", "iris"]}, "twice"),
        ({"datasets": None}, "`datasets` is empty"),
        ({"datasets": []}, "no `datasets`"),
        ({"datasets": {"mine": {"path": "a.csv"}}}, "'target'"),
        ({"datasets": {"a b": OWN, "A_b": OWN}}, "share a file name"),
        ({"datasets": {"iris": None, "iris_supplement": OWN}}, "overwrite"),
        ({"datasets": {"iris": {"skip": ["sfss"]}}}, "`skip`: 'sfss'"),
        ({"selectors": ["sffz"]}, "'sffz' is not built in"),
        ({"selectors": {"mine": {"klass": "a.B"}}}, "unknown key 'klass'"),
        ({"selectors": ["sfs"], "reference": "jmi"}, "`reference`: 'jmi'"),
    ],
)
def test_a_wrong_config_is_refused_by_name(change, message):
    with pytest.raises(InputError, match=re.escape(message)):
        resolve(SMALL | change)


def test_the_papers_config_states_the_defaults():
    paper, defaults = read("config.yaml"), resolve(SMALL | {"combined": {}})
    assert list(paper["datasets"].values()) == [{"leftover": "drop"}] * 7
    assert paper | {"run": "x", "datasets": {"iris": {}}} == defaults
    assert yaml.safe_load((ROOT / "config.yaml").read_text()).keys() == defaults.keys()


def test_defaults_and_choices_are_the_librarys():
    dataset = Experiment(resolve(SMALL)).datasets["iris"]
    for variant, method in (("gpmvrfc", GPMVRFC), ("gprfc", GPRFC)):
        search = dataset.search(variant)
        search["jitter"] = tuple(search["jitter"])
        assert search.pop("fit_rows") == "all"
        assert search.items() <= method().get_params().items()
        assert method().get_params().keys() - search.keys() == {
            *("exclude", "leftover", "n_jobs", "random_state"),
            *(["progress", "verbose"] & method().get_params().keys()),
        }
    assert [entry.name for entry in dataset.entries] == [n for n in BUILT_IN if BUILT_IN[n].default]
    for classifier in CLASSIFIERS:
        resolve(SMALL | {"classifier": classifier})
    for metric in METRICS:
        resolve(SMALL | {"metric": metric})


def test_a_dataset_overrides_one_methods_setting_and_keeps_the_rest():
    own = {"generations": {"gprfc": 7}, "gp": {"n_trees": {"gprfc": 2}}, "seeds": [9, 4]}
    config = resolve({"run": "x", "generations": 20, "datasets": {"iris": own}})
    dataset = Experiment(config).datasets["iris"]
    budgets = [(s["generations"], s["n_trees"]) for s in map(dataset.search, ("gpmvrfc", "gprfc"))]
    assert budgets == [(20, 10), (7, 2)]
    assert dataset.seeds == [4, 9]


def test_files_are_found_beside_the_config(unrun, monkeypatch):
    monkeypatch.chdir(unrun.folder.parent)
    dataset = Experiment(resolve(unrun.config, [unrun.folder / "config.yaml"])).datasets[
        unrun.table
    ]
    assert dataset.shape == (89, 5)
    assert dataset.entries[1].target == "new project/mine.py:First"

    Path("mine.py").touch()
    with pytest.raises(InputError, match=r"mine\.py could be"):
        resolve(unrun.config, [unrun.folder / "config.yaml"])


@pytest.mark.parametrize(
    "preset", sorted((ROOT / "workflow/presets").glob("*.yaml")), ids=lambda path: path.stem
)
def test_each_preset_has_jobs_in_a_folder_of_its_own(preset):
    experiment = Experiment(read(preset))
    assert experiment.target("all")
    assert experiment.results.name == {"starter": "first"}.get(preset.stem, preset.stem)


def test_the_quick_preset_covers_the_papers_experiment():
    quick, paper = read("workflow/presets/quick.yaml"), read("config.yaml")
    assert list(quick["datasets"]) == list(paper["datasets"])
    for dataset in Experiment(quick).datasets.values():
        assert dataset.variants == paper["variants"]
        assert {entry.name for entry in dataset.entries} >= set(paper["selectors"])


def test_retries_ask_for_more_and_the_paper_takes_hundreds_of_submissions():
    jobs = with_needs(Experiment(read("config.yaml")).target("all"))
    profile = yaml.safe_load((ROOT / "profiles/slurm/profile.yaml").read_text())
    sizes = profile["group-components"]
    submitted = [job for job in jobs if f"short_{job.rule}" in sizes]
    count = sum(1 / sizes[f"short_{j.rule}"] if requests.is_short(j) else 1 for j in submitted)
    assert len(submitted) > 7 * 40 * 3 and count < 500
    for ask in (requests.memory_mb, requests.minutes):
        assert all(ask(job, 1) < ask(job, 2) < ask(job, 3) for job in submitted)


def counts(output):
    return {rule: int(n) for rule, n in re.findall(r"^(\w+) +(\d+)\b", output, re.MULTILINE)}


def test_the_papers_experiment_is_planned_as_snakemake_would_run_it(new_project):
    folder = new_project("paper")
    folder.write("config.yaml", (ROOT / "config.yaml").read_text())
    listed, planned = counts(folder.run("-n", "--quiet", "rules")), counts(folder.featforge("plan"))
    assert (listed["augment_table"], listed["evaluate_selectors"]) == (7 * 40 * 2, 7 * 40)
    assert listed["combined_validate"] == 11
    assert planned | {"all": 1, "total": planned["total"] + 1} == listed
    assert not (folder.folder / "results").exists()


def test_a_users_config_inherits_nothing_from_the_papers_beside_it(new_project):
    folder = new_project("checkout")
    folder.write("config.yaml", (ROOT / "config.yaml").read_text())
    folder.write("my.yaml", "{run: paper, datasets: [wine], seeds: 1, selectors: [jmi]}")
    direct = folder.jobs(folder.run("-n", "--configfile", "my.yaml"))
    assert folder.jobs(folder.featforge("run", "-n", "--configfile", "my.yaml")) == direct
    assert {job.split()[1].split("/")[0] for job in direct} == {"wine", "figure1", "all"}

    folder.write("my.yaml", "{run: mine, selectors: [jmi]}")
    output = folder.run("--configfile", "my.yaml", ok=False)
    assert "no `datasets`" in output and "Traceback" not in output


@pytest.mark.parametrize(
    ("change", "message"),
    [({"target": "klass"}, "klass"), ({"path": "gone.csv"}, "there is no file gone.csv")],
)
def test_an_unusable_table_stops_the_run_before_any_job(unrun, change, message):
    unrun.change(unrun.table, **change)
    output = unrun.run(ok=False)
    assert message in output.splitlines()[-1] and "Traceback" not in output
    assert not (unrun.folder / "results").exists()


def test_init_writes_a_small_config_and_run_needs_one(new_project):
    folder = new_project("empty")
    assert "featforge init" in folder.featforge("run", ok=False)
    folder.featforge("init", ".")
    assert "already exists" in folder.featforge("init", ".", ok=False)
    assert 10 < len(folder.jobs(folder.featforge("run", "-n"))) < 25


def test_building_the_jobs_imports_nothing_heavy(new_project):
    folder = new_project("paper")
    folder.write("config.yaml", (ROOT / "config.yaml").read_text())
    assert folder.call(sys.executable, "-c", _IMPORTS).strip() == "nothing heavy"


_IMPORTS = """
import sys, yaml
from featforge.experiment.config import resolve
from featforge.experiment.graph import Experiment
Experiment(resolve(yaml.safe_load(open("config.yaml")))).target("all")
print(*{"numpy", "pandas", "sklearn", "numba"} & set(sys.modules) or ["nothing heavy"])
"""
