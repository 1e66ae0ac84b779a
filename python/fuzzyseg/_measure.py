"""Labels as a table."""

import math

import numpy as np
from numpy.typing import ArrayLike

from fuzzyseg import _checks
from fuzzyseg._image import Image, ImageLike, as_image
from fuzzyseg._moments import shapes_of
from fuzzyseg._overlap import renumber
from fuzzyseg._types import Array, Auto, ChannelAxis, Floats


def measure(
    labels: ArrayLike, image: ImageLike | None = None, *, channel_axis: ChannelAxis = "auto"
) -> dict[str, Array]:
    """Measure each region of a 2-D or 3-D label image. Label 0 is left out.

    Returns one column a key, with a row for each label in order, ready for `pandas.DataFrame`.
    Lengths are in the units of the image's `spacing`, if it has one.

    - `label`; `size`, in pixels; `physical_size`
    - `centroid_0`, ...: along each axis
    - `semi_axis_0`, ...: of the ellipse or ellipsoid with the region's moments, longest first
    - `angle`: of the longest axis, in radians from axis 0 towards axis 1 (1 to 2 in a volume)
    - `touches_border`
    - `mean_0`, ...: with `image`, each band's mean over the region's valid pixels, or NaN

    Examples
    --------
    >>> table = fs.measure([[0, 7, 7], [0, 0, 0]], [[9, 2, 4], [9, 9, 9]])
    >>> [table[name].tolist() for name in ("label", "size", "centroid_1", "mean_0")]
    [[7], [2], [1.5], [3.0]]
    """
    array = _checks.label_image("labels", labels)
    if array.ndim not in (2, 3):
        raise ValueError(f"labels must have 2 or 3 dimensions, got shape {array.shape}")
    source = None if image is None else as_image(image, None, _axis_for(image, array, channel_axis))
    if source is not None and source.spatial_shape != array.shape:
        raise ValueError(f"labels must have shape {source.spatial_shape}, got {array.shape}")
    spacing = (source and source.spacing) or (1.0,) * array.ndim

    inside = array != 0
    places = np.nonzero(inside)
    values, regions = renumber(array[inside])
    shapes = shapes_of(regions, places, spacing)
    touches = np.zeros(len(values), bool)
    for place, length in zip(places, array.shape, strict=True):
        touches[regions[(place == 0) | (place == length - 1)]] = True
    table = {
        "label": values,
        "size": shapes.sizes,
        "physical_size": shapes.sizes * math.prod(spacing),
        **_numbered("centroid", shapes.centers.T),
        **_numbered("semi_axis", shapes.semi_axes.T),
        "angle": shapes.angles,
        "touches_border": touches,
    }
    return table if source is None else table | _numbered("mean", _means(source, inside, regions))


def _axis_for(image: ImageLike, labels: Array, channel_axis: ChannelAxis) -> int | Auto | None:
    """The labels' shape settles what would otherwise be ambiguous."""
    if isinstance(image, Image) or not _checks.is_auto(channel_axis):
        return channel_axis
    shape = _checks.real_array("image", image).shape
    if shape == labels.shape:
        return None
    return -1 if shape[:-1] == labels.shape else "auto"


def _means(image: Image, inside: Array, regions: Array) -> Floats:
    pixels = image.channels_last(image.data)[inside].astype(np.float64)
    valid = ~np.isnan(pixels).any(axis=1)
    if image.mask is not None:
        valid &= image.mask[inside]
    pixels[~valid] = 0
    _checks.finite_array("image", pixels)
    counts = np.bincount(regions, valid)
    sums = np.array([np.bincount(regions, band) for band in pixels.T])
    return np.asarray(sums / np.where(counts > 0, counts, np.nan))


def _numbered(name: str, columns: Floats) -> dict[str, Array]:
    return {f"{name}_{i}": column for i, column in enumerate(columns)}
