"""Labels that follow those of the frame before."""

import numpy as np
from numpy.typing import ArrayLike

from fuzzyseg import _checks, _core
from fuzzyseg._overlap import best_matching, compact, overlaps
from fuzzyseg._types import Labels


def match_labels(previous: ArrayLike, labels: ArrayLike) -> Labels:
    """Renumber labels to follow the previous frame's, one to one and for the largest overlap.

    A new region gets the lowest number that `previous` lacks, so there may be gaps, and the number
    of a region that has gone may come back. 0 stays 0.

    Examples
    --------
    >>> fs.match_labels([[5, 5, 1, 1, 1]], [[1, 1, 2, 2, 3]]).tolist()
    [[5, 5, 1, 1, 2]]
    """
    before = _checks.label_image("previous", previous)
    regions, values = compact(_checks.label_image("labels", labels, before.shape))
    table = overlaps(before.ravel(), regions.ravel())
    known = table.row_labels
    _checks.integer("the lowest of labels", int(values.min(initial=0)), 0)
    _checks.integer("the lowest of previous", int(known[0]), 0)
    _checks.integer("the highest of previous", int(known[-1]), 0)
    pairs = table.where((known[table.rows] > 0) & (table.column_labels[table.columns] > 0))
    matched = pairs.where(best_matching(pairs))
    numbers = np.zeros(len(values) + 1, np.int32)
    numbers[table.column_labels[matched.columns]] = known[matched.rows]
    new = table.column_labels[(numbers[table.column_labels] == 0) & (table.column_labels > 0)]
    free = np.setdiff1d(np.arange(1, len(known) + len(new) + 1), known.astype(np.int64), True)
    numbers[new] = free[: len(new)]
    return _core.relabel(regions, numbers[1:], 0).reshape(before.shape)
