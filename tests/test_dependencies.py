"""The pins and the conda environments stay in step with pyproject.toml."""

import tomllib
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def versions(lines):
    requirements = [Requirement(line) for line in lines if not line.startswith(("#", "-"))]
    return {canonicalize_name(r.name).removesuffix("-base"): r.specifier for r in requirements}


def conda_and_pip(name):
    *conda, pip = yaml.safe_load((ROOT / "envs" / name).read_text())["dependencies"]
    return versions(conda), versions(pip["pip"])


@pytest.mark.parametrize(
    ("declared", "files"),
    [
        (PROJECT["dependencies"], "requirements.txt"),
        (PROJECT["optional-dependencies"]["dev"], "requirements*.txt"),
    ],
)
def test_every_dependency_is_pinned_within_its_bounds(declared, files):
    paths = (ROOT / "envs").glob(files)
    pins = versions(line for path in paths for line in path.read_text().splitlines())
    for name, bounds in versions(declared).items():
        [pin] = pins[name]
        assert pin.version in bounds, name


def test_the_conda_environments_have_the_declared_bounds():
    conda, pip = conda_and_pip("jobs.yaml")
    assert conda_and_pip("environment.yaml")[0] == conda
    for name, bounds in versions(PROJECT["dependencies"]).items():
        if not name.startswith("snakemake"):
            assert (conda | pip).get(name) == bounds, name
