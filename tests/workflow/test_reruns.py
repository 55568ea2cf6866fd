"""What each kind of change runs again, and what it leaves alone."""

import json
import os
import re
import shutil
import sys
import time

import pytest
from PIL import Image

pytestmark = pytest.mark.slow

OWN = "my_data____touch_oops___x_"
MINE = "own-mine____touch_oops_"


REPORT = {"write_report all"}
MERGED = REPORT | {"merge_stores all"}


def summaries(*datasets):
    steps = {f"{rule} {name}" for rule in ("store_scores", "draw_figures") for name in datasets}
    return steps | MERGED


def seed_jobs(dataset, seeds, variants):
    jobs = {f"evaluate_selectors {dataset}/seed-{seed}/built-in" for seed in seeds}
    return jobs | {f"augment_table {dataset}/{v}/seed-{seed}" for v in variants for seed in seeds}


OWN_JOBS = seed_jobs(OWN, [0], ["gpmvrfc"]) | {f"evaluate_selectors {OWN}/seed-0/{MINE}"}


def test_editing_comments_runs_nothing(project):
    project.replace("mine.py", "import os", "# A comment.\nimport os")
    project.replace("helper.py", "def note", "# Another.\ndef note")
    project.replace("config.yaml", "seeds: 2", "seeds: 2  # and a third")
    (project.folder / "my table.csv").touch()
    # The workflow's own files too, in a copy.
    for name in ("rules", "workflow", "profiles", "envs"):
        shutil.copytree(project.root / name, project.folder / name)
    shutil.copy(project.root / "Snakefile", project.folder)
    project.replace("workflow/scripts/augment_table.py", "import time", "import time  # why")
    assert "Nothing to be done" in project.call(sys.executable, "-m", "snakemake", "--cores=1")


def scramble_times(project):
    """Date every file in the future, and most outputs before their inputs."""
    for place, path in enumerate(sorted(project.folder.rglob("*"))):
        os.utime(path, (time.time() + 1000 + place * (-1) ** place,) * 2)


def test_scrambled_times_evolve_and_select_nothing_and_hide_no_change(project):
    before, scores = project.snapshot("augmented/**/*"), project.rows(dataset="iris")
    project.change(
        project.table, selectors=[{"three": {"class": "mine.py:First", "params": {"k": 3}}}]
    )
    project.lose_snakemakes_records()
    scramble_times(project)
    project.run("--until", "store_scores")

    assert project.costly_work() == [
        f"selected {OWN}/seed-0/three/{v}" for v in ("original", "gpmvrfc")
    ]
    assert [row["n_selected"] for row in project.rows(dataset=project.table)] == ["3", "3"]
    assert (project.snapshot("augmented/**/*"), project.rows(dataset="iris")) == (before, scores)

    project.change("iris", gp={"n_trees": 3})
    for table in project.results.glob("augmented/iris/*/*"):
        os.utime(table, (time.time() + 1000,) * 2)
    assert project.would_run() > seed_jobs("iris", [0, 1], ["gpmvrfc", "noise"])


def test_a_copy_without_snakemakes_folder_is_never_stale_and_repeats_nothing(project):
    costs = {(row["rule"], row["job"]): float(row["cpu_seconds"]) for row in project.rows("jobs")}
    project.lose_snakemakes_records()
    project.change("iris", gp={"n_trees": 3}, variants=["noise"], seeds=1)
    table = project.results / "augmented/iris/noise/seed-0.csv"
    assert project.would_run(table.relative_to(project.folder)) == {
        "augment_table iris/noise/seed-0"
    }
    project.replace("mine.py", "< self.k", "<= self.k")
    project.run("--until", "store_scores")

    assert {row["n_selected"] for row in project.rows(selector="all_columns")} == {"4", "10"}
    assert [row["n_selected"] for row in project.rows(selector=project.selector)] == ["3", "3"]
    assert {work for work in project.costly_work() if "noise" not in work} == {
        f"selected {OWN}/seed-0/{MINE[4:]}/{variant}" for variant in ("original", "gpmvrfc")
    }
    # This job read the cache, and still shows what its evolution cost.
    [job] = project.rows("jobs", job=f"{OWN}/gpmvrfc/seed-0")
    [evolution] = project.rows("generation", dataset=project.table)
    assert float(job["cpu_seconds"]) > float(evolution["seconds"])
    [job] = project.rows("jobs", job=f"{OWN}/seed-0/built-in")
    assert float(job["cpu_seconds"]) > 0.8 * costs[job["rule"], job["job"]]


def test_a_declared_input_counts_and_one_run_leaves_nothing_to_do(unrun):
    unrun.write("sized.py", "import os\nsized = lambda X, y: range(os.path.getsize('size'))\n")
    selectors = {"sized": {"function": "sized.py:sized", "inputs": ["size"]}}
    small = {"run": "v", "datasets": ["iris"], "seeds": 1, "variants": []}
    unrun.configure(small | {"selectors": selectors})
    assert "there is no file size" in unrun.run(ok=False)
    for text, selections in (("a", 1), ("ab", 1), ("a", 0)):
        unrun.write("size", text)
        unrun.run("--until", "store_scores")
        assert [row["n_selected"] for row in unrun.rows()] == [str(len(text))]
        assert len(unrun.costly_work()) == selections
        assert unrun.would_run("--until", "store_scores") == set()


def test_a_dry_run_with_other_settings_leaves_nothing_to_do(project):
    assert project.would_run("--config", "generations=4")
    assert project.would_run() == set()


def test_one_more_seed_and_dataset_run_only_their_jobs_and_the_summaries(project):
    project.change(seeds=3, datasets=project.config["datasets"] | {"wine": {"seeds": 1}})
    new = seed_jobs("iris", [2], ["gpmvrfc", "noise"]) | seed_jobs("wine", [0], ["gpmvrfc"])
    assert project.would_run() == new | summaries("iris", "wine")


def test_a_gp_setting_runs_what_depends_on_it(project):
    project.change("iris", generations={"gpmvrfc": 4})
    evolved = seed_jobs("iris", [0, 1], ["gpmvrfc"])
    assert project.would_run() == evolved | summaries("iris")


def test_another_methods_setting_evolves_and_selects_nothing(project):
    project.change(generations={"gpmvrfc": 3, "gprfc": 50})
    assert project.would_run() == summaries("iris", OWN)


def test_an_input_files_content_runs_what_depends_on_it(project):
    table = project.folder / "my table.csv"
    before = table.stat()
    project.replace(table.name, "14,23", "14,24")
    os.utime(table, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert project.would_run() == OWN_JOBS | summaries(OWN)


@pytest.mark.parametrize(
    ("edit", "variants"),
    [
        (
            "from featforge.augment.catalogue import VARIANTS as v; "
            "v['noise'] = v['noise']._replace(version=v['noise'].version + 1)",
            ["noise"],
        ),
        (
            "from featforge.selection.catalogue import BUILT_IN as b; "
            "b['sfs'] = b['sfs']._replace(version=b['sfs'].version + 1)",
            [],
        ),
    ],
)
def test_an_algorithms_version_runs_what_depends_on_it(project, edit, variants):
    code = f"{edit}; from snakemake.cli import main; main()"
    output = project.call(sys.executable, "-c", code, *project.snakemake[3:], "--dry-run")
    assert project.jobs(output) == seed_jobs("iris", [0, 1], variants) | summaries("iris")


def test_editing_a_module_that_a_selector_imports_runs_only_that_selector(project):
    project.replace("helper.py", '"a"', '"a+"')
    assert project.would_run() == {f"evaluate_selectors {OWN}/seed-0/{MINE}"} | summaries(OWN)


def test_a_data_file_counts_and_a_dropped_datasets_old_code_is_never_pooled(unrun):
    unrun.write("sized.py", "def sized(X, y):\n    return range(int(open('size.txt').read()))\n")
    unrun.write("size.txt", "1")
    selectors = {"sized": {"function": "sized.py:sized"}}
    config = {"run": "v", "seeds": 1, "variants": [], "selectors": selectors}
    unrun.configure(config | {"datasets": ["iris", "wine"]})
    unrun.run("--until", "store_scores")
    unrun.write("size.txt", "2")
    unrun.configure(config | {"datasets": ["wine"]})
    unrun.run("--until", "merge_stores")

    sizes = {(row["dataset"], row["selector"]): row["n_selected"] for row in unrun.rows()}
    assert sizes == {("iris", "sized (2)"): "1", ("wine", "sized"): "2"}
    [note] = json.loads((unrun.results / "run.json").read_text())["notes"]
    assert "iris has an earlier version of sized" in note


def test_adding_selectors_runs_only_them_and_the_other_datasets_rows_stay(project):
    before, tables = project.rows(), project.times("augmented/**/*.*")
    selections = project.times("work/**/*.json")
    added = ["jmi", {"three": {"class": "mine.py:First", "params": {"k": 3}}}]
    listed = project.config["datasets"][project.table]["selectors"]
    project.change(project.table, selectors=listed + added)
    # A config that has lost a dataset must not lose its scores.
    project.change(datasets={project.table: project.config["datasets"][project.table]})
    project.run("--until", "store_scores")

    assert project.calls() == ["k=3 threads=1,1"] * 2
    assert project.times("augmented/**/*.*") == tables
    assert selections.items() <= project.times("work/**/*.json").items()
    # Equal times show that the built-in selectors that share jmi's job did not run.
    assert [row for row in project.rows() if row["selector"] not in ("jmi", "three")] == before
    assert [row["n_selected"] for row in project.rows(selector="three")] == ["3", "3"]
    assert [row["status"] for row in project.rows(selector="jmi")] == ["ok", "ok"]


def test_another_classifier_and_metric_score_again_without_selecting(project):
    before, selections = project.rows(dataset=project.table), project.rows("selections")
    dummy = {"class": "sklearn.dummy.DummyClassifier"}
    project.change(project.table, classifier=dummy, metric="balanced_accuracy")
    project.run("--until", "store_scores")

    after = project.rows(dataset=project.table)
    assert project.calls() == []
    assert [row["seconds"] for row in after] == [row["seconds"] for row in before]
    assert [float(row["accuracy"]) for row in after] == pytest.approx([1 / 3] * 4)
    mine = {"selector": project.selector}
    assert project.rows("selections", **mine) == [
        r for r in selections if mine.items() <= r.items()
    ]


def test_forcing_one_dataset_redoes_it_alone_and_gives_the_same_bytes(project):
    before, iris = project.snapshot(), project.rows(dataset="iris")
    recipes = project.times("augmented/my*/*/*.json")
    output = project.run(project.table, "--forceall")

    assert project.jobs(output) == OWN_JOBS | summaries(OWN) - MERGED
    assert len(project.calls()) == 2
    assert [work.split()[0] for work in project.costly_work()] == ["evolved"] + ["selected"] * 4
    assert project.times("augmented/my*/*/*.json") != recipes
    assert project.rows(dataset="iris") == iris
    assert project.snapshot() == before
    assert project.would_run() == MERGED


def test_going_back_to_a_setting_does_not_keep_the_other_settings_table(project):
    before = project.snapshot("augmented/**/*")
    project.change("iris", gp={"n_trees": 3}, variants=["noise"], seeds=1)
    project.run("--until", "augment_table")
    assert project.snapshot("augmented/**/*") != before

    project.change(
        datasets=project.config["datasets"] | {"iris": {"variants": ["gpmvrfc", "noise"]}}
    )
    assert project.would_run() == seed_jobs("iris", [0], ["noise"]) | summaries("iris")
    project.costly_work()
    project.run("--until", "augment_table")
    assert (project.snapshot("augmented/**/*"), project.costly_work()) == (before, [])


def test_a_figures_style_runs_only_plots(project):
    project.change(figures={"width": 5, "font": "DejaVu Serif", "formats": ["svg"]})
    plots = {"draw_figures iris", f"draw_figures {OWN}"}
    assert project.would_run() == plots | REPORT


def test_the_stores_alone_redraw_everything_under_the_settings_that_made_them(project, finished):
    for path in (
        *project.results.iterdir(),
        *project.folder.glob("m*"),
        project.folder / "helper.py",
    ):
        if path.name not in ("store", "config.yaml"):  # The page links to that file.
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    project.change(population_size=1024, generations=200, seeds=40, repeats=30)
    output = project.run("figures", "report")

    assert project.jobs(output) == {"figures all", "report all"}
    assert not (project.results / "augmented").exists()
    # The same bytes mean the same labels, and the same panels for the user's selector.
    made = ("figures/**/*", "tables/**/*", "report.html", "scores.csv", "run.json")
    # Snakemake knows a figure with braces in its name by a copy without them.
    expected = {name: file for name, file in finished.snapshot(*made).items() if OWN not in name}
    assert project.snapshot(*made) == expected


def test_figures_follow_the_configs_style_and_all_notices(project):
    (project.results / f"store/{OWN}.zip").unlink()
    project.run("figures", "--config", "seeds=7", "figures={width: 9}")
    assert Image.open(project.results / "figures/iris.png").width == 9 * 40
    assert "draw_figures iris" in project.would_run()


def test_a_clone_of_the_stores_and_packs_runs_only_an_added_selector(project, finished):
    for path in project.results.iterdir():
        if path.name not in ("store", "recipes"):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    three = {"three": {"class": "mine.py:First", "params": {"k": 3}}}
    project.change(selectors=[*project.config["selectors"], three])
    plan = project.featforge("plan")
    assert re.search(r"augment_table +5 +5 ", plan) and re.search(
        r"evaluate_selectors +6 +4 ", plan
    )
    project.run("--until", "store_scores")

    tables = [f"seed-{seed}/three/{v}" for seed in "01" for v in ("original", "gpmvrfc", "noise")]
    assert project.costly_work() == [f"selected iris/{table}" for table in tables]
    assert len(project.calls()) == 6
    for name in ("scores", "selections", "curves", "columns", "examples", "generation"):
        kept = [row for row in project.rows(name) if row.get("selector") != "three"]
        assert kept == finished.rows(name)
    made = ("augmented/**/*", "recipes/*")
    assert project.snapshot(*made) == finished.snapshot(*made)


def test_renaming_a_dataset_and_the_run_keeps_every_row_and_selects_nothing(project):
    before, config = project.rows(dataset=project.table), project.config
    project.results.rename(project.results.with_name("renamed"))
    config |= {"run": "renamed", "datasets": {OWN: config["datasets"][project.table]}}
    project.configure(config)
    assert project.would_run() >= MERGED
    project.run("--until", "store_scores")

    assert project.rows(dataset=OWN) == [row | {"dataset": OWN} for row in before]
    assert project.rows("columns", dataset=OWN) and not project.rows(dataset=project.table)
    assert json.loads((project.results / "run.json").read_text())["run"] == "renamed"
    assert project.costly_work() == []


def test_an_audit_is_added_without_selecting_again(project):
    scores = project.rows()
    project.change("iris", audit={"seeds": 1, "variants": ["noise", "linear"]})
    output = project.run("--until", "store_scores")

    added = {"augment_table iris/linear/seed-0", "audit_columns iris/seed-0", "store_scores iris"}
    assert project.jobs(output) == added
    assert project.rows() == scores
    for variant, low, high in (("linear", 0.999, 1.001), ("noise", 0, 0.4)):
        rows = project.rows("audit", dataset="iris", variant=variant, seed="0")
        assert len(rows) == 20 and all(low < float(row["visibility"]) < high for row in rows)
