"""Algorithm 1 of Ali, Dooley and Karmakar, on lists of foreground pixels.

Labels count from 1. In every list, 0 is a pixel that no region holds.
"""

import itertools
from typing import NamedTuple

import numpy as np

from fuzzyseg import _core
from fuzzyseg._objects.foreground import Foreground
from fuzzyseg._overlap import best_matching, overlaps, renumber
from fuzzyseg._types import Array, Floats
from fuzzyseg.cluster._driver import Driver, Model


class Claims(NamedTuple):
    """The two unions that hold each pixel. They are the same where there is no dispute."""

    low: Array
    high: Array


class Stages(NamedTuple):
    agreed: Array  # after step 3
    connected: Array  # after step 4
    labels: Array  # after step 5


def merge(foreground: Foreground, first: Array, second: Array, m: float) -> Stages:
    """Merge two labellings that are each numbered without gaps."""
    if not len(foreground):
        return Stages(first, first, first)
    intensity = _intensity(foreground)
    partners = pair_similar_regions(first, second, intensity)
    claims = unite_pairs(first, partners[second])
    agreed = remove_overlap(claims)
    connected = distribute_by_connectivity(foreground, claims, agreed)
    labels = distribute_by_fcm(foreground, intensity, claims, connected, m)
    return Stages(agreed, connected, labels)


def pair_similar_regions(first: Array, second: Array, intensity: Floats) -> Array:
    """Step 1: the label that each region of `second` takes from its partner in `first`.

    Eq. 11 sums each of two regions' intensities where the other is absent. Over a one-to-one
    pairing, that is least when the intensity that the pairs share is greatest.
    """
    table = overlaps(first, second, intensity * (first > 0) * (second > 0))
    matched = best_matching(table)
    partners = np.zeros(second.max() + 1, np.intp)
    partners[table.column_labels[table.columns[matched]]] = table.row_labels[table.rows[matched]]
    # What is left pairs off at no gain. A region beyond that stands alone.
    lonely = np.flatnonzero(partners[1:] == 0) + 1
    free = np.setdiff1d(np.arange(1, first.max() + len(lonely) + 1), partners)
    partners[lonely] = free[: len(lonely)]
    return partners


def unite_pairs(first: Array, second: Array) -> Claims:
    """Step 2: a pixel is in union i if either labelling says i (eq. 12)."""
    low, high = np.minimum(first, second), np.maximum(first, second)
    return Claims(np.where(low > 0, low, high), high)


def remove_overlap(claims: Claims) -> Array:
    """Step 3: take out the pixels that two unions hold (eq. 13 to 15)."""
    return np.where(claims.low == claims.high, claims.low, 0)


def distribute_by_connectivity(foreground: Foreground, claims: Claims, agreed: Array) -> Array:
    """Step 4: give each 8-connected piece of an overlap to its claimant if it touches only one."""
    disputed = np.flatnonzero(agreed == 0)
    if not len(disputed):
        return agreed
    low, high = claims.low[disputed], claims.high[disputed]
    pairs = np.zeros_like(agreed)
    pairs[disputed] = renumber(low * (high.max() + 1) + high)[1] + 1
    prepared = foreground.prepared
    picture = foreground.picture(pairs).reshape(prepared.grid)
    pieces = _core.label_pieces(picture, True, prepared.n_threads)[0][picture > 0]

    cores = np.pad(foreground.picture(agreed), 1)
    places = np.ravel_multi_index(
        [index[disputed] + 1 for index in foreground.indices], cores.shape
    )
    touches_low, touches_high = np.zeros((2, pieces.max() + 1), bool)
    steps = np.cumprod([1, *cores.shape[:0:-1]])
    for offset in itertools.product((-1, 0, 1), repeat=cores.ndim):
        neighbors = cores.take(places + np.dot(offset, steps))
        touches_low[pieces[neighbors == low]] = True
        touches_high[pieces[neighbors == high]] = True
    connected = agreed.copy()
    settled = (touches_low != touches_high)[pieces]
    connected[disputed] = np.where(touches_low[pieces], low, high) * settled
    return connected


def distribute_by_fcm(
    foreground: Foreground,
    intensity: Floats,
    claims: Claims,
    connected: Array,
    m: float,
) -> Array:
    """Step 5: give each pixel left to the claimant in which FCM finds its higher membership."""
    left = np.flatnonzero(connected == 0)
    if not len(left):
        return connected
    locations = [
        (index - index.min()) * (255 / max(np.ptp(index), 1)) for index in foreground.indices
    ]
    features = np.array([intensity, *locations], np.float32)
    start = _start_centers(features, claims, connected)
    driver = Driver(n_threads=foreground.prepared.n_threads)
    centers = driver.fit(features.T, Model(m=m), len(start), start).prototypes.rows

    # The nearer centre has the higher membership.
    low, high = claims.low[left], claims.high[left]
    to_low, to_high = (
        np.square(features.T[left] - centers[k - 1]).sum(axis=1) for k in (low, high)
    )
    labels = connected.copy()
    labels[left] = np.where(to_low <= to_high, low, high)
    return labels


def _start_centers(features: Floats, claims: Claims, regions: Array) -> Floats:
    """Each region's mean, or its union's if step 3 emptied it. So clusters keep their identity."""

    def sums_by(labels: Array) -> Floats:
        length = claims.high.max() + 1
        return np.array([np.bincount(labels, row, length)[1:] for row in [None, *features]], float)

    sums = sums_by(regions)
    if not sums[0].all():
        sums = np.where(sums[0] > 0, sums, sums_by(claims.low) + sums_by(claims.high))
    return np.transpose(sums[1:] / sums[0])


def _intensity(foreground: Foreground) -> Floats:
    """On a scale up to 255, where zero counts as 1."""
    prepared = foreground.prepared
    values = prepared.brightness(prepared.tamed()[:, foreground.mask.reshape(prepared.grid)])
    values = values - min(values.min(), 0)
    return np.asarray(np.maximum(values * (255 / (values.max() or 1)), 1))
