"""Mean shift, its two hybrids and plain Ncut as users call them."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from skimage import measure

import datasets
import fuzzyseg as fs
from samples import patches, photo, same_partition

PHOTO = photo()


@pytest.mark.parametrize("dtype", ["u1", ">u2", "i1", "i8", "f2", "f4", "f8"])
def test_filter_keeps_dtype_and_edges_and_removes_noise(dtype):
    noisy, truth = patches(channels=(3,))
    image = (noisy / 2).round().astype(dtype)
    filtered = fs.mean_shift_filter(image)
    assert (filtered.dtype, filtered.shape) == (image.dtype, image.shape)
    clean = np.array([0, 45, 15, 75])[truth][..., None]
    assert np.abs(filtered - clean).mean() < np.abs(image - clean).mean() / 2


@pytest.mark.parametrize("value", [True, 201, 0.1, np.float32(1e-30), 1e300])
@pytest.mark.parametrize("shape", [(1, 1), (5, 19), (5, 19, 3)])
def test_filter_leaves_constants_alone(value, shape):
    image = np.full(shape, value)
    assert_array_equal(fs.mean_shift_filter(image), image)


def test_filter_returns_the_layout_it_was_given():
    expected, grey = fs.mean_shift_filter(PHOTO), PHOTO[..., 1]
    alpha = np.full(grey.shape, 255, np.uint8)
    bgra = fs.Image(np.dstack([PHOTO[..., ::-1], alpha]), channel_order="bgr")
    assert_array_equal(fs.mean_shift_filter(bgra), np.dstack([expected[..., ::-1], alpha]))
    assert_array_equal(fs.mean_shift_filter(PHOTO.T, channel_axis=0).shape, PHOTO.T.shape)
    as_rgb = fs.mean_shift_filter(np.dstack([grey] * 3))
    assert_array_equal(as_rgb, np.dstack([fs.mean_shift_filter(grey)] * 3))


@pytest.mark.parametrize("dtype", [np.uint8, np.int64])
def test_filter_keeps_pixels_without_data(dtype):
    image = np.ma.masked_array(PHOTO.astype(dtype))
    image[5:9, :, 0] = np.iinfo(dtype).max
    image[5:9, :, 0] = np.ma.masked
    filtered = fs.mean_shift_filter(image)
    assert_array_equal(filtered.mask, image.mask)
    assert_array_equal(filtered.data[5:9], image.data[5:9])


def test_explicit_radius_of_colors_is_in_lab_units_at_any_depth():
    def filtered(image, white):
        return fs.mean_shift_filter(image, 4, 8) * (255 / white)

    expected, wide = filtered(PHOTO / 255, 1), PHOTO.astype(np.uint16)
    twelve_bits = fs.Image(wide * 16, value_range=(0, 255 * 16))
    for image, white in [(PHOTO * 1.0, 255), (wide * 257, 65535), (twelve_bits, 255 * 16)]:
        assert np.abs(filtered(image, white) - expected).mean() < 0.05
    assert np.abs(filtered(wide * 16, 255 * 16) - expected).mean() > 1


def test_explicit_radius_of_raw_data_is_in_its_own_units():
    step = np.repeat([[1000.0, 1010]], 4, axis=1)
    assert_array_equal(fs.mean_shift_filter(step, 20, 9.9), step)
    assert_allclose(fs.mean_shift_filter(step, 20, 10), 1005)


def test_min_size():
    for min_size in (5, 60):
        assert np.bincount(fs.mean_shift(PHOTO, min_size=min_size).ravel())[1:].min() >= min_size
    assert fs.mean_shift(PHOTO, min_size=10**9).max() == 1


@pytest.mark.parametrize("function", [fs.mean_shift_kmeans, fs.mean_shift_ncut])
def test_hybrids_group_whole_regions(function):
    regions = fs.mean_shift(PHOTO)
    labels = function(PHOTO, 4)
    assert labels.max() == 4
    assert len(np.unique(regions * 10 + labels)) == regions.max()
    for given in (regions, regions * 1.0, regions.astype(np.int64) << 33):
        assert_array_equal(function(PHOTO, 4, regions=given), labels)
    assert_array_equal(function(PHOTO, 4, regions=regions - 1) == 0, regions == 1)


def test_kmeans_stage_weighs_regions_by_area():
    image = np.repeat([[0, 40, 100]], [500, 500, 1], axis=1)
    assert same_partition(fs.mean_shift_kmeans(image, 2, regions=image + 1), image > 0)


def test_automatic_ncut_stops_at_the_real_regions():
    image, truth = patches()
    assert_array_equal(fs.mean_shift_ncut(image), truth)
    assert fs.mean_shift_ncut(np.ones((50, 50))).max() == 1


@pytest.mark.parametrize("function", [fs.ncut, fs.mean_shift_ncut])
def test_ncut_splits_separate_pieces_first(function):
    image, truth = patches()
    image[20] = np.nan
    rows = np.indices(truth.shape)[0]
    halves = (rows < 20) + 2 * (rows > 20)
    assert_array_equal(function(image, 2), halves)
    with pytest.warns(UserWarning, match="2 separate pieces"):
        assert_array_equal(function(image, 1), halves)


def test_more_segments_than_regions():
    with pytest.warns(UserWarning, match="n_segments is 9.*only 3"):
        assert fs.mean_shift_ncut(patches()[0], 9).max() == 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"spatial_radius": 1e6}, "spatial_radius must be above 0 and at most 128, got 1000000"),
        ({"spatial_radius": 33, "channel_axis": None}, "at most 32"),
        ({"spatial_radius": 0}, "spatial_radius"),
        ({"range_radius": 0}, "range_radius"),
        ({"range_radius": np.inf}, "range_radius must be finite"),
        ({"kernel": "box"}, "kernel"),
        ({"max_iter": 0}, "max_iter"),
        ({"min_size": -1}, "min_size"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ValueError, match=message):
        fs.mean_shift(PHOTO, **options)


def test_a_stray_or_a_slight_undershoot_does_not_change_the_color_space():
    grey = np.dstack([PHOTO[..., 1]] * 3).astype(np.uint16)
    for image, value in [(grey, 60000), (PHOTO / 255, -0.02)]:
        altered = image.copy()
        altered[3, 3, 2] = value
        assert (
            fs.metrics.rand_index(fs.mean_shift(image, 8, 8), fs.mean_shift(altered, 8, 8)) > 0.99
        )


def test_the_automatic_radius_favours_no_axis():
    stripes = np.tile([0.0, 1], (40, 20))
    assert fs.mean_shift(stripes).max() == fs.mean_shift(stripes.T).max() == 40


@pytest.mark.parametrize("function", [fs.mean_shift_ncut, fs.segment])
@pytest.mark.parametrize("axis", [0, 1, 2])
def test_a_volume_of_one_slice_is_a_picture(function, axis):
    grey = PHOTO[..., 1]
    labels = function(np.expand_dims(grey, axis), channel_axis=None).squeeze()
    assert fs.metrics.rand_index(function(grey), labels) > 0.97


@pytest.mark.parametrize("shape", [(60, 66), (59, 67), (9, 67)])
@pytest.mark.parametrize("min_size", [0, 7, 50])
@pytest.mark.parametrize("masked", [False, True])
def test_fast_regions_keep_the_conventions(shape, min_size, masked):
    image = photo()[: shape[0], : shape[1]]
    mask = np.indices(shape)[1] != 30 if masked else None
    labels = fs.mean_shift(image, quality="fast", min_size=min_size, mask=mask)
    assert_array_equal(labels, measure.label(labels, connectivity=1))
    assert np.bincount(labels.ravel())[1:].min() >= min_size
    assert labels.max() > 2


@pytest.mark.parametrize("shift", [0, 1])
def test_fast_outlines_are_true_to_the_pixel(shift):
    truth = np.ones((71, 90), int)
    truth[10 + shift : 40, 21 + shift : 60], truth[45:, 30 + shift :] = 2, 3
    image = np.random.default_rng(0).normal(60 * truth, 2)
    assert_array_equal(fs.mean_shift(image, quality="fast"), truth)


@pytest.mark.parametrize("side", [5, 7, 8])
@pytest.mark.parametrize("corner", [10, 11])
def test_fast_keeps_small_regions_wherever_they_lie(side, corner):
    image = np.full((65, 64), 255, np.uint8)
    image[corner : corner + side, corner : corner + side], image[-2:] = 0, 99
    assert same_partition(fs.mean_shift(image, quality="fast"), image)


@pytest.mark.data("bsds")
def test_fast_regions_score_as_the_exact_ones_do():
    photos = list(datasets.bsds("val"))[::4]
    exact, fast = (
        np.mean(
            [fs.metrics.covering(p.references, fs.mean_shift(p.image, quality=q)) for p in photos]
        )
        for q in ("exact", "fast")
    )
    assert fast > exact - 0.01
