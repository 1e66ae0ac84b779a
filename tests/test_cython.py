"""The Cython example, built against the installed package, agrees with the Python functions."""

import importlib.util
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import fuzzyseg as fs
from samples import blobs, ellipse, photo, same_partition


@pytest.fixture(scope="module")
def embedded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cython") / "example"
    shutil.copytree(Path(__file__).parents[1] / "examples/cython", folder)
    subprocess.run([sys.executable, "setup.py", "build_ext", "--inplace"], cwd=folder, check=True)
    spec = importlib.machinery.PathFinder.find_spec("embedded", [str(folder)])
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def test_fcm(embedded):
    X = blobs(4, 3, 200)[0].astype(np.float32)
    (centers, shares), expected = embedded.fcm(X, 4), fs.cluster.fcm(X, 4)
    order = np.argsort(centers[:, 0])
    assert_allclose(centers[order], expected.centers, atol=1e-5)
    assert_allclose(shares[order].T, expected.memberships, atol=1e-5)


def test_rings_and_ellipses(embedded):
    rings = np.vstack([ellipse((0, 0), (9, 9)), ellipse((30, 5), (4, 4))])
    rows, labels = embedded.shapes(rings, 2)
    assert_allclose(rows[np.argsort(rows[:, 0])], [[0, 0, 9], [30, 5, 4]], atol=1e-3)
    assert same_partition(labels, np.arange(200) // 100)
    rows, _ = embedded.shapes(ellipse((3, 4), (30, 10), 2.5), 1, True)
    assert_allclose(rows, [[3, 4, 30, 10, 2.5]], atol=1e-2)
    rows, _ = embedded.shapes(ellipse((4, 4), (30, 10), 2.6), 1, True, rows)
    assert_allclose(rows, [[4, 4, 30, 10, 2.6]], atol=1e-2)


def test_mean_shift(embedded):
    grey = photo()[..., 0].astype(np.float32)
    assert_array_equal(embedded.regions(grey, 12.5), fs.mean_shift(grey, 8, 12.5))


def test_errors_become_exceptions(embedded):
    with pytest.raises(ValueError, match="radii must be positive"):
        embedded.regions(np.zeros((9, 9), np.float32), -1)
    with pytest.raises(ValueError, match="finite"):
        embedded.fcm(np.full((9, 2), np.nan, np.float32), 2)
