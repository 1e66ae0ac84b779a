"""FCM's options, on tables and on images."""

import pickle
import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_digits
from sklearn.metrics import adjusted_rand_score

import fuzzyseg as fs
import twins
from fuzzy import dice, noisy_brain
from fuzzyseg.cluster import fcm
from samples import blobs, discs, patches, photo, same_partition


def test_25_blobs_on_20_seeds():
    X, labels, _ = blobs(25, 8, 100, seed=5)
    assert all(same_partition(fcm(X, 25, rng=seed).labels, labels) for seed in range(20))


@pytest.mark.parametrize(("count", "features", "m"), [(4, 3, 1.001), (6, 200, 2)])
def test_extremes_of_m_and_of_features(count, features, m):
    X, labels, _ = blobs(count, features, 100, seed=1, apart=5 if features > 3 else 12)
    result = fcm(X, count, m=m)
    assert same_partition(result.labels, labels)
    assert_allclose(result.memberships.sum(axis=1), 1)


def test_256_clusters_of_150000_points():
    places = 12.0 * np.indices((8, 8, 4)).reshape(3, -1).T
    X = np.random.default_rng(0).normal(places[np.arange(150_000) % 256]).astype(np.float32)
    result = fcm(X, 256)
    assert result.converged
    assert np.mean(twins.norms(places, result.centers).min(axis=1) < 1) > 0.98


@pytest.mark.parametrize("counts", ["auto", range(2, 9), [3, 5, 7]])
def test_the_count_is_chosen_by_xie_beni(counts):
    X, labels, _ = blobs(5, 4, 80, seed=2)
    result = fcm(X, counts)
    assert same_partition(result.labels, labels)
    index = fs.metrics.xie_beni(X, result.centers, result.memberships)
    assert min(result.validity.values()) == result.validity[5] == pytest.approx(index, rel=1e-3)


def test_validity_indices_by_hand():
    memberships = [[1, 0], [0.5, 0.5], [0, 0]]
    assert fs.metrics.partition_coefficient(memberships) == 0.75
    assert fs.metrics.partition_entropy(memberships) == pytest.approx(np.log(2) / 2)
    assert fs.metrics.xie_beni([[1], [2]], [[0], [4]], memberships[:2]) == (1 + 2) / 2 / 16


def test_automatic_m_keeps_the_digits_apart():
    X, labels = load_digits(return_X_y=True)
    result = fcm(X, 10, m="auto")
    assert 1.1 < result.m < 1.3
    assert adjusted_rand_score(labels, result.labels) > 0.6
    assert fcm(blobs(3, 2, 50)[0], 3, m="auto").m == 2


def parallel_blobs():
    rng = np.random.default_rng(0)
    along, across = rng.normal(0, 20, 600), rng.normal(np.repeat([0, 4], 300), 0.4)
    return np.c_[along + across, along - across, np.full(600, 7.3)], np.repeat([0, 1], 300)


def test_mahalanobis_finds_long_blobs_beside_a_constant_column():
    X, labels = parallel_blobs()
    assert not same_partition(fcm(X, 2).labels, labels)
    for seed in range(5):
        result = fcm(X, 2, metric="mahalanobis", rng=seed)
        assert same_partition(result.labels, labels)
        assert_array_equal(result.predict(X), result.labels)
        assert_allclose(result.centers[:, 2], 7.3)


def test_mahalanobis_is_a_fixed_point_of_gustafson_and_kessel():
    X = parallel_blobs()[0][:, :2]
    result = fcm(X, 2, metric="mahalanobis", tol=1e-10)
    weights, distances = result.memberships**2, []
    assert_allclose(weights.T @ X / weights.sum(axis=0)[:, None], result.centers, atol=1e-6)
    for center, weight in zip(result.centers, weights.T, strict=True):
        covariance = np.cov(X.T, aweights=weight, ddof=0)
        metric = np.sqrt(np.linalg.det(covariance)) * np.linalg.inv(covariance)
        distances.append(np.sqrt(np.einsum("ni,ij,nj->n", X - center, metric, X - center)))
    assert_allclose(result.memberships, twins.memberships(np.transpose(distances), 2), atol=1e-4)
    assert result.objective == pytest.approx(
        np.sum(weights * np.transpose(distances) ** 2), rel=1e-4
    )


def test_mahalanobis_with_flat_clusters():
    X = np.c_[np.tile(np.arange(30), 2), np.repeat([0, 5], 30)]
    assert same_partition(fcm(X, 2, metric="mahalanobis").labels, X[:, 1])


@pytest.mark.parametrize("noise_distance", [5, "auto"])
def test_outliers_take_no_centre(noise_distance):
    X, labels, centers = blobs(3, 2, 200, seed=1)
    outliers = np.random.default_rng(0).normal(0, 3000, (12, 2))
    result = fcm(np.vstack([X, outliers]), 3, noise_distance=noise_distance)
    assert (result.labels[600:] == -1).all()
    assert adjusted_rand_score(labels, result.labels[:600]) > 0.98
    assert twins.norms(centers, result.centers).min(axis=1).max() < 0.3


def test_weights_are_repeats_and_the_objective_falls():
    X, _, centers = blobs(3, 2, 50, apart=3)
    repeats = np.arange(len(X)) % 4
    options = {"init": centers, "max_iter": 9, "tol": 0}
    weighted, repeated = (
        fcm(X, 3, sample_weight=repeats, **options),
        fcm(X.repeat(repeats, 0), 3, **options),
    )
    for name in ("centers", "objective", "history"):
        assert_allclose(getattr(weighted, name), getattr(repeated, name))
    assert len(weighted.history) == 9
    assert (np.diff([*weighted.history, weighted.objective]) < 0).all()


def test_distinct_values_give_the_fit_of_all_pixels():
    image = np.tile(photo()[..., 0], (3, 3))
    expected = fcm(image.reshape(-1, 1), 4, tol=1e-7)
    result = fs.fcm(image, 4, tol=1e-6, full_output=True)
    assert_allclose(result.centers, expected.centers, atol=1e-2)
    assert_array_equal(result.labels.ravel(), expected.labels + 1)


def test_an_automatic_count_of_classes():
    result = fs.fcm(patches()[0], "auto", full_output=True)
    assert (result.labels.max(), list(result.validity)) == (3, list(range(2, 9)))


@pytest.mark.parametrize("shape", [(90, 120), (20, 30, 42)])
def test_smoothing_clears_noise_and_respects_the_mask(shape):
    image, truth = patches(shape, noise=25)
    valid = np.ones(shape, bool)
    valid[5:12, 5:20] = False
    expected, options = np.array([0, 2, 1, 3])[truth] * valid, {"mask": valid, "channel_axis": None}
    result = fs.fcm(image, 3, smoothing="auto", full_output=True, **options)
    assert (
        (result.labels != expected).mean()
        < 0.01
        < 0.1
        < (fs.fcm(image, 3, **options) != expected).mean()
    )
    assert_allclose(result.memberships.sum(axis=-1), valid, atol=1e-5)
    assert_array_equal(
        (pickle.loads(pickle.dumps(result)).memberships.argmax(-1) + 1) * valid, result.labels
    )
    assert_array_equal(
        fs.fcm(np.where(valid, image, 1e6), 3, smoothing="auto", **options), result.labels
    )


def test_smoothing_keeps_lines_and_drops_specks():
    truth = np.zeros((40, 60), int)
    truth[:, 30:] = truth[:, 10] = 1
    image = np.random.default_rng(0).normal(100 * truth, 4)
    image[20, [20, 45]] = [100, 0]
    assert_array_equal(fs.fcm(image, 2, smoothing=3), truth + 1)


def test_smoothing_does_not_reach_across_thick_slices():
    truth = np.indices((8, 20, 20))[0] % 2
    image = fs.Image(
        np.random.default_rng(0).normal(truth, 0.3), channel_axis=None, spacing=(6, 1, 1)
    )
    assert (fs.fcm(image, 2, smoothing=3) != truth + 1).mean() < 0.01


@pytest.mark.parametrize("shape", [(48, 48, 48), (128, 128)])
@pytest.mark.parametrize("levels", [(60, 110, 160), (0, 100, 140)])
def test_nested_spheres_under_a_ramp(shape, levels):
    places = np.indices(shape) / (shape[0] - 1)
    truth = 1 + np.digitize(-np.linalg.norm(places - 0.5, axis=0), [-0.45, -0.28])
    ramp = 0.6 + 0.8 * places[-1]
    image = np.random.default_rng(0).normal(np.take(levels, truth - 1) * ramp, 3)
    result = fs.fcm(image, 3, bias_field=True, channel_axis=None, full_output=True)
    assert (
        (result.labels != truth).mean()
        < 0.003
        < 0.02
        < (fs.fcm(image, 3, channel_axis=None) != truth).mean()
    )
    assert np.std((result.bias_field / ramp)[truth > 1]) < 0.01


def test_padding_is_named():
    inside = discs((80, 80), (40, 40, 25)) > 0
    image = patches((80, 80))[0] * inside
    with pytest.warns(UserWarning, match=r"fills the border.*mask=image != 0"):
        fs.fcm(image.astype(np.uint8), 3)
    assert fs.fcm(image, 3, mask=inside).max() == 3
    assert fs.fcm(inside, 2).max() == 2


@pytest.mark.data("brain")
def test_the_noisy_brain():
    image, truth = noisy_brain()
    _, grey, white = dice(
        truth, fs.fcm(image, 3, smoothing="auto", mask=truth > 0, channel_axis=None)
    )
    assert grey >= 0.90
    assert white >= 0.93


@pytest.mark.parametrize(
    "options",
    [
        {"metric": "cosine"},
        {"sample_weight": [1]},
        {"sample_weight": [-1] * 9},
        {"n_clusters": range(1, 4)},
        {"n_clusters": []},
    ],
)
def test_bad_options(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        fcm(**{"X": np.eye(9), "n_clusters": 2} | options)


@pytest.mark.parametrize("options", [{}, {"m": 5}, {"noise_distance": 5}])
def test_the_count_of_blobs_at_unequal_distances(options):
    X = np.random.default_rng(0).normal(
        np.repeat([[0, 0], [10, 0], [0, 10], [10, 10], [60, 60]], 200, 0)
    )
    assert len(fcm(X, range(2, 9), **options).centers) == 5


def test_an_automatic_noise_distance_survives_duplicates():
    assert (fcm(np.ones((20, 3)), 1, noise_distance="auto").labels == 0).all()
    X = np.vstack([np.zeros((600, 2)), blobs(2, 2, 200, seed=1)[0]])
    assert (fcm(X, 3, noise_distance="auto").labels >= 0).mean() > 0.99


def test_shading_without_noise():
    places = np.mgrid[-1:1:48j, -1:1:48j, -1:1:48j]
    truth = np.digitize(-np.linalg.norm(places, axis=0), [-0.9, -0.7, -0.45])
    image = np.take([0, 80, 120, 160], truth) * (1 + 0.4 * places[2])
    assert_array_equal(fs.fcm(image, 3, bias_field=True, mask=truth > 0, channel_axis=None), truth)


def test_float32_holds_a_large_fuzzifier_with_many_clusters():
    rng = np.random.default_rng(0)
    X, options = rng.normal(size=(500, 20)), {"init": rng.normal(size=(100, 20)) / 2, "m": 20}
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*coincide")
        single, double = (
            fs.cluster.fcm(X.astype(dtype), 100, max_iter=1, tol=0, **options) for dtype in "fd"
        )
    assert np.abs(single.centers - double.centers).max() < 1e-4
