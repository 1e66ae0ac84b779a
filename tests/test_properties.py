"""The conventions hold for every public function, on whatever arrays Hypothesis makes up."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from numpy.testing import assert_allclose, assert_array_equal
from skimage.measure import label

import fuzzyseg as fs
from samples import METHODS, OBJECT_METHODS, REGION_METHODS, each, same_partition
from twins import by_first_pixel

# Too few values, or a fit that is not fixed, may be warned of. NumPy's own warnings are faults.
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
DTYPES = st.sampled_from(["?", "u1", "i1", ">u2", "i4", "u8", "i8", "f2", "f4", ">f4", "f8"])
LAYOUTS = st.sampled_from(
    [
        np.asarray,
        np.asfortranarray,
        lambda array: array[::-1].copy()[::-1],
        lambda array: array.repeat(2, axis=-1)[..., ::2],
    ]
)


@st.composite
def images(draw):
    """An image, and where it has data. Values reach the ends of their type."""
    shape = draw(
        arrays.array_shapes(min_dims=2, max_dims=2, max_side=30)
        | arrays.array_shapes(min_dims=3, max_dims=3, max_side=7)
    )
    dtype, channels = np.dtype(draw(DTYPES)), draw(st.sampled_from([1, 1, 2, 3, 3, 4, 6]))
    values = arrays.from_dtype(dtype.newbyteorder("="), allow_infinity=False)
    palette = np.array(draw(st.lists(values, min_size=1, max_size=6)), dtype)
    rng = np.random.default_rng(draw(st.integers(0, 99)))
    often = rng.dirichlet([draw(st.sampled_from([0.1, 9]))] * len(palette))
    data = draw(LAYOUTS)(rng.choice(palette, (*shape, channels), p=often))
    data.flags.writeable = False
    mask = draw(st.none() | arrays.arrays(bool, shape))
    valid = ~np.isnan(data).any(axis=-1) & (True if mask is None else mask)
    return fs.Image(data, mask=mask, channel_axis=-1), valid


@st.composite
def point_sets(draw, features=None):
    dtype = np.dtype(draw(DTYPES))
    shape = draw(st.integers(1, 70)), features or draw(st.integers(1, 5))
    # Squares and sums of the points must fit their own type.
    bounds = {"min_value": -(2.0**50), "max_value": 2.0**50} if dtype.char in "fd" else {}
    values = arrays.from_dtype(
        dtype.newbyteorder("="), allow_nan=False, allow_infinity=False, **bounds
    )
    return draw(LAYOUTS)(draw(arrays.arrays(dtype, shape, elements=values)))


def label_pairs():
    shapes = st.shared(arrays.array_shapes(min_dims=2, max_dims=3, max_side=6))
    values = st.sampled_from([0, 1, 2, 3, 70_000, 2**31 - 1])
    labels = arrays.arrays(st.sampled_from(["i4", ">u4", "i8", "f8"]), shapes, elements=values)
    return st.tuples(labels, labels)


def check_labels(labels, valid):
    assert (labels.dtype, labels.shape) == (np.int32, valid.shape)
    assert_array_equal(labels > 0, valid)
    assert_array_equal(np.unique(labels[valid]), np.arange(1, labels.max() + 1))


@each(METHODS)
@settings(max_examples=25)
@given(images(), st.integers(1, 4))
def test_labels(method, case, count):
    image, valid = case
    labels = method(image, count)
    check_labels(labels, valid)
    if method in (REGION_METHODS | OBJECT_METHODS).values():
        assert_array_equal(labels, by_first_pixel(labels))
    if method in REGION_METHODS.values():
        assert label(labels, connectivity=1).max() == labels.max()
    plain = np.ascontiguousarray(np.where(valid[..., None], image.data, False))
    assert_array_equal(method(fs.Image(plain, mask=valid, channel_axis=-1), count), labels)


@given(
    images(),
    st.sampled_from(
        [{"smoothing": "auto"}, {"bias_field": True}, {"location_weight": 1}, {"m": "auto"}]
    ),
)
def test_fcm_options(case, options):
    image, valid = case
    result = fs.fcm(image, 3, full_output=True, **options)
    check_labels(result.labels, valid)
    assert_allclose(result.memberships.sum(axis=-1), valid, atol=1e-4)


@given(images())
def test_objects_found_unaided(case):
    image, valid = case
    labels = fs.split_objects(image)
    check_labels(labels, valid & (labels > 0))
    assert label(labels).max() == labels.max()


@given(images(), st.floats(0, 1))
def test_hierarchy(case, threshold):
    image, valid = case
    tree = fs.hierarchy(image)
    fine, coarse = tree.cut(threshold=threshold / 2), tree.cut(threshold=threshold)
    check_labels(fine, valid)
    assert same_partition(fine, fine * 1000 + coarse)
    assert ((tree.boundaries() >= 0) & (tree.boundaries() <= 1)).all()


@given(images(), st.sampled_from(["exact", "fast"]), st.sampled_from(["flat", "gaussian"]))
def test_filtering_and_painting_stay_within_the_data(case, quality, kernel):
    image, valid = case
    options = {"quality": quality, "kernel": kernel, **fs.pin_settings(image)}
    labels = fs.mean_shift(image, 4, min_size=3, **options)
    check_labels(labels, valid)
    for result in (fs.mean_shift_filter(image, 4, **options), fs.paint(labels, image)):
        assert (result.dtype, result.shape) == (image.data.dtype, image.data.shape)
        assert_array_equal(result[~valid], image.data[~valid])
        if valid.any():
            low, high = (float(end(image.data[valid])) for end in (np.min, np.max))
            slack = 1e-6 * max(-low, high) + 1e-300
            assert (
                low - slack
                <= float(result[valid].min())
                <= float(result[valid].max())
                <= high + slack
            )


@pytest.mark.parametrize("name", ["fcm", "kmeans", "fkr", "fke", "mean_shift"])
@given(data=st.data())
def test_point_sets(name, data):
    X = data.draw(point_sets(2 if name.startswith("fk") else None))
    count = data.draw(st.integers(1, 4))
    result = getattr(fs.cluster, name)(X, *[count] * (name != "mean_shift"))
    assert np.isfinite(result.centers).all()
    assert 0 <= result.labels.min() <= result.labels.max() < len(result.centers)
    assert_array_equal(result.predict(X), result.labels)
    if hasattr(result, "memberships"):
        assert_allclose(result.memberships.sum(axis=1), 1, atol=1e-4)
        assert 1 / count - 1e-4 <= fs.metrics.partition_coefficient(result.memberships) <= 1 + 1e-4
        assert -1e-4 <= fs.metrics.partition_entropy(result.memberships) <= np.log2(count) + 1e-4


@given(label_pairs())
def test_functions_of_labels(pair):
    first, second = pair
    agree = same_partition(first, second)
    assert (fs.metrics.rand_index(first, second) == pytest.approx(1)) == agree
    assert (fs.metrics.covering(first, second) == pytest.approx(1)) == agree
    assert (fs.metrics.variation_of_information(first, second) == pytest.approx(0)) == agree
    assert same_partition(fs.match_labels(first, second), second)
    table = fs.measure(first)
    assert table["size"].tolist() == [np.sum(first == value) for value in table["label"]]
    assert table["size"].sum() == np.count_nonzero(first)
    if first.any():
        assert fs.metrics.misclassification(first, first).mean == 0
        other = np.where(first > 0, np.maximum(second, 1), 0)
        merged = fs.fcre_merge(fs.Image(second, channel_axis=None), first, other)
        check_labels(merged, first > 0)
