"""Configs: what is refused, what is filled in, and what is never inherited."""

import re
from pathlib import Path

import pytest
import yaml

from featforge import GPMVRFC, GPRFC, InputError
from featforge.experiment.combined import accuracies_name, combined_settings
from featforge.experiment.config import Experiment, resolve
from featforge.experiment.datasets import Dataset
from featforge.problems.tasks import TASKS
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
        ({"figures": {"formats": ["gif"]}}, "'gif' is not one of"),
        ({"combined": {"repeat": 1}}, "`combined.repeat`"),
        ({"combined": {"datasets": "heart"}}, "`combined.datasets`: expected a list of names"),
        ({"generations": {"gpmvfrc": 5}}, "`generations.gpmvfrc`"),
        ({"engine": "java"}, "`engine`: 'java' is not one of"),
        ({"seeds": 0}, "`seeds`"),
        ({"seeds": 2.0}, "`seeds`"),
        ({"run": "../up"}, "`run`"),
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
        ({"selectors": {"mine": "a.py:B"}}, "`selectors.mine`: expected keys such as `class`"),
        ({"selectors": ["sfs"], "reference": "jmi"}, "`reference`: 'jmi'"),
        ({"selectors": {"m": {"class": "a.B", "inputs": "a.txt"}}}, "`inputs` must be a list"),
        ({"gp": {"n_trees": 1}}, "n_trees must be"),
        ({"gp": {"max_rows": 5}}, "max_rows must be"),
        ({"gp": {"max_depth": 10**9}}, "max_depth must be"),
        ({"gp": {"jitter": ["1e-6", 0.1]}}, "a number such as"),
        ({"generations": {"gprfc": 2.5}}, "generations must be"),
        ({"datasets": {"iris": {"gp": {"initial_depth": 12, "max_depth": 8}}}}, "'iris': initial"),
        ({"objective": "stealth"}, "`objective`"),
        ({"metric": "rmse"}, "'iris': `metric: rmse` is not for classification"),
        ({"datasets": {"energy": {"metric": "accuracy"}}}, "is not for regression"),
        ({"datasets": ["energy"], "classifier": "naive_bayes"}, "is not for regression"),
        ({"datasets": ["energy"], "variants": ["adversarial"]}, "adversarial is not for"),
        ({"datasets": ["energy"], "audit": {"variants": ["adversarial"]}}, "adversarial is not"),
        ({"datasets": ["energy"], "selectors": {"c": {"class": "combined"}}}, "`skip: [c]`"),
        ({"selectors": ["jmi", "parents"]}, "parents is for planted problems alone"),
        ({"planted": {"suite": "v1", "problems": 5}}, "unknown key `planted.problems`"),
        ({"planted": {"variants": ["adversarial"]}}, "`planted.variants.0`"),
        ({"planted": {}, "datasets": []}, "no `datasets`"),
        ({"limits": {"hours": 0}}, "`limits.hours`"),
        ({"datasets": {"土" * 90: OWN}}, "270 bytes"),
        ({"selectors": {"土" * 90: {"class": "jmi"}}}, "270 bytes"),
        ({"run": "土" * 90}, "270 bytes"),
    ],
)
def test_a_wrong_config_is_refused_by_name(change, message):
    with pytest.raises(InputError, match=re.escape(message)):
        resolve(SMALL | change)


def test_the_papers_config_states_the_defaults():
    paper, defaults = read("config.yaml"), resolve(SMALL | {"combined": {}})
    assert list(paper["datasets"].values()) == [{"leftover": "drop", "split": "random"}] * 7
    assert paper | {"run": "x", "datasets": {"iris": {}}} == defaults
    assert yaml.safe_load((ROOT / "config.yaml").read_text()).keys() == defaults.keys()


def test_defaults_and_choices_are_the_librarys():
    dataset = Dataset("iris", resolve(SMALL))
    for variant, method in (("gpmvrfc", GPMVRFC), ("gprfc", GPRFC)):
        search = dataset.search(variant)
        search["jitter"] = tuple(search["jitter"])
        assert search.pop("fit_rows") == "all"
        assert search.items() <= method().get_params().items()
        assert method().get_params().keys() - search.keys() == {
            *("exclude", "leftover", "n_jobs", "random_state", "max_groups"),
            *(["progress", "verbose", "sample_rows"] & method().get_params().keys()),
        }
    assert [entry.name for entry in dataset.entries] == [n for n in BUILT_IN if BUILT_IN[n].default]
    for task in TASKS.values():
        for key, names in (("classifier", task.models), ("metric", task.metrics)):
            for name in names:
                resolve({"run": "x", "datasets": {"mine": OWN}, "task": task.name, key: name})


def test_a_dataset_overrides_one_methods_setting_and_keeps_the_rest():
    own = {"generations": {"gprfc": 7}, "gp": {"n_trees": {"gprfc": 2}}, "seeds": [9, 4]}
    config = resolve({"run": "x", "generations": 20, "datasets": {"iris": own}})
    dataset = Dataset("iris", config)
    budgets = [(s["generations"], s["n_trees"]) for s in map(dataset.search, ("gpmvrfc", "gprfc"))]
    assert budgets == [(20, 10), (7, 2)]
    assert dataset.seeds == [4, 9]


def test_a_resolved_config_resolves_to_itself():
    given = {"datasets": ["iris", "energy"], "planted": {"wide": True}, "gp": {"max_depth": 8}}
    config = resolve(SMALL | given)
    assert resolve(yaml.safe_load(yaml.safe_dump(config))) == config
    assert [Dataset(name, config).scoring()["metric"] for name in given["datasets"]] == [
        "accuracy",
        "r2",
    ]
    suite = resolve({"run": "x", "planted": {"suite": "v1"}})
    assert suite["planted"] == {"suite": "v1", "tracks": ["classification"]}


def test_an_entrys_class_or_function_wins_over_its_name():
    selectors = {"combined": {"class": "mine.Own"}, "parents": {"function": "mine.choose"}}
    dataset = Dataset("energy", resolve({"run": "x", "datasets": "energy", "selectors": selectors}))
    found = [(entry.target, entry.time_limit) for entry in dataset.entries]
    assert found == [("mine.Own", 3600), ("mine.choose", 3600)]


def test_new_settings_enter_a_key_only_when_they_are_set():
    def keys(**own):
        dataset = Dataset("wine", resolve({"run": "x", "datasets": {"wine": own}}))
        selection = dataset.keys(0, []).selection(dataset.entries[0], "original", {})
        return dataset.origin, dataset.search("linear"), selection

    source, search, selector = keys(task="classification", hide=[], max_features=None)
    assert list(source) == ["checksum", "target", "exclude", "leftover"]
    assert search == {"fit_rows": "all", "n_trees": 10, "group_size": None}
    assert keys(split="random")[:2] == (source, search)
    assert keys(task="regression")[0] != source != keys(hide=["hue"])[0]
    assert keys(gp={"max_groups": 2})[1] != search
    assert keys(max_features=5)[:2] == (source, search) and keys(max_features=5)[2] != selector


def own_table(folder, first, **own):
    rows = [f"{n + 1},{n * 7 % 11},{n * 5 % 13},{n // 10},{n * 37 % 101}" for n in range(30)]
    (folder / "table.csv").write_text("\n".join([f"{first},a,b,y,depth", *rows]))
    block = OWN | {"path": str(folder / "table.csv")} | own
    return Dataset("mine", resolve({"run": "x", "datasets": {"mine": block}}))


def test_selectors_see_neither_row_labels_nor_hidden_columns(tmp_path):
    labelled = own_table(tmp_path, "")
    assert list(labelled.source.X) == ["a", "b", "depth"]
    assert "row labels" in labelled.notes[0] and labelled.origin["reading"]
    with pytest.raises(InputError, match=r"table\.csv.*Numbers the rows: 'id'"):
        _ = own_table(tmp_path, "id", exclude=["id"]).shape
    assert own_table(tmp_path, "id", as_features=["id"]).shape == (30, 4)
    hidden = own_table(tmp_path, "id", hide=["ID"], exclude=["id", "a"])
    assert hidden.source.X.equals(labelled.source.X)
    assert (hidden.shape, hidden.source.exclude) == ((30, 3), ["a"])
    assert "Hidden from the selectors: 'id'." in hidden.notes
    assert "reading" not in hidden.origin


def test_a_target_of_amounts_is_a_regression_unless_a_task_is_stated(tmp_path):
    amounts = {"target": "depth", "hide": ["id"]}
    scoring = own_table(tmp_path, "id", **amounts).scoring()
    assert (scoring["task"], scoring["metric"]) == ("regression", "r2")
    with pytest.raises(InputError, match="`metric: accuracy` is not for regression"):
        own_table(tmp_path, "id", metric="accuracy", **amounts).scoring()


def test_categories_and_no_data_codes_reach_the_table_and_its_keys(tmp_path):
    plain = own_table(tmp_path, "id", hide=["id"])
    declared = own_table(tmp_path, "id", hide=["id"], categories=["a"], missing=[12])
    assert declared.source.X["a"].dtype == "category" != plain.source.X["a"].dtype
    assert declared.source.X["b"].isna().sum() == (plain.source.X["b"] == 12).sum() > 0
    assert declared.recipe_name("linear", 0) != plain.recipe_name("linear", 0)
    assert declared.describe()["missing"] == [12]


def test_the_reference_runs_stores_and_packs_hold_all_that_its_config_needs(monkeypatch):
    monkeypatch.chdir(ROOT)
    experiment = Experiment(read("workflow/presets/reference.yaml"))
    stored = experiment.stored(["wine", "heart"])
    wine = experiment.datasets["wine"]
    keys = wine.keys(0, wine.variants)
    recipes = {variant: stored[name]()["recipe"] for variant, name in keys.recipes.items()}
    wanted = {keys.scores(entry, recipes) for entry in wine.entries}
    wanted |= {keys.description(recipes, examples=True)}
    wanted |= {accuracies_name(combined_settings(experiment.config["combined"], "heart"))}
    assert wanted <= stored.keys()


def test_files_are_found_beside_the_config(unrun, monkeypatch):
    monkeypatch.chdir(unrun.folder.parent)
    dataset = Dataset(unrun.table, resolve(unrun.config, [unrun.folder / "config.yaml"]))
    assert dataset.shape == (89, 5)
    assert dataset.entries[1].target == "new project/mine.py:First"

    Path("mine.py").touch()
    with pytest.raises(InputError, match=r"mine\.py could be"):
        resolve(unrun.config, [unrun.folder / "config.yaml"])
