"""The examples in the docstrings and the manual run."""

import doctest
import importlib
import pkgutil
import re
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import fuzzyseg as fs
from fuzzyseg.cli import main
from samples import photo

ROOT = Path(__file__).parents[1]
ALL_PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
PAGES = [page for page in ALL_PAGES if "```python" in page.read_text("utf-8")]


def test_docstrings():
    names = [module.name for module in pkgutil.walk_packages(fs.__path__, "fuzzyseg.")]
    modules = [importlib.import_module(name) for name in names if not name.endswith("__main__")]
    results = [doctest.testmod(module, extraglobs={"fs": fs, "np": np}) for module in modules]
    failed, attempted = np.sum(results, axis=0)
    assert failed == 0 < attempted


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_manual(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
        exec(example, names)
    assert names["fs"] is fs


def test_the_manuals_commands(tmp_path, monkeypatch):
    """Each on small files of the names that it uses. Those of a cluster run in test_dask.py."""
    text = "".join(page.read_text("utf-8") for page in ALL_PAGES)
    text += "".join(command.epilog or "" for command in (main, *main.commands.values()))
    commands = re.findall(r"^ *fuzzyseg (.*?)(?: --scheduler \S+)?$", text, re.MULTILINE)
    assert len(commands) > 15
    for index, command in enumerate(commands):
        (tmp_path / str(index)).mkdir()
        monkeypatch.chdir(tmp_path / str(index))
        for name in re.split(" -", command)[0].split()[1:]:
            if name.endswith("/"):
                Path(name).mkdir()
            fs.io.write_image(name + "a.png" * name.endswith("/"), photo()[..., 0])
        result = CliRunner().invoke(main, command)
        assert result.exit_code == 0, (command, result.output)


def test_the_api_page_names_everything():
    page = (ROOT / "docs/api.md").read_text("utf-8")
    assert [name for name in fs.__all__ if not re.search(rf"`{name}\b", page)] == ["__version__"]


def test_links_lead_somewhere():
    for page in ALL_PAGES:
        for name, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text("utf-8")):
            target = page.parent / (name or page.name)
            assert target.exists(), (page, name)
            if anchor:
                titles = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", t).replace(" ", "-") for t in titles], page


@pytest.mark.parametrize(
    "script", sorted(ROOT.glob("examples/*.py")), ids=lambda script: script.name
)
def test_examples(script, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", [script.name])
    runpy.run_path(script, run_name="__main__")
    (picture,) = tmp_path.iterdir()
    assert fs.io.read_image(picture).data.std() > 20
