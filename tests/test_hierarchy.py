"""`hierarchy` and `segment`."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from skimage import data
from skimage.measure import label
from skimage.segmentation import find_boundaries

import datasets
import fuzzyseg as fs
from mosaics import mosaic
from samples import discs, photo, same_partition
from scoring import bsds_scores

SCORERS = pytest.mark.parametrize("scorer", ["auto", "classic"])


@pytest.fixture(scope="module")
def tree():
    return fs.hierarchy(data.chelsea())


def is_nested(fine, coarse):
    return len(np.unique(fine.astype(np.int64) << 32 | coarse)) == fine.max()


@pytest.mark.parametrize("min_size", [0, 300])
def test_cuts_are_exact_connected_and_nested(tree, min_size):
    coarser = np.ones((300, 451), np.int32)
    for count in (1, 2, 3, 10, 60):
        labels = tree.cut(count, min_size=min_size)
        assert_array_equal(labels, label(labels, connectivity=1))
        assert labels.max() == count
        assert np.bincount(labels.ravel())[1:].min() >= min_size
        assert is_nested(labels, coarser)
        coarser = labels


@pytest.mark.parametrize("threshold", [0, 0.1, 0.5, 1])
def test_boundaries_are_those_of_every_threshold(tree, threshold):
    labels = tree.cut(threshold=threshold)
    assert_array_equal(tree.boundaries() > threshold, find_boundaries(labels))
    assert_array_equal(labels, tree.cut(int(labels.max())))
    assert (labels.max() == 1) == (threshold == 1)


def test_segment_is_the_default_cut_and_trees_pickle(tree):
    assert_array_equal(fs.segment(data.chelsea()), pickle.loads(pickle.dumps(tree)).cut())


def test_counts_that_cannot_be_met(tree):
    with pytest.warns(UserWarning, match="returning fewer"):
        assert_array_equal(tree.cut(10**6), tree.cut(threshold=0))
    mask = discs((60, 67), (15, 15, 10), (40, 45, 15))
    with pytest.warns(UserWarning, match="2 separate pieces"):
        assert_array_equal(fs.segment(photo(), 1, mask=mask), mask)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_segments": 3, "threshold": 0.5}, "not both"),
        ({"threshold": 1.5}, "from 0 to 1, got 1.5"),
        ({"min_size": -1}, "min_size"),
        ({"scorer": "best"}, "scorer"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ValueError, match=message):
        fs.segment(photo(), **options)


@SCORERS
@pytest.mark.parametrize(
    ("shape", "channels", "noise"),
    [
        ((32, 32), 3, 2),
        ((90, 130), 1, 0),
        ((90, 130), 3, 15),
        ((60, 80), 40, 20),
        ((24, 30, 36), 1, 6),
    ],
)
def test_known_regions(scorer, shape, channels, noise):
    image, truth = mosaic(shape, 6, channels, noise, np.random.default_rng(123))
    assert fs.metrics.covering(truth, fs.segment(image, channel_axis=-1, scorer=scorer)) > 0.95


def test_a_region_that_shows_in_one_band_of_many():
    truth = np.arange(96).reshape(1, 96) // 16 + np.zeros((64, 1), int)
    assert same_partition(fs.segment(np.eye(6)[truth], channel_axis=-1), truth)


@SCORERS
@pytest.mark.parametrize("shape", [(120, 150), (30, 30, 30)])
def test_noise_is_one_region(scorer, shape):
    noise = np.random.default_rng(0).normal(size=shape)
    assert fs.segment(noise, channel_axis=None, scorer=scorer).max() == 1


@pytest.mark.parametrize(("shape", "channels"), [((900, 1300), 3), ((90, 110, 130), 1)])
def test_large_images_get_outlines_at_full_resolution(shape, channels):
    image, truth = mosaic(shape, 5, channels, 2, np.random.default_rng(1))
    valid = np.ones(shape, bool)
    valid[:7] = valid[40:53, 40:61] = False
    labels = fs.segment(image, channel_axis=-1, mask=valid)
    assert_array_equal(labels, label(labels, connectivity=1))
    assert_array_equal(labels > 0, valid)
    wrong = (1 - fs.metrics.covering(truth, labels, mask=valid)) * valid.sum()
    assert wrong < find_boundaries(truth).sum() / 10


def test_a_turned_photo_gives_about_the_same_regions():
    image = data.coffee()
    turned = np.rot90(fs.segment(np.rot90(image)), -1)
    assert fs.metrics.rand_index(fs.segment(image), turned) > 0.9


@pytest.mark.data("bsds")
@pytest.mark.parametrize(
    ("method", "bounds"),
    [(fs.segment, (0.63, 0.83, 1.5)), (fs.mean_shift_ncut, (0.58, 0.81, 1.72))],
)
def test_quality_on_the_validation_images(method, bounds):
    scores = bsds_scores((photo.references, method(photo.image)) for photo in datasets.bsds("val"))
    assert scores.covering >= bounds[0]
    assert scores.rand_index >= bounds[1]
    assert scores.variation <= bounds[2]


@pytest.mark.parametrize("side", [16, 32, 64])
def test_noise_makes_no_specks_on_a_thumbnail(side):
    halves = np.indices((side, side))[1] >= side // 2
    assert_array_equal(fs.segment(np.random.default_rng(0).normal(100 * halves, 5)), halves + 1)
