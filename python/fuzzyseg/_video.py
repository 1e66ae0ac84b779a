"""What keeps a sequence of frames consistent."""

from typing import TypedDict

import numpy as np
from numpy.typing import ArrayLike

from fuzzyseg import _checks, _core
from fuzzyseg._image import ImageLike, as_image, measure_scale, prepare
from fuzzyseg._overlap import best_matching, compact, overlaps
from fuzzyseg._regions.mean_shift import automatic_radius
from fuzzyseg._types import ChannelAxis, ColorSpace, Labels


class Settings(TypedDict):
    color_space: ColorSpace
    range_radius: float


def pin_settings(
    image: ImageLike,
    *,
    mask: ArrayLike | None = None,
    channel_axis: ChannelAxis = "auto",
    color_space: ColorSpace = "auto",
) -> Settings:
    """What mean shift would choose for this frame, as keywords that hold for all frames.

    A frame that happens to be grey does not make a colour stream grey. Give frames of other types
    than uint8 and uint16 a `value_range`, or each one's maximum decides what white is.

    Examples
    --------
    >>> frame = np.random.default_rng(0).integers(0, 255, (40, 60, 3), np.uint8)
    >>> settings = fs.pin_settings(frame)
    >>> settings["color_space"], fs.mean_shift(frame, **settings).shape
    ('lab', (40, 60))
    """
    source = as_image(image, mask, channel_axis)
    # Any radius selects the units that an explicit one is in.
    prepared = prepare(source, color_space, None, 1)
    if prepared.recipe.copies:
        color_space = "raw" if source.channel_order == "bands" else "lab"
        prepared = prepare(source, color_space, None, 1)
    elif color_space == "auto":
        color_space = "raw" if prepared.recipe.space is _core.ColorSpace.raw else "lab"
    if all(low == high for low, high in prepared.survey.extremes):
        _checks.warn("the frame is blank, so its settings will not suit the others")
    radius = automatic_radius(measure_scale(prepared)) / prepared.recipe.unit
    return {"color_space": color_space, "range_radius": radius}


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
