"""The private bindings refuse arrays that do not fit together, where they could corrupt memory."""

import contextlib
import inspect

import dask.array as da
import numpy as np
import pytest

import fuzzyseg as fs
from fuzzyseg import _core
from fuzzyseg.cluster._driver import Model
from samples import METHODS, discs, ellipse, photo

NAMES = [name for name, value in vars(_core).items() if inspect.isbuiltin(value)]


@pytest.fixture(scope="module")
def calls():
    """Sound arguments for each binding, overheard from the public functions."""
    heard, picture, ring = {}, photo()[:30, :33], ellipse((0, 0), (9, 7))
    clump = discs((30, 50), (15, 14, 11), (15, 33, 11)) > 0
    with pytest.MonkeyPatch.context() as patch:
        for name in NAMES:

            def overhear(*arguments, name=name, function=getattr(_core, name)):  # noqa: B008
                heard.setdefault(name, arguments)
                return function(*arguments)

            patch.setattr(_core, name, overhear)
        fs.split_objects(clump * np.arange(50), foreground=clump)
        for method in METHODS.values():
            method(picture)
        labels = fs.mean_shift(picture, quality="fast")
        fs.mean_shift_filter(picture), fs.paint(labels, picture), fs.measure(labels, picture)
        fs.kmeans(picture[..., 0], 2), fs.segment(np.tile(picture, (17, 15, 1)))
        fs.cluster.mean_shift(ring), fs.cluster.fke(ring, 1).residuals, fs.info()
        fs.cluster.fcm(ring, 2, init=ring[:2])
        fs.dask.mean_shift(da.from_array(picture, 15), 1).compute()
        fs.dask.fcm(da.from_array(picture, 15), 2)
    heard["propose_cuts"] = (*heard["split_objects"][:2], [np.flatnonzero(clump).astype(np.int32)])
    heard["fiedler_vector"] = heard["normalized_cut"][:4]
    return heard


def spoiled(value):
    """Each way to get one array among the arguments wrong."""
    if isinstance(value, np.ndarray):
        yield from (value[:-1], value[..., :-1], value[:0], value[np.newaxis], value[0, ...])
        yield np.concatenate([value, value], axis=-1)
        if value.dtype == np.int32:
            yield from (value + 10**6, value - 10**6)
    elif isinstance(value, tuple | list):
        yield value[:-1]
        for place, part in enumerate(value):
            for bad in spoiled(part):
                yield (*value[:place], bad, *value[place + 1 :])


@pytest.mark.parametrize(
    "name", sorted(set(NAMES) - {"default_threads", "cpu_quota", "count_values"})
)
def test_wrong_shapes(name, calls):
    """A spoiled call may still make sense. If it does not, it raises rather than crashes."""
    function, outcomes = getattr(_core, name), []
    function(*calls[name])
    for arguments in list(spoiled(calls[name]))[1:]:
        outcomes.append("refused")
        with contextlib.suppress(ValueError, TypeError, IndexError):
            function(*arguments)
            outcomes[-1] = "served"
    assert "refused" in outcomes


@pytest.mark.parametrize(
    ("name", "place", "spoil", "rule"),
    [
        ("fit_from", 5, lambda _: 0, "max_iter"),
        ("find_modes", 3, lambda _: np.nan, "tol"),
        ("count_values", 1, lambda _: -1, "limit"),
        ("label_regions", 1, lambda _: np.nan, "tolerance"),
        ("smooth_labels", 1, lambda labels: -labels, "labels"),
        ("smooth_labels", 3, lambda _: 0, "tolerance"),
        ("split_objects", 3, lambda _: -2, "threshold"),
    ],
)
def test_wrong_values(name, place, spoil, rule, calls):
    """The kernels check these themselves, and so do for callers in C++ too."""
    arguments = list(calls[name])
    arguments[place] = spoil(arguments[place])
    with pytest.raises(ValueError, match=rule):
        getattr(_core, name)(*arguments)


@pytest.mark.parametrize(("feature", "weight"), [(np.nan, 1.0), (1.0, np.inf)])
def test_a_fit_refuses_what_is_not_finite(feature, weight):
    points, weights = np.random.default_rng(0).random((5000, 2)), np.ones(5000)
    points[7, 1], weights[7] = feature, weight
    with pytest.raises(ValueError, match="must be finite"):
        _core.fit(points, weights, Model(), 3, 1, 0, 10, 0, 0)
