"""The same bits at any thread count, on inputs large enough to be shared out."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from skimage import data

import fuzzyseg as fs
from samples import METHODS, each, ellipse

PHOTO = data.chelsea()[:181, :397]


def assert_same_at_any_count(run):
    expected = run(1)
    for n_threads in (2, 5):
        for found, wanted in zip(run(n_threads), expected, strict=True):
            assert_array_equal(found, wanted)


@each(METHODS)
def test_labels(method):
    assert_same_at_any_count(lambda n: [method(PHOTO, n_threads=n)])


@pytest.mark.parametrize("options", [{}, {"kernel": "gaussian"}, {"quality": "fast"}], ids=str)
def test_mean_shift(options):
    image, functions = PHOTO.astype(np.float32), (fs.mean_shift_filter, fs.mean_shift)
    assert_same_at_any_count(lambda n: [f(image, 4, n_threads=n, **options) for f in functions])


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    ("function", "options"),
    [
        (fs.cluster.fcm, {}),
        (fs.cluster.fcm, {"m": 1.7}),
        (fs.cluster.kmeans, {}),
        *(
            (f, {"solver": s})
            for f in (fs.cluster.fkr, fs.cluster.fke)
            for s in ("geometric", "paper")
        ),
    ],
)
def test_fits(function, options, dtype):
    X = np.vstack([ellipse((50 * i, 0), (20, 15), i, 33_337, 1) for i in range(3)]).astype(dtype)

    def run(n_threads):
        result = function(X, 3, n_init=3, max_iter=3, tol=0, n_threads=n_threads, **options)
        return result.centers, result.labels, result.objective, getattr(result, "memberships", 0)

    assert_same_at_any_count(run)


def test_modes():
    X = PHOTO.reshape(-1, 3)
    assert_same_at_any_count(lambda n: [fs.cluster.mean_shift(X, 25, n_threads=n).centers])
