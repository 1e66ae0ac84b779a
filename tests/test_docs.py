"""The examples in the docstrings and the manual run."""

import doctest
import importlib
import pkgutil
import re
import runpy
from pathlib import Path

import numpy as np
import pytest

import fuzzyseg as fs

ROOT = Path(__file__).parents[1]
PAGES = [
    p for p in [ROOT / "README.md", *ROOT.glob("docs/*.md")] if "```python" in p.read_text("utf-8")
]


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


@pytest.mark.parametrize(
    "script", sorted(ROOT.glob("examples/*.py")), ids=lambda script: script.name
)
def test_examples(script, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(script)
    (picture,) = tmp_path.iterdir()
    assert fs.io.read_image(picture).data.std() > 20
