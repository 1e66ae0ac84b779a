import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import linear_sum_assignment
from skimage.metrics import variation_of_information
from sklearn.metrics import rand_score
from sklearn.metrics.cluster import contingency_matrix

import datasets
from fuzzyseg import metrics
from scoring import bsds_scores

PAIRS = st.lists(st.tuples(st.integers(0, 4), st.integers(0, 6)), min_size=2, max_size=60)


@given(PAIRS)
def test_scores_match_peers(pairs):
    reference, labels = np.transpose(pairs)
    table = contingency_matrix(reference, labels)
    overlap = table / (table.sum(1, keepdims=True) + table.sum(0) - table)
    covering = np.average(overlap.max(axis=1), weights=table.sum(axis=1))
    variation = variation_of_information(reference, labels).sum()
    for found in (labels, labels * 10**12 - 5):
        assert metrics.covering(reference, found) == pytest.approx(covering)
        assert metrics.rand_index(reference, found) == pytest.approx(rand_score(reference, labels))
        assert metrics.variation_of_information(reference, found) == pytest.approx(variation)


@given(PAIRS)
def test_matching_keeps_the_most_pixels(pairs):
    reference, labels = np.transpose(pairs) + 1
    table = contingency_matrix(reference, labels)
    right = table.sum(axis=1) * (1 - metrics.misclassification(reference, labels).type1 / 100)
    assert right.sum() == pytest.approx(table[linear_sum_assignment(table, maximize=True)].sum())


def test_misclassification_by_hand():
    reference = [1, 1, 1, 1, 2, 2, 2, 2, 5, 5, 0, 0]
    labels = [8, 8, 8, 3, 3, 3, 3, 0, 0, 0, 8, 3]
    errors = metrics.misclassification(reference, labels)
    assert_allclose(errors.type1, [25, 25, 100])
    assert_allclose(errors.type2, [0, 100 / 6, 0])
    assert errors.mean == pytest.approx((150 + 100 / 6) / 6)


def test_several_references_and_a_mask():
    references = [[1, 1, 2, 2, 9], [1, 1, 1, 1, 9]]
    assert metrics.covering(references, [1] * 5, mask=[1, 1, 1, 1, 0]) == 0.75


@pytest.mark.parametrize("function", [metrics.covering, metrics.misclassification])
@pytest.mark.parametrize(
    ("labels", "message"), [([1, 2, 3], "shape"), ([0.5, 1], "whole"), ([], "shape|empty")]
)
def test_bad_labels(function, labels, message):
    with pytest.raises(ValueError, match=message):
        function([1, 2], labels)


@pytest.mark.data("bsds")
def test_first_annotator_against_the_others():
    pairs = {p.name: (p.references[1:], p.references[0]) for p in datasets.bsds("val")}
    assert_allclose(bsds_scores([pairs["101085"]]), [0.7932, 0.9756, 0.9492], atol=5e-5)
    assert_allclose(bsds_scores(pairs.values()), [0.7354, 0.8707, 1.1018], atol=5e-5)
