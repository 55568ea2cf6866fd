"""The workflow outside the checkout: from a wheel, a git URL and the conda environment."""

import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SOURCES = ("Snakefile", "envs", "profiles", "rules", "workflow")


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install") / "an environment"
    venv.create(folder, with_pip=True)
    return folder


def workflow_files(folder):
    paths = [path for name in SOURCES for path in (folder / name, *(folder / name).rglob("*"))]
    files = [path for path in paths if path.is_file() and "__pycache__" not in path.parts]
    return {path.relative_to(folder): path.read_bytes() for path in files}


@pytest.mark.wheel
def test_a_wheel_and_a_git_url_run_the_checkouts_workflow(environment, new_project):
    build = new_project("build")
    build.call(sys.executable, "-m", "build", "--outdir", ".", ROOT)  # by way of the sdist
    build.call("git", "clone", "--quiet", ROOT, "clone")
    [wheel] = build.folder.glob("*.whl")
    pip = [environment / "bin/python", "-m", "pip", "--quiet"]
    featforge = environment / "bin/featforge"

    results = []
    for package, checkout in ((wheel, ROOT), (f"git+{ROOT.as_uri()}", build.folder / "clone")):
        user = new_project(f"user {len(results)}")
        user.call(*pip, "uninstall", "--yes", "featforge")
        user.call(*pip, "install", "--constraint", ROOT / "envs/requirements.txt", package)
        [installed] = environment.glob("lib/python*/site-packages/featforge")
        assert workflow_files(installed / "_workflow") == workflow_files(checkout)

        before = sorted(installed.rglob("*"))
        user.call(featforge, "init", ".")
        user.call(featforge, "run")
        assert sorted(installed.rglob("*")) == before
        assert {row["status"] for row in user.rows()} == {"ok"}
        assert {row["verdict"] for row in user.rows("tables/verdicts")} & {"undecided", "worse"}
        results.append(user.snapshot())
    assert results[0] == results[1]


@pytest.mark.conda
def test_the_starter_config_runs_in_the_conda_environment(new_project):
    conda = next(filter(shutil.which, ("micromamba", "mamba", "conda")))
    user = new_project("user")
    prefix = user.folder / "environment"
    create = [conda, "env", "create", "--yes", "--prefix", prefix]
    subprocess.run([*create, "--file", "envs/environment.yaml"], cwd=ROOT, check=True)

    run = [conda, "run", "--prefix", prefix]
    user.call(*run, "python", "-c", "import boruta, gplearn, scikit_posthocs")
    user.call(*run, "featforge", "init", ".")
    user.call(*run, "featforge", "run")
    assert {row["status"] for row in user.rows()} - {"skipped"} == {"ok"}
    assert (user.results / "report.html").exists()
