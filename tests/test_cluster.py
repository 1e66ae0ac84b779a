"""`fuzzyseg.cluster` as users call it."""

import dataclasses
import pickle

import numpy as np
import pytest
import skfuzzy
import sklearn.cluster
import sklearn.datasets
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import adjusted_rand_score

import datasets
import fuzzyseg as fs
import twins
from fuzzyseg.cluster import fcm, fke, fkr, kmeans, mean_shift
from samples import blobs, ellipse, same_partition

COUNTED = pytest.mark.parametrize("function", [fcm, kmeans, fkr, fke])
CENTERS = pytest.mark.parametrize("function", [fcm, kmeans])
SHAPES = np.vstack([ellipse((0, 0), (10, 9), noise=0.1), ellipse((40, 5), (12, 10), noise=0.1)])


@pytest.mark.parametrize("m", [1.5, 2])
@pytest.mark.parametrize("rounds", [1, 40])
def test_fcm_agrees_with_scikit_fuzzy(m, rounds):
    X, _, centers = blobs(4, 3, 100, apart=2)
    start = twins.memberships(twins.norms(X, centers), m).T
    expected, memberships, *_ = skfuzzy.cmeans(X.T, 4, m, 0, rounds, init=start)
    result = fcm(X, 4, m=m, init=centers, max_iter=rounds, tol=0)
    assert_allclose(result.centers, expected, atol=1e-9)
    assert_allclose(result.memberships, memberships.T, atol=1e-9)


def test_mean_shift_agrees_with_scikit_learn():
    X = blobs(5, 2, 200, seed=1)[0]
    expected = sklearn.cluster.MeanShift(bandwidth=3, bin_seeding=True).fit(X)
    result = mean_shift(X, 3)
    assert same_partition(result.labels, expected.labels_)
    assert twins.norms(expected.cluster_centers_, result.centers).min(axis=1).max() < 0.05


@pytest.mark.parametrize("count", [1, 2, 4])
def test_automatic_bandwidth_finds_the_blobs(count):
    X, labels, _ = blobs(count, 3, 300, seed=2)
    assert adjusted_rand_score(labels, mean_shift(X).labels) > 0.98


@CENTERS
def test_every_seed_finds_25_blobs_in_one_order(function):
    X, labels, _ = blobs(25, 8, 200)
    first = function(X, 25).labels
    assert same_partition(first, labels)
    for seed in range(1, 8):
        assert_array_equal(function(X, 25, rng=seed).labels, first)


@CENTERS
def test_a_tiny_far_cluster_survives_sampling(function):
    X = blobs(2, 2, 50_000)[0]
    X[:5] += 3000
    assert np.bincount(function(X, 3).labels).tolist()[-1] == 5


def test_kmeans_revives_an_empty_cluster():
    X, labels, centers = blobs(3, 2, 20, seed=1)
    assert same_partition(kmeans(X, 3, init=[*centers[:2], [1e4, 1e4]]).labels, labels)


@pytest.mark.parametrize("solver", ["geometric", "paper"])
@pytest.mark.parametrize("centers", [[0, 40, 80], [0, 0, 0], [0, 12, 24]])
def test_rings_separate_concentric_and_interlocking(solver, centers):
    radii = [8, 13, 18]
    X = np.vstack([ellipse((x, 0), (r, r), noise=0.1) for x, r in zip(centers, radii, strict=True)])
    result = fkr(X, 3, solver=solver)
    order = np.argsort(result.radii)
    assert_allclose(result.radii[order], radii, atol=0.1)
    assert_allclose(result.centers[order, 0], centers, atol=0.1)


@pytest.mark.parametrize("angle", np.radians([1, 30, 90, 150]))
@pytest.mark.parametrize("solver", ["geometric", "paper"])
def test_ellipse_parameters(solver, angle):
    result = fke(ellipse((3, 4), (30, 10), angle), 1, solver=solver)
    assert_allclose(result.centers, [[3, 4]], atol=0.1)
    assert_allclose(result.semi_axes, [[30, 10]], atol=0.2)
    assert_allclose(result.angles, [angle], atol=0.01)
    outline = ellipse((3, 4), (30, 10), angle)
    assert_allclose(twins.norms(outline, result.foci[0]).sum(axis=1), 60, atol=0.3)


@pytest.mark.data("points")
@pytest.mark.parametrize(
    ("name", "least"), [("circles", 0.99), ("olympic", 0.74), ("isolation", 0.82)]
)
def test_public_ring_sets(name, least):
    X, labels = datasets.rings(f"wut_{name}")
    for seed in range(20):
        assert adjusted_rand_score(labels, fkr(X, int(labels.max()), rng=seed).labels) >= least


@COUNTED
@pytest.mark.parametrize(("scale", "shift"), [(1, [5e5, 4e6]), (1e-150, 0), (1e150, 0)])
def test_position_and_scale_do_not_matter(function, scale, shift):
    plain, moved = function(SHAPES, 2), function(SHAPES * scale + shift, 2)
    assert_array_equal(moved.labels, plain.labels)
    assert_allclose((moved.centers - shift) / scale, plain.centers, atol=1e-2)


@COUNTED
def test_any_layout_and_no_side_effects(function):
    state = np.random.get_state()[1].copy()  # noqa: NPY002
    expected = function(SHAPES, 2).centers
    frozen = np.repeat(SHAPES, 2, axis=1)[:, ::2]
    frozen.flags.writeable = False
    for X in (np.asfortranarray(SHAPES), SHAPES.astype(">f8"), SHAPES.tolist(), frozen):
        assert_array_equal(function(X, 2).centers, expected)
    assert_array_equal(np.random.get_state()[1], state)  # noqa: NPY002


@pytest.mark.parametrize("function", [fcm, fkr, fke])
def test_results_are_frozen_and_stand_alone(function):
    X = SHAPES.copy()
    result = pickle.loads(pickle.dumps(function(X, 2)))
    unpickled = function(X, 2)
    X[:] = 0
    assert_array_equal(result.predict(SHAPES), result.labels)
    assert_array_equal(result.predict_proba(SHAPES), unpickled.memberships)
    assert_array_equal(result.memberships.argmax(axis=1), result.labels)
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.labels = None
    with pytest.raises(ValueError, match="2 features"):
        result.predict(np.zeros((4, 3)))


@CENTERS
def test_too_few_values(function):
    X = np.zeros((50_000, 1))
    X[7] = 1
    with pytest.warns(UserWarning, match="n_clusters is 3.*only 2") as caught:
        result = function(X, 3)
    assert result.centers.tolist() == [[0], [1]]
    assert caught[0].filename == __file__


@pytest.mark.parametrize("function", [fkr, fke])
@pytest.mark.parametrize("X", [[[1, 2]], [[0, 0], [1, 1]]])
def test_too_few_points_for_a_shape(function, X):
    with pytest.warns(UserWarning, match="too few"):
        result = function(X, 1)
    assert np.isfinite(result.centers).all()
    assert result.memberships.tolist() == [[1]] * len(X)


@COUNTED
def test_stopping(function):
    X = np.random.default_rng(0).random((9000, 2))
    with pytest.warns(UserWarning, match="max_iter=1"):
        assert not function(X, 3, max_iter=1, tol=1e-9).converged
    assert function(X, 3, max_iter=7, tol=0).n_iter == 7
    assert function(SHAPES, 2).converged


@COUNTED
@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"X": np.zeros((0, 2))}, ValueError, r"not empty, got \(0, 2\)"),
        ({"X": np.zeros(5)}, ValueError, "2-D"),
        ({"X": [[1, 2], [np.nan, 0]]}, ValueError, r"got nan at index \(1, 0\)"),
        ({"X": [[1, np.inf]]}, ValueError, "finite"),
        ({"X": [[1, 2], [3]]}, ValueError, "rectangular"),
        ({"X": SHAPES * 1j}, TypeError, "real"),
        ({"X": np.ma.masked_less(SHAPES, 0)}, ValueError, "masked"),
        ({"n_clusters": 0}, ValueError, "n_clusters must be at least 1.*got 0"),
        ({"n_clusters": 10**6}, ValueError, "at most"),
        ({"n_clusters": 2.5}, TypeError, "integer, got 2.5"),
        ({"init": np.zeros((2, 9))}, ValueError, "init must have shape"),
        ({"tol": -1}, ValueError, "tol"),
        ({"rng": "x"}, TypeError, "rng"),
        ({"n_threads": 0}, ValueError, "n_threads"),
    ],
)
def test_bad_arguments(function, change, error, message):
    with pytest.raises(error, match=message):
        function(**{"X": SHAPES, "n_clusters": 2} | change)


@pytest.mark.parametrize("function", [fcm, fkr, fke, fs.fcm, fs.fkr, fs.fke, fs.fcre])
@pytest.mark.parametrize("m", [1, 0.5, np.nan, 1000])
def test_bad_fuzzifier(function, m):
    with pytest.raises(ValueError, match=f"m must be .*got {m}"):
        function(SHAPES, 2, m=m)


def test_coinciding_centres_are_kept_and_named():
    with pytest.warns(UserWarning, match='coincide.*m="auto"'):
        assert fcm(sklearn.datasets.load_digits().data, 10).memberships.shape == (1797, 10)


def test_a_large_fuzzifier_leaves_the_seeds():
    X, _, centers = blobs(3, 20, 100)
    assert fcm(X, 3, m=20).objective == pytest.approx(
        fcm(X, 3, m=20, init=centers).objective, rel=1e-3
    )


@pytest.mark.parametrize("per_blob", [50, 1000])
def test_an_outlier_does_not_set_the_bandwidth(per_blob):
    X = blobs(3, 2, per_blob, seed=1)[0]
    with_outlier = mean_shift(np.vstack([[-99999, -99999], X]))
    assert with_outlier.bandwidth == pytest.approx(mean_shift(X).bandwidth, rel=0.2)


def blobs_and_a_far_point(value, dtype):
    centers = np.array([[0, 0], [0, 6], [6, 0]])
    X = np.random.default_rng(0).normal(centers.repeat(300, axis=0))
    return np.vstack([X, [[value, value]]]).astype(dtype)


FAR_VALUES = pytest.mark.parametrize("value", [999_999, 1e15, 9.97e36, -3.4e38])
DTYPES = pytest.mark.parametrize("dtype", [np.float32, np.float64])


def by_place(centers):
    return centers[np.lexsort(np.round(centers.T / 3))]


@FAR_VALUES
@DTYPES
@pytest.mark.parametrize("init", ["auto", [[2, 2], [3, 2], [2, 3]]])
def test_a_far_point_that_is_noise_changes_nothing(value, dtype, init):
    X = blobs_and_a_far_point(value, dtype)
    found, clean = (fs.cluster.fcm(on, 3, noise_distance=5, init=init) for on in (X, X[:-1]))
    assert_allclose(by_place(found.centers), by_place(clean.centers), atol=0.01)
    assert found.labels[-1] == -1


@FAR_VALUES
@DTYPES
@pytest.mark.parametrize(
    ("function", "with_it", "without"),
    [(fs.cluster.fcm, 4, 3), (fs.cluster.kmeans, 4, 3), (fs.cluster.mean_shift, 2.5, 2.5)],
)
def test_a_far_point_takes_one_cluster_and_leaves_the_rest(
    value, dtype, function, with_it, without
):
    X = blobs_and_a_far_point(value, dtype)
    found, clean = function(X, with_it), function(X[:-1], without)
    others = np.delete(found.centers, found.labels[-1], axis=0)
    assert_allclose(by_place(others), by_place(clean.centers), atol=0.03)
    assert_array_equal(found.predict(X[:-1]), found.labels[:-1])


def test_a_far_point_without_weight_has_no_say():
    X, weights = blobs_and_a_far_point(1e25, np.float32), np.append(np.ones(900), 0)
    found = fs.cluster.fcm(X, range(2, 6), sample_weight=weights)
    assert found.validity == pytest.approx(fs.cluster.fcm(X[:-1], range(2, 6)).validity, rel=0.2)


def test_a_point_beyond_any_precision_is_refused():
    with pytest.raises(ValueError, match="usual gap"):
        fs.cluster.kmeans(blobs_and_a_far_point(-1.7e308, np.float64), 4)
