"""The kernels under `hierarchy`, against plain NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage
from scipy.special import expit
from skimage.transform import resize_local_mean

from fuzzyseg import _core
from fuzzyseg._models import arrays
from fuzzyseg._regions.boundaries import networks
from twins import by_first_pixel


def resized(planes, shape):
    if np.prod(shape) <= np.prod(planes.shape[1:]):
        return resize_local_mean(planes, tuple(shape), channel_axis=0)
    zoom = (1, *np.divide(shape, planes.shape[1:]))
    return ndimage.zoom(planes, zoom, order=1, mode="nearest", grid_mode=True)


@pytest.mark.parametrize("shape", [(1, 1, 1), (2, 4, 9), (3, 5, 7), (4, 12, 18), (9, 24, 31)])
def test_resampling(shape):
    planes = np.random.default_rng(0).random((2, 4, 12, 18), np.float32)
    assert_allclose(_core.resample(planes, shape, 0), resized(planes, shape), atol=1e-6)
    planes[:, :, 5:] = np.nan
    with np.errstate(invalid="ignore"):
        expected = resized(np.nan_to_num(planes), shape) / resized(np.isfinite(planes) * 1.0, shape)
    assert_allclose(_core.resample(planes, shape, 0), expected, atol=1e-5)


def boundary_network(picture):
    model = arrays("boundaries")
    blocks = iter(zip(model["spatial"], model["spatial_bias"], model["mix"], strict=True))

    def windows(x, size):
        return np.lib.stride_tricks.sliding_window_view(
            np.pad(x, [(0, 0), (1, 1), (1, 1)]), (size, size), (1, 2)
        )

    def through(x, count):
        for _ in range(count):
            filters, bias, mix = next(blocks)
            response = np.einsum("cyxij,cij->cyx", windows(x, 3), filters) + bias[:, None, None]
            x = x + np.einsum("uc,cyx->uyx", mix, np.abs(response))
        return x

    even = np.pad(picture, [(0, 0), *((0, n % 2) for n in picture.shape[1:])], "edge")
    x = np.einsum("cyxij,ucij->uyx", windows(even, 4)[:, ::2, ::2], model["stem"])
    x += model["stem_bias"][:, None, None]
    x[:8] = np.abs(x[:8])
    levels = [through(x, 1)]
    for count in (1, 1, 2):
        levels.append(
            through(resized(levels[-1], [(n + 1) // 2 for n in levels[-1].shape[1:]]), count)
        )
    x = levels.pop()
    for count in (1, 2, 1):
        finer = levels.pop()
        x = through((finer + resized(x, finer.shape[1:])) / 2, count)
    return np.einsum("c,cyx->yx", model["head"][:-1], x) + model["head"][-1]


@pytest.mark.parametrize("shape", [(1, 1), (2, 35), (37, 51), (32, 64)])
def test_boundary_network(shape):
    picture = np.random.default_rng(0).normal(0, 0.3, (3, *shape)).astype(np.float32)
    ours = _core.find_boundaries(picture[:, None], networks()[0], 0)[0, 0]
    assert_allclose(ours, boundary_network(picture), atol=1e-4)


def test_four_turns_make_the_network_blind_to_rotation():
    picture = np.random.default_rng(0).normal(0, 0.3, (3, 1, 38, 52)).astype(np.float32)
    turned = _core.find_boundaries(np.rot90(picture, 1, (2, 3)), networks(), 0)
    assert_allclose(
        np.rot90(turned, -1, (2, 3)), _core.find_boundaries(picture, networks(), 0), atol=1e-4
    )


@pytest.mark.parametrize("shape", [(1, 1, 3), (1, 9, 21), (4, 5, 6)])
def test_smoothing_is_a_weighted_median(shape):
    rng = np.random.default_rng(0)
    planes, labels = rng.random((2, *shape), np.float32), rng.integers(1, 900, shape, np.int32)
    planes[:, 0, 0, 1], labels[0, 0, 1] = np.nan, 0
    places, expected = np.moveaxis(np.indices(shape), 0, -1), np.zeros_like(labels)
    for pixel in map(tuple, np.argwhere(labels)):
        near = (np.linalg.norm(places - pixel, axis=-1) <= 2.5) & (labels > 0)
        weights = (1 + np.square(planes[:, near].T - planes[:, *pixel]).sum(axis=1) / 0.7**2) ** -2
        order = np.argsort(labels[near])
        expected[pixel] = labels[near][order][weights[order].cumsum() >= weights.sum() / 2][0]
    assert_array_equal(_core.smooth_labels(planes, labels, 2.5, 0.7, 0), expected)


def test_merging_scores_the_true_unions():
    """Every traced cue is measured again from the pixels, and every score from the cues."""
    rng = np.random.default_rng(0)
    labels = by_first_pixel(np.kron(np.arange(1, 21).reshape(4, 5), np.ones((3, 3), int))[1:, 2:])
    labels, value, bins = (
        labels.astype(np.int32),
        rng.random(labels.shape),
        rng.integers(0, 16, labels.shape),
    )
    planes = np.array([value, value, value**2, *(bins == k for k in range(16))], np.float32)[
        :, None
    ]
    areas, means = _core.region_means(planes, labels[None], 20, 0)
    first, second, lengths, along = _core.region_borders(
        planes[:1], None, labels[None], 20, (1, 1, 1), 0
    )
    regions = (np.column_stack([areas, 0 * areas, means.T]).astype(np.float32), 1, [1], [16])
    borders = (first, second, np.column_stack([lengths, along]).astype(np.float32))
    hidden, last = rng.normal(0, 0.2, (8, 20)), rng.normal(0, 0.5, 9)
    network = (np.full(19, 0.01, "f4"), [8], np.append(hidden, last).astype("f4"))
    a, b, scores, pairs, cues = _core.merge_regions(regions, borders, network, True)

    nodes = [labels == k + 1 for k in range(20)]
    for leaves in zip(a, b, strict=True):
        sides = [next(node for node in nodes[::-1] if (node & nodes[k]).any()) for k in leaves]
        assert not (sides[0] & sides[1]).any()
        nodes.append(sides[0] | sides[1])
    assert nodes[-1].all()
    cues = cues.reshape(-1, 19)
    for pair, found in zip(pairs.reshape(-1, 2), cues, strict=True):
        small, large = sorted((nodes[k] for k in pair), key=np.sum)
        crossings = [np.abs(np.diff(1 * small - large, axis=k)) == 2 for k in (0, 1)]
        steps = np.concatenate([np.abs(np.diff(value, axis=k))[crossings[k]] for k in (0, 1)])
        shares = [np.bincount(bins[side], minlength=16) / side.sum() for side in (small, large)]
        expected = [len(steps), steps.mean(), small.sum(), large.sum()]
        expected += [
            (value[small].mean() - value[large].mean()) ** 2,
            value[small].var() + value[large].var(),
        ]
        expected += [1 - np.sqrt(np.prod(shares, axis=0)).sum()]
        assert_allclose(
            [*found[[0, 1, 2, 8, 14]], found[15] + found[16], found[17]], expected, atol=1e-5
        )
    units = np.maximum(np.log(cues + 0.01) @ hidden[:, 1:].T + hidden[:, 0], 0)
    expected = expit(units @ last[1:] + last[0])
    assert np.abs(scores[:, None] - expected).min(axis=1).max() < 1e-5
    assert scores[0] == pytest.approx(expected[: len(first)].min(), abs=1e-5)
