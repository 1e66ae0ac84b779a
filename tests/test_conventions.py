"""The rules that hold for every image function."""

import warnings

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from skimage.measure import label

import fuzzyseg as fs
from samples import CLASS_METHODS, METHODS, OBJECT_METHODS, REGION_METHODS, each, patches, photo
from twins import by_first_pixel

PHOTO = photo()
GREY = PHOTO[..., 1]
WITH_FILTER = METHODS | {"mean_shift_filter": fs.mean_shift_filter}
BY_COLOR = CLASS_METHODS | REGION_METHODS


def with_alpha(image, value=255):
    return np.dstack([image, np.full(image.shape[:2], value, image.dtype)])


@each(METHODS)
def test_labels_are_int32_without_gaps(method):
    labels = method(PHOTO)
    assert (labels.dtype, labels.shape) == (np.int32, GREY.shape)
    assert_array_equal(np.unique(labels), np.arange(1, labels.max() + 1))


@each(REGION_METHODS | OBJECT_METHODS)
def test_regions_and_objects_are_ordered_by_first_pixel(method):
    labels = method(PHOTO, 5)
    assert_array_equal(labels, by_first_pixel(labels))


@each(REGION_METHODS)
def test_regions_are_connected(method):
    labels = method(PHOTO, 9)
    assert label(labels, connectivity=1).max() == labels.max()


@each(BY_COLOR)
@pytest.mark.parametrize(
    ("shape", "channels"),
    [((40, 54), ()), ((40, 54), (6,)), ((9, 12, 30), ()), ((9, 12, 30), (3,))],
)
def test_known_regions_in_pictures_and_volumes(method, shape, channels):
    image, truth = patches(shape, channels, noise=2)
    expected = np.array([0, 2, 1, 3])[truth] if method in CLASS_METHODS.values() else truth
    assert_array_equal(method(image, channel_axis=-1 if channels else None), expected)


@each(METHODS)
def test_the_same_picture_stored_otherwise(method):
    expected, grey = method(PHOTO), method(GREY)
    assert_array_equal(method(fs.Image(PHOTO[..., ::-1], channel_order="bgr")), expected)
    assert_array_equal(
        method(fs.Image(with_alpha(PHOTO[..., ::-1]), channel_order="bgr")), expected
    )
    assert_array_equal(method(with_alpha(PHOTO)), expected)
    assert_array_equal(method(np.moveaxis(PHOTO, 2, 0).copy(), channel_axis=0), expected)
    for stored in (np.dstack([GREY] * 3), with_alpha(np.dstack([GREY] * 3)), with_alpha(GREY)):
        assert_array_equal(method(stored), grey)


@each(METHODS)
def test_any_dtype_and_layout(method, tmp_path):
    small = GREY // 2
    expected = method(small)
    np.save(tmp_path / "grey.npy", small)
    unaligned = np.ndarray(small.shape, np.float32, bytearray(4 * small.size + 1), 1)
    unaligned[:] = small
    for stored in (
        *(small.astype(t) for t in ("i1", ">u2", "i2", "u4", "i8", "f2", ">f4", np.longdouble)),
        np.asfortranarray(small),
        small[::-1, ::-1].copy()[::-1, ::-1],
        np.load(tmp_path / "grey.npy", mmap_mode="r"),
        unaligned,
    ):
        assert_array_equal(method(stored), expected)


@each(BY_COLOR)
@pytest.mark.parametrize("image", [PHOTO, GREY], ids=["color", "grey"])
def test_scale_does_not_matter(method, image):
    expected, wide = method(image), image.astype(np.uint16)
    for scaled in (wide * 257, wide * 16, image / 255, image * np.float32(1), image * 1e-200):
        assert fs.metrics.rand_index(expected, method(scaled)) > 0.995


@each(BY_COLOR)
def test_a_large_offset_loses_nothing(method):
    assert fs.metrics.rand_index(method(GREY), method(GREY + 1e12)) > 0.995


@each(METHODS)
def test_masks_nan_and_numpy_ma_agree_and_hide_values(method):
    valid = np.ones(GREY.shape, bool)
    valid[10:25, 20:41] = False
    expected = method(PHOTO, mask=valid)
    assert_array_equal(expected > 0, valid)
    junk, holed = PHOTO.astype(np.float32), PHOTO.astype(np.float32)
    junk[~valid] = [-1e30, np.inf, 7]
    holed[~valid, 1] = np.nan
    hidden = np.ma.masked_array(junk, np.dstack([~valid] * 3))
    floats = method(PHOTO.astype(np.float32), mask=valid)
    for found in (method(junk, mask=255 * valid), method(holed), method(hidden)):
        assert_array_equal(found, floats)
    assert_array_equal(method(fs.Image(PHOTO, mask=valid), mask=np.ones_like(valid)), expected)


@each(BY_COLOR)
def test_a_masked_frame_equals_a_crop(method):
    framed = np.pad(PHOTO * 1.0, ((3, 9), (5, 2), (0, 0)), constant_values=np.nan)
    assert_array_equal(method(framed)[3:-9, 5:-2], method(PHOTO * 1.0))


@each(BY_COLOR)
@pytest.mark.parametrize("stray", [5000, 1e30, -1e30])
def test_stray_pixels_are_labelled_and_change_nothing(method, stray):
    image, _ = patches()
    expected = method(image)
    image[[5, 20, 20], [7, 30, 31]] = stray
    labels = method(image)
    assert labels.min() == 1
    assert_array_equal(labels[image != stray], expected[image != stray])


@each(CLASS_METHODS)
def test_a_real_spot_keeps_its_class(method):
    image, _ = patches((200, 300))
    image[50:55, 50:55] = 5000
    assert_array_equal(method(image, 4) == 4, image == 5000)


@each(METHODS)
@pytest.mark.parametrize("shape", [(1, 1), (1, 40), (40, 1), (9, 9), (9, 9, 3)])
@pytest.mark.parametrize("value", [0, 7.5])
def test_constant_images(method, shape, value):
    assert_array_equal(method(np.full(shape, value), 1), np.ones(shape[:2]))


@each(BY_COLOR)
def test_one_row(method):
    row = np.repeat([[10, 200]], 30, axis=1)
    assert_array_equal(method(row, 2), 1 + (row > 10))
    assert_array_equal(method(row.T, 2), 1 + (row.T > 10))


@each(METHODS)
def test_an_empty_mask_gives_no_labels(method):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*only 0 distinct")
        assert_array_equal(method(PHOTO, mask=np.zeros(GREY.shape, bool)), np.zeros(GREY.shape))


@each(WITH_FILTER)
def test_inputs_are_not_changed(method):
    image, mask = PHOTO.astype(np.float32), GREY > 2
    image.flags.writeable = mask.flags.writeable = False
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*separate pieces")
        method(image, mask=mask)
    assert_array_equal(image, PHOTO)
    assert_array_equal(mask, GREY > 2)


@each(WITH_FILTER)
@pytest.mark.parametrize(
    ("image", "options", "error", "message"),
    [
        (np.zeros((0, 4)), {}, ValueError, r"empty, got shape \(0, 4\)"),
        (np.zeros(9), {}, ValueError, "dimensions"),
        (np.zeros((9, 9, 9)), {}, ValueError, "channel_axis=None for a volume"),
        (np.zeros((3, 3, 3, 3)), {"channel_axis": None}, ValueError, "spatial dimensions"),
        (PHOTO, {"channel_axis": 3}, ValueError, "channel_axis.*got 3"),
        (PHOTO, {"mask": np.ones((2, 2))}, ValueError, r"mask must have shape \(60, 67\), got"),
        (np.array([[1, np.inf]]), {}, ValueError, "infinity"),
        (np.ones((4, 4), complex), {}, TypeError, "complex"),
        ("photo.png", {}, TypeError, "got str"),
        (PHOTO, {"color_space": "hsv"}, ValueError, "got 'hsv'"),
        (PHOTO[..., :2], {"color_space": "lab"}, ValueError, "2 channels"),
        (np.broadcast_to(0, (50_000, 50_000)), {}, ValueError, "at most 2147483646 pixels"),
        (PHOTO, {"n_threads": -1}, ValueError, "n_threads"),
    ],
)
def test_bad_input(method, image, options, error, message):
    with pytest.raises(error, match=message):
        method(image, **options)


@each({name: method for name, method in METHODS.items() if name != "mean_shift"})
def test_a_count_below_one(method):
    with pytest.raises(ValueError, match=r"n_\w+ must be at least 1.*got 0"):
        method(PHOTO, 0)


@pytest.mark.parametrize(
    "options",
    [
        {"spacing": (1, 0)},
        {"spacing": (1, 1, 1)},
        {"value_range": (5, 5)},
        {"channel_order": "grb"},
        {"channel_weights": [0, 0, 0]},
        {"channel_weights": [1, 1]},
    ],
)
def test_bad_image_options(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        fs.kmeans(fs.Image(PHOTO, **options), 2)
