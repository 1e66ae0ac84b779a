"""Labelling, the region graph and normalized cuts against independent answers."""

import collections
import itertools

import numpy as np
import pytest
import scipy.linalg
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from skimage.measure import label

import twins
from fuzzyseg import _core

SHAPES = st.tuples(st.integers(1, 3), st.integers(1, 6), st.integers(1, 21))


def planes(channels_last):
    return np.moveaxis(channels_last, -1, 0).astype(np.float32)


@pytest.mark.parametrize("diagonal", [False, True])
@pytest.mark.parametrize("shape", [(1, 1, 1), (1, 9, 1), (1, 700, 131), (3, 1, 5), (70, 21, 60)])
def test_pieces_match_scikit_image(shape, diagonal):
    values = np.random.default_rng(0).choice(3, shape, p=[0.2, 0.6, 0.2]).astype(np.int32)
    labels, count = _core.label_pieces(values, diagonal, 0)
    assert_array_equal(labels, twins.by_first_pixel(label(values, connectivity=1 + 2 * diagonal)))
    assert count == labels.max()


@given(SHAPES, st.integers(1, 5), st.integers(1, 12))
def test_joining_and_absorbing(shape, channels, min_size):
    rng = np.random.default_rng(min_size)
    modes = rng.integers(0, 5, (*shape, channels)).astype(float)  # many ties
    modes[rng.random(shape) < 0.15] = np.nan
    labels, count = _core.label_regions(planes(modes), 1.2, min_size, 0)
    assert_array_equal(labels, twins.label_modes(modes, 1.2, min_size))
    assert count == labels.max()


@pytest.mark.parametrize("shape", [(1, 1, 9), (1, 7, 3), (1, 300, 131), (4, 5, 19)])
def test_region_graph(shape):
    rng = np.random.default_rng(0)
    features, spacing = rng.random((*shape, 2)), (3, 1, 2)
    labels = (rng.permutation(np.prod(shape)) % 6).reshape(shape).astype(np.int32)
    areas, means = _core.region_means(planes(features), labels, 5, 0)
    assert_array_equal(areas, np.bincount(labels.ravel())[1:])
    assert_allclose(means.T, [features[labels == k].mean(axis=0) for k in range(1, 6)], rtol=1e-5)

    sums = collections.defaultdict(lambda: np.zeros(3))
    for p, q, axis in twins.pixel_edges(shape):
        if 0 != labels[p] != labels[q] != 0:
            contrast = np.linalg.norm(features[p] - features[q])
            sums[tuple(sorted([labels[p], labels[q]]))] += (
                np.array([1, contrast, (features[p][0] + features[q][0]) / 2]) / spacing[axis] ** 2
            )
    expected = [[a - 1, b - 1, s[0], *s[1:] / s[0]] for (a, b), s in sorted(sums.items())]
    borders = _core.region_borders(planes(features), planes(features)[:1], labels, 5, spacing, 0)
    assert_allclose(np.column_stack(borders), expected, rtol=1e-5)


def grid_graph(shape, seed, decades):
    edges = [np.ravel_multi_index(np.transpose(e[:2]), shape) for e in twins.pixel_edges(shape)]
    first, second = np.array(edges, np.int32).T
    rng = np.random.default_rng(seed)
    weights = 10 ** rng.uniform(-decades, 0, len(edges))
    return first, second, weights, rng.random(np.prod(shape))


def dense(first, second, weights, self_weights):
    W = np.diag(self_weights)
    W[first, second] = W[second, first] = weights
    return W


def star_graph(count):
    leaves = np.arange(1, count, dtype=np.int32)
    return 0 * leaves, leaves, 1 / leaves, np.ones(count)


@pytest.mark.parametrize(
    "graph",
    [
        *(grid_graph(shape, 0, 1) for shape in [(1, 2), (3, 3), (1, 200), (5, 6, 9)]),
        *(grid_graph((19, 31), decades, decades) for decades in (0, 2, 4)),
        star_graph(30),
    ],
)
def test_fiedler_vector_matches_lapack(graph):
    W = dense(*graph)
    D = np.diag(W.sum(axis=1))
    expected = scipy.linalg.eigh(D - W, D)[1][:, 1]
    vector = _core.fiedler_vector(*graph)
    assert abs(vector @ D @ expected) / np.sqrt(vector @ D @ vector) > 0.9999
    assert vector[0] <= 0


def test_the_cut_is_the_best_of_all_on_a_graph_with_a_weak_seam():
    first, second, weights, self_weights = grid_graph((3, 4), 1, 0.5)
    weights[(first % 4 == 0) & (second % 4 == 1)] /= 20
    W = dense(first, second, weights, self_weights)

    def ncut(side):
        return W[side][:, ~side].sum() * (1 / W[side].sum() + 1 / W[~side].sum())

    sides = [np.array([False, *rest]) for rest in itertools.product([False, True], repeat=11)]
    best = min(sides[1:], key=ncut)
    graph = (first, second, weights, self_weights)
    assert_array_equal(_core.normalized_cut(*graph, 2, np.inf, 0), best)
    assert _core.normalized_cut(*graph, 2, 0.999 * ncut(best), 0).max() == 0
    assert _core.normalized_cut(*graph, 2, 1.001 * ncut(best), 0).max() == 1


@pytest.mark.parametrize("count", [2, 9, 120])
def test_segments_are_connected(count):
    segments = _core.normalized_cut(*grid_graph((10, 12), 0, 5), count, np.inf, 0).reshape(10, 12)
    assert_array_equal(segments + 1, label(segments + 1, connectivity=1))
    assert segments.max() + 1 == count
