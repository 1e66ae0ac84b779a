"""FKR, FKE and FCRE on images."""

import numpy as np
import pytest
import skfuzzy
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage
from scipy.optimize import linear_sum_assignment

import datasets
import first_paper
import fuzzyseg as fs
import twins
from samples import discs, same_partition
from scenes import scene

ALL = pytest.mark.parametrize("function", [fs.fkr, fs.fke, fs.fcre])
TRUTH = discs((50, 120), (24, 22, 16), (26, 90, 15))


def algorithm_1(image, first, second):
    """The five steps with sets of pixels, as the paper writes them."""
    count, foreground = first.max(), first > 0
    grey = np.maximum(image * (255 / image[foreground].max()), 1)
    a, b = ([labels == k + 1 for k in range(count)] for labels in (first, second))
    _, partners = linear_sum_assignment([[np.abs(grey * p - grey * q).sum() for q in b] for p in a])
    unions = [a[i] | b[partners[i]] for i in range(count)]
    cores = [union & (np.sum(unions, axis=0) == 1) for union in unions]
    regions, left, eight = [core.copy() for core in cores], [], np.ones((3, 3))
    for i, j in zip(*np.triu_indices(count, 1), strict=True):
        pieces, n_pieces = ndimage.label(unions[i] & unions[j], eight)
        for piece in (pieces == k + 1 for k in range(n_pieces)):
            touched = [
                k for k in (i, j) if (ndimage.binary_dilation(piece, eight) & cores[k]).any()
            ]
            if len(touched) == 1:
                regions[touched[0]] |= piece
            else:
                left.append((piece, i, j))
    places = np.argwhere(foreground)
    X = np.column_stack([grey[foreground], 255 * (places - places.min(0)) / np.ptp(places, axis=0)])
    starts = [r if r.any() else u for r, u in zip(regions, unions, strict=True)]
    start = twins.memberships(
        twins.norms(X, np.array([X[r[foreground]].mean(0) for r in starts])), 2
    )
    memberships = np.zeros((count, *image.shape))
    memberships[:, foreground] = skfuzzy.cmeans(X.T, count, 2, 1e-4, 1000, init=start.T)[1]
    labels = sum((k + 1) * region for k, region in enumerate(regions))
    for piece, i, j in left:
        labels[piece] = np.where(memberships[i] >= memberships[j], i + 1, j + 1)[piece]
    return twins.by_first_pixel(labels)


@pytest.mark.parametrize("seed", range(1, 9))
def test_fcre_follows_algorithm_1(seed):
    image, truth = scene(seed)
    count = int(truth.max())
    result = fs.fcre(image, count, full_output=True)
    assert_array_equal(result.fkr, fs.fkr(image, count))
    assert_array_equal(result.fke, fs.fke(image, count))
    assert_array_equal(result.labels, fs.fcre_merge(image, result.fkr, result.fke))
    # The two FCMs stop at slightly different points.
    assert (result.labels != algorithm_1(image, result.fkr, result.fke)).sum() <= 5
    assert result.overlap[(truth > 0) & (result.connected == 0)].all()
    assert same_partition(result.fkr[~result.overlap], result.labels[~result.overlap])


def test_connectivity_outranks_intensity():
    first, second = [[1, 1, 1, 1, 0, 2, 2, 2]], [[1, 1, 1, 2, 0, 2, 2, 2]]
    assert fs.fcre_merge([[9, 9, 9, 200, 0, 200, 200, 200]], first, second).tolist() == first


def test_merge_takes_different_counts_and_foregrounds():
    image = np.full((1, 8), 5)
    merged = fs.fcre_merge(image, [[1, 1, 1, 0, 2, 2, 0, 0]], [[0, 7, 7, 0, 9, 9, 0, 4]])
    assert merged.tolist() == [[1, 1, 1, 0, 2, 2, 0, 3]]


@ALL
def test_foreground(function):
    rgba = np.dstack([90 * TRUTH, 0 * TRUTH, 50 * TRUTH, 0 * TRUTH + 255]).astype(np.uint8)
    for image in (TRUTH > 0, 100 * TRUTH, rgba):
        assert_array_equal(function(image, 2), TRUTH)
    assert_array_equal(function(0 * TRUTH, 2, foreground=TRUTH > 0), TRUTH)
    with pytest.raises(ValueError, match=r"100% of the image is non-zero.*pass foreground"):
        function(TRUTH + 1, 2)
    with pytest.warns(UserWarning, match="n_objects is 2.*only 0"):
        assert not function(0 * TRUTH, 2).any()


@ALL
def test_volumes_with_spacing(function):
    z, y, x = np.indices((12, 24, 60))
    balls = [np.sqrt((2 * z - 11) ** 2 + (y - 12) ** 2 + (x - c) ** 2) < 9 for c in (12, 47)]
    image = fs.Image(balls[0] | balls[1], channel_axis=None, spacing=(0.2, 0.1, 0.1))
    result = function(image, 2, full_output=True)
    assert_array_equal(result.labels, balls[0] + 2 * balls[1])
    if function is not fs.fcre:
        assert_allclose(result.centers, [[1.1, 1.2, 1.2], [1.1, 1.2, 4.7]], atol=0.02)


@pytest.mark.data("nuclei")
def test_fcre_beats_its_parts_on_nuclei():
    clumps = [clump for image in datasets.nuclei() for clump in datasets.clumps(image)]
    fkr, fke, fcre = np.mean([first_paper.measure(clump) for clump in clumps], axis=0)[:, 2]
    assert len(clumps) == 659
    assert fcre < min(9.5, fkr, fke)
