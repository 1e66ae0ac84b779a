"""Overlap tables and one-to-one matching of labels."""

from typing import NamedTuple

import numpy as np

from fuzzyseg import _core
from fuzzyseg._types import Array, Labels


def renumber(labels: Array) -> tuple[Array, Array]:
    """The distinct values of a 1-D array in order, and each entry's index among them."""
    if labels.size and labels.min() >= 0 and labels.max() <= 2 * labels.size:
        present = np.zeros(int(labels.max()) + 1, bool)
        present[labels] = True
        return np.flatnonzero(present), (np.cumsum(present, dtype=np.intp) - 1)[labels]
    # Images have long runs, and only the first entry of each needs sorting.
    starts = np.flatnonzero(np.append(labels.size > 0, labels[1:] != labels[:-1]))
    values, indices = np.unique(labels[starts], return_inverse=True)
    return values, indices.repeat(np.diff(starts, append=labels.size))


def compact(labels: Array) -> tuple[Labels, Array]:
    """Labels from 0 to n as kernels take them, and what 1..n stand for. Some may be unused."""
    top = int(labels.max())
    if labels.min() >= 0 and top <= labels.size // 4:
        return np.ascontiguousarray(labels, np.int32), np.arange(1, top + 1)
    inside = labels != 0
    regions = np.zeros(labels.shape, np.int32)
    values, indices = renumber(labels[inside])
    regions[inside] = indices + 1
    return regions, values


def by_first_pixel(labels: Array) -> tuple[Array, Array]:
    """Number a 1-D array's values from 0 as they first occur. Also returns them in that order."""
    values, indices = renumber(labels)
    changes = np.flatnonzero(np.diff(indices, prepend=-1))
    first = np.full(len(values), labels.size)
    np.minimum.at(first, indices[changes], changes)
    order = np.argsort(first)
    return np.argsort(order)[indices], values[order]


class Overlaps(NamedTuple):
    """The pairs of labels that meet. `rows` and `columns` index the two lists of labels."""

    rows: Array
    columns: Array
    sizes: Array
    row_labels: Array
    column_labels: Array

    def where(self, entries: Array) -> "Overlaps":
        return self._replace(
            rows=self.rows[entries], columns=self.columns[entries], sizes=self.sizes[entries]
        )

    def row_sizes(self) -> Array:
        return np.bincount(self.rows, self.sizes)

    def column_sizes(self) -> Array:
        return np.bincount(self.columns, self.sizes)


def overlaps(first: Array, second: Array, weights: Array | None = None) -> Overlaps:
    """Count or weigh the entries of two 1-D label arrays, in memory linear in their length."""
    if weights is None and len(first):  # images have long runs, each of which is one entry
        ends = np.flatnonzero(
            np.append((first[1:] != first[:-1]) | (second[1:] != second[:-1]), True)
        )
        first, second, weights = first[ends], second[ends], np.diff(ends, prepend=-1)
    row_labels, rows = renumber(first)
    column_labels, columns = renumber(second)
    pairs, indices = renumber(rows * len(column_labels) + columns)
    sizes = np.bincount(indices, weights).astype(np.float64)
    return Overlaps(*np.divmod(pairs, len(column_labels)), sizes, row_labels, column_labels)


def best_matching(table: Overlaps) -> Array:
    """The entries of the table that pair rows with columns one to one, for the largest total.

    An entry that adds nothing is left out.
    """
    rows, columns = table.rows.astype(np.int32), table.columns.astype(np.int32)
    return _core.best_matching(rows, columns, table.sizes)
