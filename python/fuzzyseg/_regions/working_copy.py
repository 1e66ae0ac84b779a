"""Large images are judged on a copy of the size that the merge score was fitted at."""

import math

import numpy as np

from fuzzyseg import _core
from fuzzyseg._image import Prepared

PICTURE_PIXELS = 481 * 321
VOLUME_PIXELS = 80**3
SLACK = 1.5  # an image that is only this much larger is left as it is


def cropped(prepared: Prepared) -> tuple[Prepared, tuple[slice, ...]]:
    """The box around the valid pixels, with strays tamed, and where it is in the grid."""
    box = tuple(slice(0, length) for length in prepared.grid)
    if 0 < prepared.survey.n_valid < math.prod(prepared.grid):
        valid = prepared.valid()
        lines = [np.flatnonzero(valid.any(axis=others)) for others in ((1, 2), (0, 2), (0, 1))]
        box = tuple(slice(line[0], line[-1] + 1) for line in lines)
    elif prepared.survey.strays is None:
        return prepared.as_picture_if_flat(), box
    features = np.ascontiguousarray(prepared.tamed()[:, *box])
    return prepared.with_features(features, prepared.spacing).as_picture_if_flat(), box


def reduced(prepared: Prepared) -> Prepared:
    """Averaged down, the finest axes first. Returns `prepared` itself if that is small enough."""
    budget = VOLUME_PIXELS if prepared.is_volume else PICTURE_PIXELS
    if math.prod(prepared.grid) <= SLACK * budget:
        return prepared
    lengths = np.multiply(prepared.grid, prepared.spacing)
    grid, pixel = np.array(prepared.grid, float), 1.0
    while grid.prod() > 1.001 * budget:
        pixel *= (grid.prod() / budget) ** (1 / np.count_nonzero(grid > 1))
        grid = np.clip(lengths / pixel, 1, prepared.grid)
    shape = grid.round().astype(int)
    features = _core.resample(prepared.tamed(), shape.tolist(), prepared.n_threads)
    sizes = lengths / shape
    return prepared.with_features(
        features, np.where(shape > 1, sizes / sizes[shape > 1].min(), 1).tolist()
    )
