"""Scores of a segmentation against reference labels, and of a fuzzy partition by itself."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from fuzzyseg import _checks
from fuzzyseg._overlap import Overlaps, best_matching, overlaps
from fuzzyseg._types import Array, Floats
from fuzzyseg.cluster._choices import xie_beni_index
from fuzzyseg.cluster._points import as_points

__all__ = [
    "Misclassification",
    "covering",
    "misclassification",
    "partition_coefficient",
    "partition_entropy",
    "rand_index",
    "variation_of_information",
    "xie_beni",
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


def partition_coefficient(memberships: ArrayLike) -> float:
    """The mean sum of squared memberships: 1 if they are crisp, and 1 / n_clusters if all equal.

    The clusters are the last axis. Points with no membership, such as masked pixels, are left out.

    Examples
    --------
    >>> fs.metrics.partition_coefficient([[1, 0], [0.5, 0.5]])
    0.75
    """
    shares = _shares(memberships)
    return float(np.einsum("nc,nc->", shares, shares, dtype=np.float64) / len(shares))


def partition_entropy(memberships: ArrayLike) -> float:
    """The mean entropy of the memberships, in nats: 0 if crisp. See `partition_coefficient`."""
    from scipy.special import entr

    shares = _shares(memberships)
    return float(entr(shares).sum(dtype=np.float64) / len(shares))


def xie_beni(X: ArrayLike, centers: ArrayLike, memberships: ArrayLike, *, m: float = 2.0) -> float:
    """FCM's objective per point, over the least squared distance between centres. Lower is better.

    It is infinite if centres coincide or there is only one.
    """
    points, prototypes = as_points(X), _checks.finite_array("centers", centers).astype(np.float64)
    shares = _checks.finite_array("memberships", memberships)
    if prototypes.shape[1:] != points.shape[1:] or shares.shape != (len(points), len(prototypes)):
        raise ValueError(
            "X, centers and memberships must have the shapes (n, d), (c, d) and (n, c), "
            f"got {points.shape}, {prototypes.shape} and {shares.shape}"
        )
    m = _checks.fuzzifier(m)
    objective = sum(
        float(np.square(points - center).sum(axis=1) @ share**m)
        for center, share in zip(prototypes, shares.T, strict=True)
    )
    return xie_beni_index(objective, len(points), prototypes)


def _shares(memberships: ArrayLike) -> Array:
    shares = _checks.finite_array("memberships", memberships)
    if shares.ndim < 2 or not shares.any() or shares.min() < 0 or shares.max() > 1 + 1e-5:
        raise ValueError(
            f"memberships must be (..., n_clusters), from 0 to 1 and not all 0, got {shares.shape}"
        )
    return shares[shares.any(axis=-1)]


def _pairs(sizes: Array) -> float:
    return float(np.sum(sizes * (sizes - 1)) / 2)


def _tables(references: ArrayLike, labels: ArrayLike, mask: ArrayLike | None) -> Iterator[Overlaps]:
    found = _checks.label_image("labels", labels)
    truths = _checks.label_image("references", references)
    if found.shape not in (truths.shape, truths.shape[1:]):
        raise ValueError(
            f"references must be one or more images of shape {found.shape}, got {truths.shape}"
        )
    scored = ... if mask is None else _checks.boolean_image("mask", mask, found.shape)
    found, shape = found[scored].ravel(), found.shape
    if not found.size:
        raise ValueError("mask must leave a pixel to score, but it is false everywhere")
    for truth in truths.reshape(-1, *shape):
        yield overlaps(truth[scored].ravel(), found)
