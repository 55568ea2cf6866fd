"""A user's folder to run the real workflow in, and one tiny finished run that tests copy."""

import csv
import io
import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import yaml
from filelock import FileLock

from featforge.data.catalogue import DATASETS

ROOT = Path(__file__).parents[2]
SNAKEMAKE = [sys.executable, "-m", "snakemake", "--snakefile", str(ROOT / "Snakefile")]

# Names that would do harm if a shell, a wildcard or a format string read them.
TABLE = "my data; $(touch oops) {x}"
SELECTOR = "mine & `touch oops`"

SELECTING = r"Selecting(?:: (\S+)\.\w{12})?"

TINY = {
    "run": "tiny run",
    "datasets": {
        "iris": {"variants": ["gpmvrfc", "noise"]},
        TABLE: {
            "path": "my table.csv",
            "target": "CLASS",
            "seeds": 1,
            "engine": "gplearn",
            "selectors": ["ranking", {SELECTOR: {"class": "mine.py:First", "params": {"k": 2}}}],
        },
    },
    "seeds": 2,
    "variants": ["gpmvrfc"],
    "selectors": ["ranking", "sfs", "tree", "all_columns"],
    "repeats": 2,
    "audit": {"seeds": 0},
    "population_size": 24,
    "generations": 3,
    "figures": {"formats": ["png"], "dpi": 40},
}

MINE = '''
import os

import numpy as np

from helper import note


class First:
    """Keeps the first k columns."""

    def __init__(self, k=1):
        self.k = k

    def fit(self, X, y):
        threads = ",".join(os.environ[f"{name}_NUM_THREADS"] for name in ("NUMBA", "OMP"))
        note(f"k={self.k} threads={threads}")
        self.support = np.arange(X.shape[1]) < self.k
        return self

    def get_support(self):
        return self.support
'''

HELPER = """
def note(line):
    with open("calls.txt", "a") as calls:
        print(line, file=calls)
"""


class Project:
    """A folder with a config.yaml."""

    table, selector, root, snakemake = TABLE, SELECTOR, ROOT, SNAKEMAKE

    def __init__(self, folder):
        self.folder = Path(folder)

    @property
    def config(self):
        return yaml.safe_load((self.folder / "config.yaml").read_text())

    @property
    def results(self):
        return self.folder / "results" / self.config["run"]

    def write(self, name, text):
        (self.folder / name).write_text(text)

    def replace(self, name, old, new):
        text = (self.folder / name).read_text()
        assert old in text
        self.write(name, text.replace(old, new, 1))

    def configure(self, config):
        self.write("config.yaml", yaml.safe_dump(config, sort_keys=False))

    def change(self, dataset=None, **settings):
        config = self.config
        (config["datasets"][dataset] if dataset else config).update(settings)
        self.configure(config)

    def call(self, *command, ok=True, **options):
        """Run a command here, and return all that it printed."""
        done = subprocess.run(
            list(map(str, command)),
            cwd=self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            **{"timeout": 3600} | options,
        )
        assert (done.returncode == 0) == ok, done.stdout[-6000:]
        return done.stdout

    def run(self, *arguments, **options):
        return self.call(*SNAKEMAKE, "--cores=2", *arguments, **options)

    def featforge(self, *arguments, **options):
        return self.call(sys.executable, "-m", "featforge", *arguments, **options)

    def jobs(self, output):
        """Read the jobs that Snakemake listed, as `rule name`."""
        logs = re.escape(f"log: results/{self.config['run']}/logs/")
        return {" ".join(job) for job in re.findall(rf"{logs}(\w+)/(.+)\.log$", output, re.M)}

    def costly_work(self):
        """Return, and clear, what the jobs' logs say was evolved and selected."""
        work = []
        for log in sorted(self.results.glob("logs/**/*.log")):
            job = log.relative_to(self.results / "logs").with_suffix("")
            text = log.read_text()
            work += [f"evolved {job}"] * text.count("Evolving")
            work += [f"selected {name or job}" for name in re.findall(SELECTING, text)]
            log.unlink()
        return work

    def would_run(self, *arguments):
        return self.jobs(self.run(*arguments, "--dry-run"))

    def lose_snakemakes_records(self):
        shutil.rmtree(self.folder / ".snakemake")

    def calls(self):
        """Return, and clear, what the user's selectors noted as they ran."""
        path = self.folder / "calls.txt"
        lines = path.read_text().splitlines() if path.exists() else []
        path.unlink(missing_ok=True)
        return lines

    def rows(self, name="scores", **where):
        with open(self.results / f"{name}.csv", newline="", encoding="utf-8") as stream:
            rows = list(csv.DictReader(stream))
        return [row for row in rows if where.items() <= row.items()]

    def times(self, pattern):
        """Return when each matching file was last written."""
        found = {path: path.stat().st_mtime_ns for path in self.results.glob(pattern)}
        assert found
        return found

    def snapshot(self, *patterns):
        """Return the results' content, less the columns, files and figures that hold times."""
        usual = ("*.csv", "run.json", "store/*", "recipes/*", "augmented/**/*", "figures/**/*")
        patterns = patterns or usual
        paths = [path for pattern in patterns for path in self.results.glob(pattern)]
        return {
            path.relative_to(self.results).as_posix(): _timeless(path.name, path.read_bytes())
            for path in paths
            if path.is_file() and not path.name.startswith(("jobs.csv", "time.", ".partial"))
        }


def _timeless(name, content):
    if name.endswith(".zip"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return {each: _timeless(each, archive.read(each)) for each in archive.namelist()}
    if name == "recipes.json":
        return {recipe: row["cached"] for recipe, row in json.loads(content).items()}
    if name == "pieces.json":  # where the rows start follows the length of their times
        return list(json.loads(content))
    if name == "costs.csv":
        return None
    if name in ("scores.csv", "repeats.csv", "generation.csv", "planted.csv"):
        return [row | {"seconds": ""} for row in csv.DictReader(io.StringIO(content.decode()))]
    if name in ("run.json", "record.json"):
        return json.loads(content) | dict.fromkeys(["command", "date", "finished"])
    return content


def _set_up(folder):
    folder.mkdir(exist_ok=True)
    project = Project(folder)
    project.configure(TINY)
    project.write("mine.py", MINE)
    project.write("helper.py", HELPER)
    # Half of Wine's first five columns, as a European spreadsheet saves them.
    header, *rows = (line.split(",") for line in DATASETS["wine"].path.read_text().splitlines())
    lines = [";".join([*cells[:5], cells[-1]]).replace(".", ",") for cells in [header, *rows[::2]]]
    project.write("my table.csv", "\n".join(lines) + "\n")
    return project


@pytest.fixture
def unrun(tmp_path):
    """The tiny config with its files, and no results."""
    return _set_up(tmp_path / "new project")


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """The tiny config, run once for all tests and all of pytest's workers. Don't change it."""
    shared = tmp_path_factory.getbasetemp()
    folder = (shared.parent if "PYTEST_XDIST_WORKER" in os.environ else shared) / "finished project"
    with FileLock(f"{folder}.lock"):
        if not (folder / "output.txt").exists():
            project = _set_up(folder)
            project.write("output.txt", project.run("--configfile", "config.yaml"))
    return Project(folder)


@pytest.fixture
def project(finished, tmp_path):
    """A copy of the finished run, without its logs."""
    skipped = shutil.ignore_patterns("calls.txt", "logs")
    return Project(shutil.copytree(finished.folder, tmp_path / "copy", ignore=skipped))


@pytest.fixture
def new_project(tmp_path):
    """Makes empty folders to work in."""

    def make(name):
        (tmp_path / name).mkdir()
        return Project(tmp_path / name)

    return make
