"""`fuzzyseg.plot`, and `paint`."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

import fuzzyseg as fs
from samples import discs, ellipse, photo, same_partition

PHOTO = photo()


def drawn(ax):
    return np.asarray(ax.images[0].get_array())


@pytest.mark.parametrize("dtype", ["u1", ">u2", "i8", "f4"])
def test_paint_gives_each_region_its_mean(dtype):
    labels, image = fs.mean_shift(PHOTO) - 1, PHOTO.astype(dtype)
    means = np.stack([ndimage.mean(PHOTO[..., c], labels, labels) for c in range(3)], axis=-1)
    expected = np.where(labels[..., np.newaxis] > 0, means, PHOTO)
    assert fs.paint(labels, image, out=image) is image
    assert_allclose(image, expected, atol=1e-4 if dtype == "f4" else 0.5)


def test_labels():
    labels = fs.segment(PHOTO, 9)
    colors = drawn(fs.plot.labels(labels, ax=Figure().subplots()))
    assert same_partition(colors @ [1, 256, 65536], labels)
    means = drawn(fs.plot.labels(labels, PHOTO, style="mean", ax=Figure().subplots()))
    assert_array_equal(means, fs.paint(labels, PHOTO))


def test_memberships():
    result = fs.fcm(PHOTO, 4, full_output=True)
    axes = fs.plot.memberships(result, axes=Figure().subplots(2, 2))
    assert_array_equal(np.dstack(list(map(drawn, axes))), result.memberships)


@pytest.mark.parametrize("on_a_picture", [False, True])
def test_a_drawn_ellipse_passes_through_its_points(on_a_picture):
    points = ellipse((25, 40), (20, 8), 0.5)
    image = PHOTO if on_a_picture else None
    ax = fs.plot.shapes(fs.cluster.fke(points, 1), image, points=points, ax=Figure().subplots())
    dots = ax.collections[0].get_offsets()
    assert_array_equal(dots, points[:, ::-1] if on_a_picture else points)
    on_unit_circle = ax.patches[0].get_patch_transform().inverted().transform(dots)
    assert_allclose(np.hypot(*on_unit_circle.T), 1, atol=1e-3)


def test_fcre_stages():
    result = fs.fcre(discs((40, 70), (20, 20, 16), (20, 47, 16)) > 0, 2, full_output=True)
    axes = fs.plot.fcre_stages(result, axes=Figure().subplots(1, 5))
    assert same_partition(drawn(axes[0]) @ [1, 256, 65536], result.fkr)
    assert same_partition(drawn(axes[2]) @ [1, 256, 65536], result.overlap)
