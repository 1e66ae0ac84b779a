"""Mean-shift filtering and colour conversion against independent answers."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from skimage import color

import fuzzyseg as fs
import twins
from fuzzyseg._image import prepare
from samples import patches, photo

KERNELS = pytest.mark.parametrize("kernel", ["flat", "gaussian"])


def both(image, radius, range_radius, spacing=None, **options):
    source = fs.Image(image, channel_axis=-1, spacing=spacing)
    ours = fs.mean_shift_filter(source, radius, range_radius, color_space="raw", **options)
    return ours, twins.mean_shift_filter(image, radius, range_radius, spacing=spacing, **options)


@KERNELS
@given(
    st.lists(st.integers(1, 7), min_size=1, max_size=2),
    st.integers(1, 37),
    st.integers(1, 6),
    st.sampled_from([0.5, 1, 2.3, 5, 8, 9.5, 30]),
    st.booleans(),
)
def test_one_step_on_any_shape(kernel, leading, width, channels, radius, holes):
    rng = np.random.default_rng(width)
    image = rng.integers(0, 20, (*leading, width, channels)).astype(float)
    image[rng.random(image.shape[:-1]) < 0.2 * holes] = np.nan
    assert_allclose(*both(image, radius, 12.5, kernel=kernel, max_iter=1, tol=0), atol=1e-4)


@KERNELS
@pytest.mark.parametrize(
    ("shape", "channels", "radius", "spacing"),
    [
        ((23, 35), 3, 8, None),
        ((5, 131), 1, 3.47, None),  # at 3.5, a centre between two pixels has points on its rim
        ((35, 19), 7, 4.13, (1, 1.5)),
        ((9, 8, 11), 2, 3.1, (2, 1, 1)),
    ],
)
def test_to_convergence(kernel, shape, channels, radius, spacing):
    image = patches(shape, (channels,), noise=8)[0].astype(np.float32)
    image[3, 4] = np.nan
    ours, expected = both(
        image, radius, 12 * channels**0.5, spacing, kernel=kernel, max_iter=100, tol=0.01
    )
    # Rounding decides on a point at a window's very rim, and its pixel then takes another path.
    assert np.isclose(ours, expected, atol=1e-3, equal_nan=True).mean() > 0.99
    assert np.nanmean(np.abs(expected - image)) > 2


def test_travel_is_bounded():
    # Valid pixels get denser to the right, which draws every window that way.
    rows, columns = np.indices((17, 40))
    image = np.where(np.abs(rows - 8) <= columns / 4, columns, np.nan)[..., None]
    ours, expected = both(image, 5.3, 1000, kernel="flat", max_iter=200, tol=0)
    assert_allclose(ours, expected, atol=1e-3)
    assert np.nanmax(ours - image) < 2 * 5.3 + 1


@KERNELS
def test_a_tile_with_its_halo_has_the_bits_of_the_whole(kernel):
    image = np.tile(photo(), (2, 3, 1)).astype(np.float32)
    options = {"spatial_radius": 5, "range_radius": 9, "kernel": kernel}
    whole = fs.mean_shift_filter(image, **options)
    tile = fs.mean_shift_filter(image[:77, 23:170], **options)
    assert_array_equal(tile[:-15, 15:-15], whole[:62, 38:155])


@pytest.mark.parametrize("space", ["lab", "luv"])
def test_colors_match_scikit_image_and_come_back(space):
    image = np.random.default_rng(0).integers(0, 256, (9, 37, 3), np.uint8)
    image[0, :3] = [[0], [1], [255]]
    prepared = prepare(fs.Image(image), space, None, range_radius=1)
    expected = getattr(color, f"rgb2{space}")(image)
    assert_allclose(np.moveaxis(prepared.features[:, 0], 0, -1), expected, atol=0.03)
    assert_array_equal(prepared.image_of(prepared.features), image)


@pytest.mark.parametrize("kernel", ["flat", "gaussian"])
@pytest.mark.parametrize("shape", [(9, 21, 1), (7, 35, 3), (5, 18, 6), (3, 17, 11), (3, 4, 19, 2)])
def test_fast_steps_in_a_window_that_stays(kernel, shape):
    """The window is so small that its sample is all of it."""
    image = np.random.default_rng(0).uniform(0, 9, shape).astype(np.float32)
    image[1, 2] = np.nan
    radius = 4.4 * shape[-1] ** 0.5
    places = np.indices(shape[:-1]).reshape(len(shape) - 1, -1).T
    spatial = twins.norms(places, places) ** 2 / 2.1**2
    colors = modes = image.reshape(len(places), -1).astype(float)
    for _ in range(3):
        ranged = twins.norms(modes, colors) ** 2 / radius**2
        weights = np.exp(-2 * (spatial + ranged)) if kernel == "gaussian" else 1
        weights = np.where((spatial <= 1) & (ranged <= 1), weights, 0)
        with np.errstate(invalid="ignore"):
            modes = weights @ np.nan_to_num(colors) / weights.sum(axis=1, keepdims=True)
    options = {"kernel": kernel, "max_iter": 3, "tol": 0, "channel_axis": -1, "color_space": "raw"}
    found = fs.mean_shift_filter(image, 2.1, radius, quality="fast", **options)
    assert_allclose(found, modes.reshape(shape), atol=1e-4)
