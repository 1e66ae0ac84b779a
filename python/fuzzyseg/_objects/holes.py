"""Tells a hole in an object from a gap between touching objects, which is spiky."""

from typing import NamedTuple

import numpy as np

from fuzzyseg import _core
from fuzzyseg._image import Prepared
from fuzzyseg._moments import shapes_of
from fuzzyseg._types import Labels, Mask

# Against the ellipse with a shape's moments. A square reaches 1.22, and leaves 0.05 of it empty.
MAX_REACH, MAX_EMPTY, MAX_ELONGATION = 1.25, 0.13, 2.5
MANY = 8


class Holes(NamedTuple):
    labels: Labels  # 1..n on the background that reaches neither the frame nor a pixel without data
    spiky: Mask  # of each
    gaps: Mask  # of each: it is spiky, or one of many in its clump


def find_holes(prepared: Prepared, objects: Mask) -> Holes:
    pieces, count = _core.label_pieces(~objects, False, prepared.n_threads)
    enclosed = np.ones(count + 1, bool)
    if prepared.survey.n_valid < objects.size:
        enclosed[pieces[~prepared.valid()]] = False
    for axis in range(0 if prepared.is_volume else 1, 3):
        enclosed[pieces.take([0, -1], axis)] = False
    numbers = np.cumsum(enclosed[1:], dtype=np.int32) * enclosed[1:]
    labels = _core.relabel(pieces, numbers, prepared.n_threads)
    if not numbers.any():
        return Holes(labels, np.zeros(0, bool), np.zeros(0, bool))
    inside = np.flatnonzero(labels)
    places = np.unravel_index(inside, labels.shape)[0 if prepared.is_volume else 1 :]
    owners = labels.take(inside) - 1
    spacing = [1] * len(places)
    found = shapes_of(labels if prepared.is_volume else labels[0], int(numbers.max()), spacing)
    sizes, centers, semi_axes = found[:3]
    semi_axes = np.sqrt(semi_axes**2 + (len(places) + 2) / 12)  # a pixel has a size of its own
    ellipses = np.pi * semi_axes.prod(axis=1) * (4 / 3 if prepared.is_volume else 1)
    distances = np.linalg.norm(np.transpose(places) - centers[owners], axis=1) + 0.5
    spiky = (sizes < (1 - MAX_EMPTY) * ellipses) | (
        semi_axes[:, 0] > MAX_ELONGATION * semi_axes[:, -1]
    )
    spiky[owners[distances > MAX_REACH * semi_axes[owners, 0]]] = True
    large = sizes >= 5
    # The pixel before a hole's first is in the clump around it.
    around = np.zeros(len(sizes), np.intp)
    around[owners[::-1]] = inside[::-1] - 1
    clumps = _core.label_pieces(objects, True, prepared.n_threads)[0].take(around)
    crowded = np.bincount(clumps, large)[clumps] >= MANY
    return Holes(labels, spiky & large, (spiky | crowded) & large)


def filled(prepared: Prepared, objects: Mask, holes: Holes, which: Mask) -> Mask:
    if not which.any():
        return objects
    return objects | (_core.relabel(holes.labels, which.astype(np.int32), prepared.n_threads) > 0)
