"""Rings and ellipses, found unaided."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import linear_sum_assignment
from skimage import data, feature
from sklearn.metrics import adjusted_rand_score

import datasets
import fuzzyseg as fs
import twins
from fuzzyseg.cluster import fke, fkr
from samples import ellipse

BOTH = pytest.mark.parametrize("function", [fkr, fke])
# Rows of the centre, the semi-axes and the angle.
RINGS = {
    "separate": [(0, 0, 9, 9, 0), (40, 0, 14, 14, 0), (10, 50, 20, 20, 0)],
    "interlocking": [(0, 0, 15, 15, 0), (18, 4, 15, 15, 0), (36, 0, 15, 15, 0)],
    "concentric": [(0, 0, 8, 8, 0), (0, 0, 14, 14, 0), (0, 0, 20, 20, 0)],
    "nested": [(0, 0, 30, 30, 0), (12, 0, 10, 10, 0), (-14, 3, 7, 7, 0)],
}
ELLIPSES = {
    "separate": [(0, 0, 30, 10, 0.5), (70, 0, 20, 14, 2), (20, 60, 25, 9, 1)],
    "interlocking": [(0, 0, 30, 10, 0.2), (5, 0, 30, 10, 1.7), (30, 20, 25, 14, 2.5)],
    "concentric": [(0, 0, 12, 6, 1), (0, 0, 24, 12, 1), (0, 0, 36, 18, 1)],
    "nested": [(0, 0, 45, 28, 0), (20, 0, 14, 7, 1.2), (-17, 3, 15, 9, 0.3)],
}


def scatter(shapes, noise=0.3, clutter=0.0, count=120, seed=0):
    X = np.vstack(
        [ellipse(s[:2], s[2:4], s[4], count, noise, seed=seed + i) for i, s in enumerate(shapes)]
    )
    extra = round(len(X) * clutter / (1 - clutter))
    return np.vstack([X, np.random.default_rng(seed).uniform(X.min(0), X.max(0), (extra, 2))])


def assert_found(result, shapes, atol=0.5):
    sizes = result.semi_axes if hasattr(result, "semi_axes") else np.c_[result.radii, result.radii]
    errors = twins.norms(np.array(shapes)[:, :4], np.hstack([result.centers, sizes]))
    assert errors.shape == (len(shapes), len(shapes))
    assert errors[linear_sum_assignment(errors)].max() < atol


@pytest.mark.parametrize("layout", RINGS)
@pytest.mark.parametrize("count", [3, "auto"])
@pytest.mark.parametrize(("function", "layouts"), [(fkr, RINGS), (fke, ELLIPSES)])
def test_every_layout_on_every_seed(function, layouts, count, layout):
    for seed in range(10):
        result = function(scatter(layouts[layout], seed=seed), count, rng=seed)
        assert_found(result, layouts[layout])
        assert result.n_iter < 50


def test_a_short_noisy_arc():
    arcs = [ellipse((0, 0), (50, 50), 0, 60, 1, np.pi / 4, seed) for seed in range(20)]
    assert np.median([fkr(arc, 1).radii[0] for arc in arcs]) == pytest.approx(50, rel=0.1)


@pytest.mark.parametrize("count", [3, "auto"])
def test_partial_arcs_and_their_coverage(count):
    turns = [0.3, 0.5, 1]
    shapes = [(60 * i, 0, 20, 20, i) for i in range(3)]
    X = np.vstack(
        [
            ellipse(s[:2], s[2:4], s[4], 150, 0.2, 2 * np.pi * t)
            for s, t in zip(shapes, turns, strict=True)
        ]
    )
    result = fkr(X, count)
    assert_found(result, shapes)
    assert_allclose(result.coverages, turns, atol=0.03)
    assert_allclose(result.residuals, 0.2, atol=0.03)


def test_a_small_circle_in_map_coordinates():
    assert_found(fkr(ellipse((5e5, 4e6), (5, 5)), 1), [(5e5, 4e6, 5, 5)], 1e-6)


@pytest.mark.parametrize("degrees", [0, 30, 90, 150])
def test_an_ellipse_redrawn_from_the_result(degrees):
    truth = np.array([[3, 4, 30, 10, np.radians(degrees)]])
    result = fke(scatter(truth, noise=0.2), 1)
    redrawn = ellipse(result.centers[0], result.semi_axes[0], result.angles[0])
    assert np.abs(twins.sampson_distances(redrawn, truth)).max() < 0.2


@pytest.mark.parametrize("angle", [0, 1])
def test_half_an_ellipse_stays_bounded(angle):
    for seed in range(10):
        half = ellipse((0, 0), (30, 10), angle, 100, 0.3, np.pi, seed)
        assert_found(fke(half, 1, rng=seed), [(0, 0, 30, 10)], 2.5)


@pytest.mark.parametrize("count", [3, "auto"])
@pytest.mark.parametrize("noise_distance", ["auto", 1.0])
def test_three_ellipses_in_clutter(count, noise_distance):
    for seed in range(10):
        X = scatter(ELLIPSES["separate"], clutter=0.3, seed=seed)
        result = fke(X, count, noise_distance=noise_distance, rng=seed)
        assert_found(result, ELLIPSES["separate"])
        assert (result.labels[:360] >= 0).mean() > 0.95
        assert (result.labels[360:] == -1).mean() > 0.8
        assert_array_equal(result.predict(X), result.labels)


def test_noise_takes_its_share_as_one_more_cluster():
    X = scatter(RINGS["separate"], clutter=0.3)
    result = fkr(X, 3, noise_distance=2)
    distances = np.c_[twins.norms(X, result.centers) - result.radii, np.full(len(X), 2)]
    assert_allclose(result.memberships, twins.memberships(distances, 2)[:, :3], atol=1e-9)


@BOTH
def test_thirty_shapes(function):
    rng = np.random.default_rng(0)
    major = rng.uniform(12, 25, 30)
    minor = major * (1 if function is fkr else rng.uniform(0.5, 0.9, 30))
    places = 42 * np.indices((5, 6)).reshape(2, -1).T + rng.normal(0, 5, (30, 2))
    shapes = np.column_stack([places, major, minor, rng.uniform(0, 3, 30)])
    assert_found(function(scatter(shapes, clutter=0.1), "auto", noise_distance="auto"), shapes)


@pytest.mark.parametrize("count", [3, "auto"])
def test_spheres(count):
    directions = np.random.default_rng(0).normal(size=(3, 400, 3))
    directions /= np.linalg.norm(directions, axis=2, keepdims=True)
    centers, radii = np.array([[0, 0, 0], [1, 0, 0], [14, 3, 2]]), np.array([5, 11, 9])
    X = centers[:, None] + directions * np.random.default_rng(1).normal(radii, 0.1, (1, 400, 3)).T
    result = fkr(X.reshape(-1, 3), count)
    assert_allclose(np.c_[result.centers, result.radii], np.c_[centers, radii], atol=0.05)
    assert (result.coverages > 0.9).all()


@pytest.mark.parametrize("count", [24, "auto"])
@BOTH
def test_the_coins_in_an_edge_map(function, count):
    coins = fs.measure(fs.split_objects(data.coins()))
    X = np.argwhere(feature.canny(data.coins()))
    result = function(X, count, noise_distance="auto")
    radii = np.sqrt(coins["size"] / np.pi)
    assert_found(result, np.c_[coins["centroid_0"], coins["centroid_1"], radii, radii], 5)
    assert 0.6 < (result.labels == -1).mean() < 0.8


@BOTH
def test_clutter_alone_has_no_shapes(function):
    X = np.random.default_rng(0).random((3000, 2))
    result = function(X, "auto", noise_distance="auto")
    assert (result.centers.shape, result.memberships.shape) == ((0, 2), (3000, 0))
    assert (result.labels == -1).all()


@pytest.mark.parametrize("solver", ["geometric", "paper"])
def test_radius_range_keeps_a_straight_edge_from_being_a_circle(solver):
    line = np.c_[np.linspace(-200, 200, 400), np.random.default_rng(0).normal(40, 0.2, 400)]
    X = np.vstack([ellipse((0, 0), (15, 15), noise=0.2), line])
    options = {"radius_range": (5, 30), "solver": solver}
    assert_found(fkr(X, 1, noise_distance="auto", **options), [(0, 0, 15, 15)])
    assert 5 <= fkr(line, 1, max_iter=50, tol=0, **options).radii[0] <= 30
    axes = fke(line, 1, max_iter=50, tol=0, **options).semi_axes
    assert 5 - 1e-9 <= axes.min() <= axes.max() <= 30 + 1e-9


@BOTH
def test_collinear_points_warn(function):
    with pytest.warns(UserWarning, match="lie on a line"):
        result = function(np.arange(50)[:, None] * [1, 2], 1)
    assert np.isfinite(np.c_[result.centers, result.residuals]).all()
    assert np.isfinite(result.memberships).all()


@pytest.mark.data("points")
@pytest.mark.parametrize("name", ["circles", "olympic", "isolation"])
def test_the_count_of_the_public_ring_sets(name):
    X, labels = datasets.rings(f"wut_{name}")
    given = fkr(X, int(labels.max()))
    for seed in (0, 1, 2, 7, 39):  # the last two grow a shell from points of the Olympic rings
        found = fkr(X, "auto", rng=seed)
        assert len(found.centers) == len(given.centers)
        assert adjusted_rand_score(given.labels, found.labels) > 0.95


@pytest.mark.parametrize(
    "options",
    [{"radius_range": (5, 2)}, {"radius_range": 3}, {"noise_distance": 0}, {"init": [[0, 0, 1]]}],
)
def test_bad_options(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        fkr(scatter(RINGS["nested"]), "auto", **options)


def test_shapes_beyond_radius_range_are_not_counted():
    line = np.c_[np.linspace(-60, 60, 150), np.random.default_rng(0).normal(40, 0.3, 150)]
    X = np.vstack([ellipse((0, 0), (20, 20), noise=0.3), line])
    assert_found(fkr(X, "auto", noise_distance="auto", radius_range=(5, 30)), [(0, 0, 20, 20)])


def test_a_far_outlier_hides_no_shape():
    X = np.vstack([scatter(RINGS["separate"]), [1e7, 1e7]])
    assert_found(fkr(X, "auto", noise_distance="auto"), RINGS["separate"])


@pytest.mark.parametrize("sigma", [2, 3])
def test_the_coins_in_smoother_edge_maps(sigma):
    X = np.argwhere(feature.canny(data.coins(), sigma))
    assert len(fkr(X, "auto", noise_distance="auto", radius_range=(15, 40)).radii) == 24


@pytest.mark.parametrize(
    ("fit", "semi_axes"), [(fs.cluster.fkr, (25, 25)), (fs.cluster.fke, (25, 15))]
)
def test_the_scatter_of_dense_shapes_is_no_further_shape(fit, semi_axes):
    centers = 70 * np.indices((3, 4)).reshape(2, -1).T
    X = np.vstack([ellipse(at, semi_axes, 0, 1500, 0.5, seed=i) for i, at in enumerate(centers)])
    assert len(fit(X, "auto").centers) == 12
