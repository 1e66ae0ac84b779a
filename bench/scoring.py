"""Scores on BSDS500, pooled as its benchmark pools them, and of detected objects."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy import sparse

import fuzzyseg as fs


class Scores(NamedTuple):
    covering: float
    rand_index: float
    variation: float

    def cells(self) -> list[str]:
        return [f"{self.covering:.3f}", f"{self.rand_index:.3f}", f"{self.variation:.2f}"]


def bsds_scores(pairs: Iterable[tuple[np.ndarray, np.ndarray]]) -> Scores:
    """Of (references, labels) pairs. Covering is pooled over annotators, the others over images."""
    measures = (fs.metrics.covering, fs.metrics.rand_index, fs.metrics.variation_of_information)
    rows = [
        [references.size, *(measure(references, labels) for measure in measures)]
        for references, labels in pairs
    ]
    areas, coverings, rand_indices, variations = np.transpose(rows)
    return Scores(np.average(coverings, weights=areas), rand_indices.mean(), variations.mean())


def f1(reference: np.ndarray, labels: np.ndarray, overlap: float) -> float:
    """Of the objects of one image. A match has an IoU above `overlap`, which is 0.5 or more."""
    table = sparse.coo_array((np.ones(labels.size), (reference.ravel(), labels.ravel()))).toarray()
    true_sizes, sizes = table.sum(axis=1)[1:], table.sum(axis=0)[1:]
    shared = table[1:, 1:]
    matches = np.count_nonzero(shared > overlap * (true_sizes[:, None] + sizes - shared))
    return 2 * matches / (np.count_nonzero(true_sizes) + np.count_nonzero(sizes))
