"""Scores of a segmentation against reference labels."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from fuzzyseg import _checks
from fuzzyseg._overlap import Overlaps, best_matching, overlaps
from fuzzyseg._types import Array, Floats

__all__ = [
    "Misclassification",
    "covering",
    "misclassification",
    "rand_index",
    "variation_of_information",
]


@dataclass(frozen=True, eq=False)
class Misclassification:
    """Errors in percent, with one entry for each reference region in the order of its label.

    Attributes
    ----------
    type1 : the share of the region's pixels that are labelled as something else.
    type2 : the share of the other foreground pixels that are labelled as the region.
    mean : the mean over both types and all regions.
    """

    type1: Floats
    type2: Floats
    mean: float


def misclassification(reference: ArrayLike, labels: ArrayLike) -> Misclassification:
    """The Type I and II errors of Ali, Dooley and Karmakar, after one-to-one matching.

    Label 0 is background. Only the reference's foreground is scored.

    Examples
    --------
    >>> fs.metrics.misclassification([1, 1, 2, 2, 0], [7, 7, 7, 3, 3]).type1.tolist()
    [0.0, 50.0]
    """
    truth = _checks.label_image("reference", reference)
    found = _checks.label_image("labels", labels, truth.shape)
    foreground = truth != 0
    if not foreground.any():
        raise ValueError("reference must have a region, but all its labels are 0")
    table = overlaps(truth[foreground], found[foreground])
    sizes = table.row_sizes()
    table = table._replace(sizes=table.sizes * (table.column_labels[table.columns] != 0))
    matched = best_matching(table)
    right, claimed = np.zeros((2, len(sizes)))
    right[table.rows[matched]] = table.sizes[matched]
    claimed[table.rows[matched]] = table.column_sizes()[table.columns[matched]]
    type1 = 100 * (sizes - right) / sizes
    type2 = 100 * (claimed - right) / np.maximum(sizes.sum() - sizes, 1)
    return Misclassification(type1, type2, float(np.mean([type1, type2])))


def covering(references: ArrayLike, labels: ArrayLike, *, mask: ArrayLike | None = None) -> float:
    """How well `labels` covers the references' regions, from 0 to 1.

    It is each reference region's best intersection over union, weighted by area.

    Parameters
    ----------
    references : one label image, or a sequence of them, each with the shape of `labels`.
    labels : any integers. Here 0 is a region like any other.
    mask : the pixels to score; all by default.

    Examples
    --------
    >>> fs.metrics.covering([1, 1, 2, 2], [1, 1, 1, 1])
    0.5
    """
    scores = []
    for table in _tables(references, labels, mask):
        sizes = table.row_sizes()
        unions = sizes[table.rows] + table.column_sizes()[table.columns] - table.sizes
        best = np.zeros(len(sizes))
        np.maximum.at(best, table.rows, table.sizes / unions)
        scores.append(np.average(best, weights=sizes))
    return float(np.mean(scores))


def rand_index(references: ArrayLike, labels: ArrayLike, *, mask: ArrayLike | None = None) -> float:
    """The share of pixel pairs on which the two agree, averaged over the references.

    The parameters are those of `covering`.
    """
    scores = []
    for table in _tables(references, labels, mask):
        together = _pairs(table.row_sizes()) + _pairs(table.column_sizes())
        disagreements = together - 2 * _pairs(table.sizes)
        scores.append(1 - disagreements / max(_pairs(table.sizes.sum()), 1))
    return float(np.mean(scores))


def variation_of_information(
    references: ArrayLike, labels: ArrayLike, *, mask: ArrayLike | None = None
) -> float:
    """The two conditional entropies added, in bits, averaged over the references. Lower is better.

    The parameters are those of `covering`.
    """
    scores = []
    for table in _tables(references, labels, mask):
        products = table.row_sizes()[table.rows] * table.column_sizes()[table.columns]
        scores.append(np.average(np.log2(products / table.sizes**2), weights=table.sizes))
    return float(np.mean(scores))


def _pairs(sizes: Array) -> float:
    return float(np.sum(sizes * (sizes - 1)) / 2)


def _tables(references: ArrayLike, labels: ArrayLike, mask: ArrayLike | None) -> Iterator[Overlaps]:
    found = _checks.label_image("labels", labels)
    truths = _checks.label_image("references", references)
    if found.shape not in (truths.shape, truths.shape[1:]):
        raise ValueError(
            f"references must be one or more images of shape {found.shape}, got {truths.shape}"
        )
    scored = np.ones(found.shape, bool)
    if mask is not None:
        scored = _checks.boolean_image("mask", mask, found.shape)
    if not scored.any():
        raise ValueError("mask must leave a pixel to score, but it is false everywhere")
    for truth in truths.reshape(-1, *found.shape):
        yield overlaps(truth[scored], found[scored])
