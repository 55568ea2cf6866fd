"""The presets, `plan`, and what is asked of a scheduler."""

import re
import sys
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest
import yaml

from featforge.augment.catalogue import VARIANTS
from featforge.experiment.config import Experiment, resolve
from featforge.experiment.costs import SHORT_SECONDS, job_cost
from featforge.experiment.progress import describe_savings
from featforge.selection.catalogue import BUILT_IN

ROOT = Path(__file__).parents[2]
NO_LIMITS = {"hours": None, "memory_gb": None}


def read(name):
    return resolve(yaml.safe_load((ROOT / name).read_text()))


def counts(output):
    return {rule: int(n) for rule, n in re.findall(r"^(\w+) +(\d+)\b", output, re.MULTILINE)}


def seed_jobs(experiment, name):
    """Return the cost of each of a seed's evolutions, and then of its evaluation."""
    wildcards = {"dataset": name, "seed": "0"}
    variants = experiment.datasets[name].variants
    return [
        *(
            job_cost(experiment, "augment_table", wildcards | {"variant": each})
            for each in variants
        ),
        job_cost(experiment, "evaluate_selectors", wildcards | {"batch": "built-in"}),
    ]


@pytest.mark.parametrize(
    "preset", sorted((ROOT / "workflow/presets").glob("*.yaml")), ids=lambda path: path.stem
)
def test_each_preset_has_jobs_in_a_folder_of_its_own(preset):
    experiment = Experiment(read(preset))
    assert experiment.stores
    assert all(seed_jobs(experiment, name) for name in experiment.datasets)
    assert experiment.results.name == {"starter": "first", "suite": "suite_v2"}.get(
        preset.stem, preset.stem
    )


def test_the_quick_preset_covers_the_papers_experiment():
    quick, paper = read("workflow/presets/quick.yaml"), read("config.yaml")
    assert list(quick["datasets"]) == list(paper["datasets"])
    for dataset in Experiment(quick).datasets.values():
        assert dataset.variants == paper["variants"]
        assert {entry.name for entry in dataset.entries} >= set(paper["selectors"])


def test_the_reference_preset_is_the_whole_paper_with_a_control_and_a_wider_audit():
    reference, paper = (
        Experiment(read(n)) for n in ("workflow/presets/reference.yaml", "config.yaml")
    )
    assert reference.config["combined"] == paper.config["combined"]
    assert list(reference.datasets) == list(paper.datasets)
    for name, dataset in reference.datasets.items():
        expected = paper.datasets[name].describe()
        expected["settings"]["variants"].append("trimmed")
        expected["versions"]["trimmed"] = VARIANTS["trimmed"].version
        assert dataset.describe() == expected
        assert dataset.settings["audit"]["seeds"] == 5


def test_the_suite_preset_has_every_built_in_on_every_track():
    tracks = Experiment(read("workflow/presets/suite.yaml")).plantings
    running = {name: {entry.target for entry in track.entries} for name, track in tracks.items()}
    planted = {name for name, selector in BUILT_IN.items() if "planted" in selector.problems}
    assert running["suite.classification"] == running["suite.regression"] == planted - {"combined"}
    assert running["suite.real"] == planted - {"combined", "parents"}


def test_a_track_leaves_out_no_selector_of_the_users_for_its_name():
    selectors = {"sbs": {"function": "mine.choose"}, "sfbs": None}
    planted = {"suite": "v2", "tracks": ["varied"]}
    experiment = Experiment(resolve({"run": "x", "selectors": selectors, "planted": planted}))
    entries = experiment.plantings["suite.varied"].entries
    assert [entry.name for entry in entries if entry.role != "baseline"] == ["sbs"]


def test_a_suites_plan_suggests_only_what_would_shorten_it():
    experiment = Experiment(read("workflow/presets/suite.yaml"))
    parts = {"boruta": 7000, "random": 10}
    job = SimpleNamespace(rule="evaluate_planted", dataset="", parts_left=parts, seconds_left=7010)
    said = "".join(describe_savings(experiment, [job]))
    assert "boruta on planted problems is 100% of it" in said and "`tracks`" in said
    assert not any(word in said for word in ("random", "`problems`", "`seeds`"))


def test_the_starters_table_can_be_planted():
    experiment = Experiment(read("workflow/presets/starter.yaml"))
    assert [experiment.plantings[name].refusal for name in experiment.datasets] == [""]


def test_retries_ask_for_more_and_the_paper_takes_hundreds_of_submissions():
    experiment = Experiment(read("config.yaml"))
    jobs = [job for name in experiment.datasets for job in seed_jobs(experiment, name)]
    profile = yaml.safe_load((ROOT / "profiles/slurm/profile.yaml").read_text())
    sizes = profile["group-components"]
    size = min(sizes["short_augment_table"], sizes["short_evaluate_selectors"])
    assert 40 * sum(1 / size if job.seconds < SHORT_SECONDS else 1 for job in jobs) < 450
    for job in jobs:
        for ask in (job.request_mb, job.request_minutes):
            assert ask(1, NO_LIMITS) < ask(2, NO_LIMITS) < ask(3, NO_LIMITS)


def shaped(rows, columns, **settings):
    experiment = Experiment(resolve({"run": "x", "datasets": ["iris"], **settings}))
    experiment.datasets["iris"].shape = rows, columns
    return experiment


def test_a_long_table_asks_for_what_a_cluster_has_and_no_more_than_the_users_caps():
    *evolutions, evaluation = seed_jobs(shaped(100_000, 10), "iris")
    assert all(job.request_mb(1, NO_LIMITS) < 8000 for job in (*evolutions, evaluation))
    # Only a sample is evolved on.
    for long, short in zip(evolutions, seed_jobs(shaped(5000, 10), "iris")[:2], strict=True):
        assert long.seconds < 1.5 * short.seconds
    caps = {"hours": 0.5, "memory_gb": 1.5}
    assert (evaluation.request_minutes(3, caps), evaluation.request_mb(3, caps)) == (
        30,
        1500,
    )


@pytest.mark.parametrize(
    ("rows", "settings", "suggested"),
    [
        (5000, {}, True),
        (200, {}, False),
        (5000, {"gp": {"sample_rows": 256}}, False),
        (5000, {"engine": "gplearn"}, False),
        (5000, {"variants": ["stealth"]}, False),
    ],
)
def test_sampling_is_suggested_where_it_would_save_much(rows, settings, suggested):
    experiment = shaped(rows, 20, selectors=["jmi"], **settings)
    dataset = experiment.datasets["iris"]
    left = [
        SimpleNamespace(
            rule="augment_table",
            dataset="iris",
            variant=variant,
            parts_left=cost.parts,
            seconds_left=cost.seconds,
        )
        for variant, cost in zip(dataset.variants, seed_jobs(experiment, "iris"), strict=False)
    ]
    said = "".join(describe_savings(experiment, left))
    assert ("`gp: {sample_rows: 128}` would save" in said) == suggested


def test_the_estimates_are_within_three_times_what_the_reference_run_took():
    experiment = Experiment(read("workflow/presets/reference.yaml"))
    jobs = pd.read_csv(ROOT / "results/reference/jobs.csv")
    took = jobs.groupby(["rule", jobs["job"].str.split("/").str[0]])["cpu_seconds"].sum() / 40
    for name in experiment.datasets:
        # That run's times don't include starting Python.
        *evolutions, evaluation = (sum(job.parts.values()) for job in seed_jobs(experiment, name))
        assert 1 / 3 < sum(evolutions) / took["augment_table", name] < 3, name
        assert 1 / 3 < evaluation / took["evaluate_selectors", name] < 3, name


_REQUESTS = """
import sys
from featforge.commands.workflow import call_snakemake
from featforge.experiment.invocation import Invocation

assert call_snakemake(["--dry-run", "--quiet", "rules", "progress", "--profile", sys.argv[1]]) == 0
dag = Invocation.latest._workflow.dag
submitted = [job for job in dag.needrun_jobs() if "attempt" in job.rule.resources]
for each in {dag.get_job_group(job) or job for job in submitted}:
    for each.attempt in range(1, each.restart_times + 2):
        print("asks", len(each) if each.is_group() else 1, each.resources.runtime)
"""


@pytest.mark.parametrize(("hours", "largest"), [(0.5, 1), (4, 4)])
def test_no_submission_asks_for_more_time_than_the_cap(new_project, hours, largest):
    folder = new_project("capped")
    folder.configure({"run": "x", "datasets": ["iris"], "seeds": 12, "limits": {"hours": hours}})
    output = folder.call(sys.executable, "-c", _REQUESTS, ROOT / "profiles/slurm")
    asked = [tuple(map(int, found)) for found in re.findall(r"asks (\d+) (\d+)", output)]
    assert 30 * hours < max(minutes for _, minutes in asked) <= 60 * hours
    assert max(size for size, _ in asked) >= largest


_NOBODY = """
import pwd

def unknown(number):
    raise KeyError(number)

pwd.getpwuid = unknown
"""


@pytest.mark.parametrize("home", [None, "/dev/null"])
def test_a_user_without_a_name_or_a_home_can_run(unrun, monkeypatch, home):
    (unrun.folder / "site").mkdir()
    unrun.write("site/sitecustomize.py", _NOBODY)
    monkeypatch.setenv("PYTHONPATH", str(unrun.folder / "site"), prepend=":")
    for name in ("HOME", "XDG_CACHE_HOME", "LOGNAME", "USER", "LNAME", "USERNAME"):
        monkeypatch.delenv(name, raising=False)
    if home:
        monkeypatch.setenv("HOME", home)
    unrun.featforge("run", table := "results/tiny run/augmented/iris/noise/seed-1.csv")
    assert (unrun.folder / table).is_file()


@pytest.mark.slow
def test_the_papers_experiment_is_planned_as_snakemake_would_run_it(new_project):
    folder = new_project("paper")
    folder.write("config.yaml", (ROOT / "config.yaml").read_text())
    plan = folder.featforge("plan")
    listed, planned = counts(folder.run("-n", "--quiet", "rules")), counts(plan)
    assert (listed["augment_table"], listed["evaluate_selectors"]) == (7 * 40 * 2, 7 * 40)
    assert listed["combined_validate"] == 11
    assert planned | {"all": 1, "total": planned["total"] + 1} == listed
    heart = {
        "combined_select heart/paper",
        "combined_select heart/nested",
        "combined_validate heart",
    }
    assert folder.would_run("heart") == heart
    assert "To make it cheaper" in plan and "gp.max_groups" in plan
    assert not (folder.folder / "results").exists()


@pytest.mark.slow
def test_a_users_config_inherits_nothing_from_the_papers_beside_it(new_project):
    folder = new_project("checkout")
    folder.write("config.yaml", (ROOT / "config.yaml").read_text())
    folder.write("my.yaml", "{run: paper, datasets: [wine], seeds: 1, selectors: [jmi]}")
    direct = folder.jobs(folder.run("-n", "--configfile", "my.yaml"))
    assert folder.jobs(folder.featforge("run", "-n", "--configfile", "my.yaml")) == direct
    assert {job.split()[1].split("/")[0] for job in direct} == {"wine", "all"}

    folder.write("my.yaml", "{run: mine, selectors: [jmi]}")
    output = folder.run("--configfile", "my.yaml", ok=False)
    assert "no `datasets`" in output and "Traceback" not in output


@pytest.mark.parametrize(
    ("change", "message"),
    [({"target": "klass"}, "klass"), ({"path": "gone.csv"}, "there is no file gone.csv")],
)
def test_an_unusable_table_stops_the_run_before_any_job(unrun, change, message):
    unrun.change(unrun.table, **change)
    output = unrun.featforge("run", ok=False)
    assert message in output.splitlines()[-1] and "Traceback" not in output
    assert not (unrun.folder / "results").exists()


@pytest.mark.parametrize("name", ["figures", "all"])
def test_a_dataset_cannot_have_the_name_of_a_target(unrun, name):
    unrun.change(datasets={name: unrun.config["datasets"][unrun.table]})
    output = unrun.featforge("run", ok=False)
    assert f"can't be called {name!r}" in output and "Traceback" not in output
    assert not (unrun.folder / "results").exists()


def test_init_writes_a_small_config_and_run_needs_one(new_project):
    folder = new_project("empty")
    assert "featforge init" in folder.featforge("run", ok=False)
    folder.featforge("init", ".")
    assert "already exists" in folder.featforge("init", ".", ok=False)
    jobs = folder.jobs(folder.featforge("run", "-n"))
    assert 10 < len(jobs) < 35 and any(job.startswith("evaluate_planted") for job in jobs)


def test_building_the_jobs_imports_nothing_heavy(new_project):
    folder = new_project("paper")
    folder.write("config.yaml", (ROOT / "config.yaml").read_text())
    assert folder.call(sys.executable, "-c", _IMPORTS).strip() == "nothing heavy"


_IMPORTS = """
import sys
import snakemake.cli, snakemake_executor_plugin_slurm
del sys.modules["pandas"]  # Slurm's plugin imports it, so forget it to see whether we do too.
from featforge.commands.workflow import dry_run
assert dry_run([], ["config.yaml"], ["seeds=1"]).jobs(left=True)
print(*{"pandas", "sklearn", "numba"} & set(sys.modules) or ["nothing heavy"])
"""
