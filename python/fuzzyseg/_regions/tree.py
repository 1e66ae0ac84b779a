"""A merge tree over the pieces of an image, and the cuts through it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fuzzyseg import _checks, _core
from fuzzyseg._models import Network
from fuzzyseg._overlap import by_first_pixel
from fuzzyseg._regions.evidence import Evidence
from fuzzyseg._types import Array, Auto, Floats, Labels

DEFAULT_THRESHOLD = 0.42


class Row(NamedTuple):
    """The pieces in a row, such that every region of the tree is a run of them."""

    ranks: Labels  # each piece's place
    joins: Labels  # the merge that joins each place to the next
    levels: Floats  # of each merge, rising; the last is 1, for what never merges

    def first_merge_of(self, first: Array, second: Array) -> Array:
        """For pairs of different places, the merge that brings them together."""
        low, high = np.minimum(first, second), np.maximum(first, second)
        # Row k holds the latest merge among each 2^k joins, and two such runs cover any range.
        runs = np.tile(self.joins, (len(self.joins).bit_length(), 1))
        for k in range(1, len(runs)):
            half = 1 << k - 1
            runs[k, :-half] = np.maximum(runs[k - 1, :-half], runs[k - 1, half:])
        k = np.frexp(high - low)[1] - 1
        return np.asarray(np.maximum(runs[k, low], runs[k, high - (1 << k)]))


def in_a_row(first: Labels, second: Labels, levels: Floats, areas: Floats) -> Row:
    ranks, joins, _ = _core.order_leaves(first, second, areas)
    return Row(ranks, joins, np.append(levels, np.float32(1)))


def grow(evidence: Evidence, network: Network) -> Row:
    """Merge the regions greedily. A merge's level is the highest score so far."""
    first, second, scores, _, _ = _core.merge_regions(*evidence, network, False)
    return in_a_row(first, second, np.maximum.accumulate(scores), np.ones(len(evidence.regions[0])))


@dataclass(frozen=True, eq=False, repr=False)
class Hierarchy:
    """Nested segmentations of one image. `hierarchy` makes it."""

    _pieces: Labels  # the finest regions, numbered by first pixel
    _areas: Floats
    _smallest: float  # a piece under this size is a speck, and never a region
    # For each merge in turn: two touching pieces, its level, and the area of its smaller side.
    _first: Labels
    _second: Labels
    _levels: Floats
    _smaller_areas: Floats
    _n_threads: int

    def cut(
        self,
        n_segments: int | Auto = "auto",
        *,
        threshold: float | None = None,
        min_size: int = 0,
    ) -> Labels:
        """One level of the tree, as connected regions. Cuts with the same `min_size` are nested.

        Parameters
        ----------
        n_segments : exactly this many regions, or all there are with a warning.
        threshold : in place of a count, keep the boundaries that are stronger than this, from 0
            to 1. With neither, it is 0.42, which agrees best with people.
        min_size : the fewest pixels in a region, unless it has no neighbour.
        """
        count, level, min_size = checked_cut(n_segments, threshold, min_size)
        row = self._row(min_size)
        n_merges = len(row.levels) - 1
        if count is None:
            n_made = int(np.searchsorted(row.levels[:-1], np.float32(level), "right"))
        else:
            n_specks = int(np.searchsorted(row.levels, 0))
            n_made = min(max(len(self._areas) - count, n_specks), n_merges)
            _checks.warn_unless_count("n_segments", count, len(self._areas) - n_made)
        runs = np.append(0, np.cumsum(row.joins >= n_made))
        return self._picture(by_first_pixel(runs[row.ranks])[0] + 1)

    def boundaries(self) -> Floats:
        """Each pixel's boundary strength, float32 from 0 to 1.

        It is above t on the pixels that have a neighbour in another region of `cut(threshold=t)`.
        """
        row = self._row(0)
        places = self._picture(row.ranks + 1)
        strengths = np.zeros(places.shape, np.float32)
        flat = strengths.ravel()
        for axis in range(places.ndim):
            lines, step = np.moveaxis(places, axis, 0), strengths.strides[axis] // 4
            crossing = np.zeros(places.shape, bool)
            np.not_equal(lines[:-1], lines[1:], out=np.moveaxis(crossing, axis, 0)[:-1])
            here = np.flatnonzero(crossing)
            first, second = places.take(here) - 1, places.take(here + step) - 1
            inside = np.minimum(first, second) >= 0
            levels = row.levels[row.first_merge_of(first[inside], second[inside])]
            for side in (here[inside], here[inside] + step):
                flat[side] = np.maximum(flat[side], levels)
        return strengths

    def __repr__(self) -> str:
        return f"<Hierarchy of an image of shape {self._pieces.shape}>"

    def _row(self, min_size: int) -> Row:
        """With every merge of a side that is too small brought forward, at level -1."""
        forced = self._smaller_areas < max(min_size, self._smallest)
        order = np.argsort(~forced, kind="stable")
        levels = np.where(forced, np.float32(-1), self._levels)[order]
        return in_a_row(self._first[order], self._second[order], levels, self._areas)

    def _picture(self, labels: Array) -> Labels:
        return _core.relabel(self._pieces, labels.astype(np.int32), self._n_threads)


def checked_cut(
    n_segments: int | Auto, threshold: float | None, min_size: int
) -> tuple[int | None, float, int]:
    count = None if _checks.is_auto(n_segments) else _checks.integer("n_segments", n_segments)
    if count is not None and threshold is not None:
        raise ValueError(f"pass n_segments or threshold, not both; got {count} and {threshold}")
    level = DEFAULT_THRESHOLD if threshold is None else _checks.non_negative("threshold", threshold)
    if level > 1:
        raise ValueError(f"threshold must be from 0 to 1, got {threshold}")
    return count, level, _checks.integer("min_size", min_size, 0)
