"""The clustering kernels against the equations."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import least_squares

import fuzzyseg as fs
import twins
from fuzzyseg import _core
from fuzzyseg.cluster._driver import Model
from samples import blobs, ellipse

PRECISIONS = pytest.mark.parametrize(("dtype", "atol"), [(np.float32, 2e-3), (np.float64, 1e-9)])
ROUNDS = pytest.mark.parametrize("rounds", [1, 60])
ELLIPSES = np.array([[0, 0, 30, 12, 0.4], [70, 10, 20, 15, 2.0]])


def outlines(count):
    return np.vstack(
        [ellipse(e[:2], e[2:4], e[4], count, 0.4, seed=i) for i, e in enumerate(ELLIPSES)]
    )


@PRECISIONS
@ROUNDS
@pytest.mark.parametrize("m", [1.05, 1.7, 2, 3])
@pytest.mark.parametrize(("per_blob", "features"), [(3, 1), (23, 3), (1501, 7)])
def test_fcm(dtype, atol, rounds, m, per_blob, features):
    X, _, centers = blobs(3, features, per_blob, seed=4)
    X, expected = X.astype(dtype), centers + 0.5
    result = fs.cluster.fcm(X, 3, m=m, init=expected, max_iter=rounds, tol=0)
    for _ in range(rounds):
        expected = twins.fcm_step(X, expected, m)
    distances = twins.norms(X, expected)
    memberships = twins.memberships(distances, m)
    assert (result.centers.dtype, result.memberships.dtype, result.n_iter) == (dtype, dtype, rounds)
    assert_allclose(result.centers, expected, atol=atol)
    assert_allclose(result.memberships, memberships, atol=atol)
    assert_allclose(result.objective, (memberships**m * distances**2).sum(), rtol=atol)
    assert_array_equal(result.labels, distances.argmin(axis=1))


@given(st.integers(8, 200), st.integers(1, 20), st.integers(1, 7), st.floats(1.01, 4))
def test_one_fcm_step_on_any_shape(count, features, clusters, m):
    X = np.random.default_rng(count).normal(size=(count, features))
    start = X[:clusters]  # on points, where a distance is zero
    rows, *_ = _core.fit_from(X, None, Model(m=m), start, False, 1, 0, 0)
    assert_allclose(rows, twins.fcm_step(X, start, m), atol=1e-9)


@pytest.mark.parametrize(("dtype", "rtol"), [(np.float32, 2e-5), (np.float64, 1e-13)])
@pytest.mark.parametrize("m", [1.5, 1.7, 6])
def test_tiny_memberships_keep_their_digits(dtype, rtol, m):
    X, centers = np.geomspace(1e-7, 0.5, 1000, dtype=dtype)[:, None], np.array([[0.0], [1], [-2]])
    memberships = _core.assign(X, None, Model(m=m), centers, True, 0)[1].T
    assert_allclose(memberships, twins.memberships(twins.norms(X, centers), m), rtol=rtol)


@PRECISIONS
@pytest.mark.parametrize("features", [1, 2, 3, 4, 5])
@pytest.mark.parametrize("order", ["C", "F"])
def test_a_step_from_points_in_any_layout(dtype, atol, features, order):
    X = np.random.default_rng(0).normal(size=(150, features)).astype(dtype, order=order)
    start = X[[0, 0, 1]].astype(float)  # two tie, and all lie on points
    rows, *_ = _core.fit_from(X, None, Model(m=2), start, False, 1, 0, 0)
    assert_allclose(rows, twins.fcm_step(X, start, 2), atol=atol)


def test_a_point_on_tied_centres_is_shared_equally():
    centers = np.array([[1.0], [1.0], [5.0]])
    _, memberships, _ = _core.assign(centers, None, Model(m=7.0), centers, True, 0)
    assert memberships.T.tolist() == [[0.5, 0.5, 0], [0.5, 0.5, 0], [0, 0, 1]]


@PRECISIONS
@ROUNDS
@pytest.mark.parametrize(("per_blob", "features"), [(3, 1), (23, 3), (1501, 40)])
def test_kmeans(dtype, atol, rounds, per_blob, features):
    X = blobs(4, features, per_blob, apart=1)[0].astype(dtype)
    expected = X[::per_blob].astype(float)
    result = fs.cluster.kmeans(X, 4, init=expected, max_iter=rounds, tol=0)
    for _ in range(rounds):
        expected = twins.kmeans_step(X.astype(float), expected)
    assert_allclose(result.centers, expected, atol=atol)
    assert_allclose(result.objective, (twins.norms(X, expected).min(axis=1) ** 2).sum(), rtol=atol)


@PRECISIONS
@ROUNDS
@pytest.mark.parametrize("m", [1.6, 2])
@pytest.mark.parametrize("features", [2, 3])
def test_paper_rings(dtype, atol, rounds, m, features):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2 * 67, features))
    X *= rng.normal(10, 0.3, (len(X), 1)) / np.linalg.norm(X, axis=1, keepdims=True)
    X[67:] += 16
    X = X.astype(dtype)
    centers, radii = np.array([[1.0] * features, [15.0] * features]), np.array([8.0, 11])
    init = np.column_stack([centers, radii])
    result = fs.cluster.fkr(X, 2, m=m, solver="paper", init=init, max_iter=rounds, tol=0)
    for _ in range(rounds):
        centers, radii = twins.fkr_step(X, centers, radii, m)
    assert_allclose(result.centers, centers, atol=atol)
    assert_allclose(result.radii, radii, atol=atol)
    expected = twins.memberships(twins.norms(X, centers) - radii, m)
    assert_allclose(result.memberships, expected, atol=atol)


@PRECISIONS
@ROUNDS
@pytest.mark.parametrize("m", [1.6, 2])
def test_paper_ellipses(dtype, atol, rounds, m):
    X, start = outlines(67).astype(dtype), ELLIPSES + np.array([1, -1, 2, 1, 0.1])
    reach = np.sqrt(start[:, 2] ** 2 - start[:, 3] ** 2) * [
        np.cos(start[:, 4]),
        np.sin(start[:, 4]),
    ]
    foci, lengths = np.stack([start[:, :2] - reach.T, start[:, :2] + reach.T], 1), 2 * start[:, 2]
    result = fs.cluster.fke(X, 2, m=m, solver="paper", init=start, max_iter=rounds, tol=0)
    for _ in range(rounds):
        foci, lengths = twins.fke_step(X, foci, lengths, m)
    assert_allclose(result.foci, foci, atol=atol)
    assert_allclose(2 * result.semi_axes[:, 0], lengths, atol=atol)


def ring_distances(X, rings):
    return twins.norms(X, rings[:, :2]) - rings[:, 2]


def ellipse_rows(result):
    return np.column_stack([result.centers, result.semi_axes, result.angles])


@pytest.mark.parametrize(("dtype", "atol"), [(np.float32, 2e-2), (np.float64, 1e-5)])
@pytest.mark.parametrize("shape", ["ring", "ellipse"])
def test_geometric_solvers_reach_the_least_squares_minimum(shape, dtype, atol):
    X = outlines(67).astype(dtype)
    if shape == "ring":
        start, distances = ELLIPSES[:, :3] * [1, 1, 0.8], ring_distances
        result = fs.cluster.fkr(X, 2, init=start, max_iter=200, tol=0)
        found = np.column_stack([result.centers, result.radii])
    else:
        start, distances = ELLIPSES + np.array([1, -1, 2, 1, 0.1]), twins.sampson_distances
        found = ellipse_rows(fs.cluster.fke(X, 2, init=start, max_iter=200, tol=0))

    def residuals(rows):  # eq. 1 with the best memberships put in, for m = 2
        return np.sum(distances(X, rows.reshape(2, -1)) ** -2, axis=1) ** -0.5

    expected = least_squares(residuals, found.astype(float).ravel(), xtol=1e-14, ftol=1e-14).x
    assert_allclose(found.ravel(), expected, atol=atol)


@pytest.mark.parametrize(
    ("kind", "rows"),
    [
        (_core.Kind.geometric_ring, [[1, 2, 19], [69, 9, 17]]),
        (_core.Kind.geometric_ellipse, [[1, 0, 27, 6, 15], [69, 9, 16, -2, 19]]),
    ],
)
def test_one_geometric_step_is_gauss_newton(kind, rows):
    X, rows = outlines(37), np.array(rows, float)

    def distances(rows):
        if kind is _core.Kind.geometric_ring:
            return ring_distances(X, rows)
        sizes, axes = np.linalg.eigh(rows[:, [2, 3, 3, 4]].reshape(-1, 2, 2))
        angles = np.arctan2(axes[:, 1, 0], axes[:, 0, 0])
        return twins.sampson_distances(X, np.column_stack([rows[:, :2], sizes, angles]))

    residuals, nudges = distances(rows), 1e-5 * np.eye(rows.shape[1])
    jacobian = np.stack([distances(rows + h) - distances(rows - h) for h in nudges], -1) / 2e-5
    roots = twins.memberships(residuals, 2)
    steps = [
        np.linalg.lstsq(roots[:, [k]] * jacobian[:, k], -roots[:, k] * residuals[:, k], rcond=None)[
            0
        ]
        for k in (0, 1)
    ]
    sums = _core.accumulate(X, None, Model(kind, 2), rows, 0)
    assert_allclose(_core.update(Model(kind), 2, rows, sums), rows + steps, atol=1e-6)


def test_sums_of_chunks_add_up():
    X, _, centers = blobs(3, 2, 100)
    kind = _core.Kind.center
    sums = sum(
        _core.accumulate(chunk, None, Model(kind, 2), centers, 0) for chunk in np.array_split(X, 7)
    )
    assert_allclose(_core.update(Model(kind), 2, centers, sums), twins.fcm_step(X, centers, 2))


def test_weights_count_as_repeats_and_nan_points_as_absent():
    X, _, centers = blobs(3, 2, 50)
    repeats = np.arange(len(X)) % 3
    expected = twins.fcm_step(np.repeat(X[5:], repeats[5:], axis=0), centers, 2)
    X[:5] = np.nan
    rows, *_ = _core.fit_from(X, repeats * 1.0, Model(m=2), centers, False, 1, 0, 0)
    assert_allclose(rows, expected)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(("per_blob", "features"), [(7, 1), (900, 2), (201, 5)])
def test_modes_are_fixed_points_of_eq_10(dtype, per_blob, features):
    X, _, centers = blobs(3, features, per_blob, seed=3)
    result = fs.cluster.mean_shift(X.astype(dtype), 4, tol=1e-6)
    assert len(result.centers) == 3
    assert twins.norms(centers, result.centers).min(axis=1).max() < 1
    inside = twins.norms(X, result.centers) <= 4
    assert_allclose(result.centers, inside.T @ X / inside.sum(axis=0)[:, None], atol=1e-4)
    assert_array_equal(result.labels, twins.norms(X, result.centers).argmin(axis=1))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_kmeans_with_many_centres(dtype):
    X = np.random.default_rng(0).random((3001, 3)).astype(dtype)
    labels = twins.norms(X, X[:40]).argmin(axis=1)
    found = fs.cluster.kmeans(X, 40, init=X[:40], max_iter=1, tol=0).centers
    assert_allclose(found, [X[labels == k].mean(axis=0) for k in range(40)], atol=1e-6)


def test_momentum_ends_at_a_fixed_point_and_never_climbs():
    X = np.random.default_rng(0).gamma(2, size=(5000, 3))
    result = fs.cluster.fcm(X, 6, tol=1e-9)
    assert_allclose(twins.fcm_step(X, result.centers, 2), result.centers, atol=1e-7)
    assert (np.diff(result.history) <= 1e-12 * result.objective).all()
