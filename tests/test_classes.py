"""K-means and FCM on pixels."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import fuzzyseg as fs
import twins
from samples import CLASS_METHODS, each, patches, photo, same_partition

BOTH = pytest.mark.parametrize("function", [fs.kmeans, fs.fcm])


def test_full_output_is_a_fixed_point_of_the_equations():
    image, _ = patches(noise=15)
    image[0, 0] = np.nan
    result = fs.fcm(image, 3, m=1.8, tol=1e-6, full_output=True)
    X = image.reshape(-1, 1)[1:]
    assert_allclose(twins.fcm_step(X, result.centers, 1.8), result.centers, atol=1e-3)
    expected = twins.memberships(twins.norms(X, result.centers), 1.8)
    assert_allclose(result.memberships.reshape(-1, 3), [[0, 0, 0], *expected], atol=1e-4)


@BOTH
def test_centers_are_in_the_colors_of_the_image(function):
    colors = np.array([[90, 10, 10, 255], [20, 40, 220, 255], [200, 250, 240, 255]], np.uint8)
    image = fs.Image(colors[patches()[1] - 1], channel_order="bgr")
    for init in ("auto", colors[::-1]):
        assert_allclose(function(image, 3, init=init, full_output=True).centers, colors, atol=0.01)


@BOTH
def test_init_decides_between_optima(function):
    image = np.repeat([[0, 100, 200]], 10, axis=1)
    options = {"m": 1.1} if function is fs.fcm else {}
    assert function(image, 2, init=[0, 150], **options)[0, 15] == 2
    assert function(image, 2, init=[50, 200], **options)[0, 15] == 1


@BOTH
def test_location_weight(function):
    stripes = np.tile([0, 100], (10, 20))
    assert same_partition(function(stripes, 2, location_weight=0.1), stripes)
    assert same_partition(function(stripes, 2, location_weight=20), np.indices((10, 40))[1] < 20)
    tall = fs.Image(stripes, spacing=(50, 1))
    assert same_partition(function(tall, 2, location_weight=20), np.indices((10, 40))[0] < 5)


@BOTH
def test_channel_weights(function):
    rows, columns = np.indices((20, 20))
    noise = np.random.default_rng(0).uniform(0, 1000, rows.shape)
    image = np.dstack([noise, rows < 10, 0 * columns, rows < 10, rows < 10])

    def labels(weights):
        return function(fs.Image(image, channel_axis=-1, channel_weights=weights), 2)

    assert not same_partition(labels(None), rows < 10)
    assert same_partition(labels([0, 1, 1, 1, 1]), rows < 10)
    assert same_partition(labels("standardize"), rows < 10)


@BOTH
def test_automatic_color_space(function):
    image = photo()
    raw = function(image, 4, color_space="raw")
    assert_array_equal(function(image, 4), function(image, 4, color_space="lab"))
    assert not same_partition(function(image, 4), raw)
    assert_array_equal(function(fs.Image(image, channel_order="bands"), 4), raw)
    assert fs.metrics.rand_index(raw, function(image - 100.0, 4)) > 0.999


@each(CLASS_METHODS)
def test_too_few_values(method):
    image = patches()[1] == 2
    with pytest.warns(UserWarning, match="n_clusters is 3.*only 2"):
        assert_array_equal(method(image), image + 1)


@BOTH
def test_isolated_dots_are_a_class_when_nothing_else_is(function):
    image = np.zeros((30, 30))
    image[::7, ::7] = 1
    assert_array_equal(function(image, 2), image + 1)
