"""Which files count as a selector's own."""

import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest

from featforge.plugins import local_code
from featforge.plugins.local_code import installed_versions, local_files


@pytest.fixture(autouse=True)
def folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MY_LIB", str(tmp_path / "lib"))
    for name in ("code", "lib"):
        Path(name).mkdir()
    Path("lib/far_helper.py").write_text("import further\n")
    Path("lib/further.py").write_text("")


@pytest.mark.parametrize(
    "lines",
    [
        "import sys; sys.path.append('lib')",
        "import os, sys; sys.path.insert(0, os.path.join(os.path.dirname(__file__), '..', 'lib'))",
        "import sys; from pathlib import Path\nROOT = Path(__file__).resolve().parents[1]\n"
        "if str(ROOT) not in sys.path:\n    sys.path.insert(0, str(ROOT / 'lib'))",
        "import sys, os.path as osp; sys.path += [f'{osp.dirname(__file__)}/../lib']",
        "import sys; sys.path = ['lib'] + sys.path",
        "import os, site; site.addsitedir(os.environ['MY_LIB'])",
        "from sys import path\nfor folder in ('none', 'lib'):\n    path.append(folder)",
    ],
)
def test_a_helper_reached_through_sys_path_is_found_where_python_finds_it(lines):
    Path("code/mine.py").write_text(f"{lines}\nimport far_helper\nprint(far_helper.__file__)\n")
    run = subprocess.run([sys.executable, "-S", "code/mine.py"], capture_output=True, check=True)
    helper = Path(run.stdout.decode().strip()).resolve()
    assert local_files("code/mine.py:Mine")[1:] == [helper, helper.with_name("further.py")]


def test_looking_for_folders_has_no_effect():
    Path("code/mine.py").write_text(
        "import os, sys\nfrom os import mkdir\nfrom pathlib import Path\n"
        "sys.path.append(os.mkdir('a'))\nb = mkdir('b')\n"
        "c = Path('c').touch()\nd = open('d', 'w')\n"
    )
    assert len(local_files("code/mine.py:Mine")) == 1
    assert sorted(path.name for path in Path().iterdir()) == ["code", "lib"]


def test_a_package_installed_on_pythonpath_counts_by_its_version_and_not_its_code(monkeypatch):
    for name, text in {
        "bought/__init__.py": "",
        "bought-1.2.dist-info/RECORD": "bought/__init__.py,,\n",
        "bought-1.2.dist-info/METADATA": "Name: bought\nVersion: 1.2\n",
    }.items():
        Path("lib", name).parent.mkdir(exist_ok=True)
        Path("lib", name).write_text(text)
    Path("code/mine.py").write_text("import bought, further\n")
    monkeypatch.syspath_prepend(Path("lib").resolve())
    monkeypatch.setattr(local_code, "_distributions", metadata.packages_distributions)
    assert [path.name for path in local_files("code/mine.py:Mine")] == ["mine.py", "further.py"]
    assert installed_versions("bought.Selector") == ["1.2"]
