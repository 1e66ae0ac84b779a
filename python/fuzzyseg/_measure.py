"""What regions look like: as a table, or painted in their mean colours."""

import math

from numpy.typing import ArrayLike

from fuzzyseg import _checks, _core
from fuzzyseg._image import Image, ImageLike, as_image
from fuzzyseg._image.raster import edited_copy, masked_like, raster_of, valid_of
from fuzzyseg._moments import shapes_of
from fuzzyseg._overlap import compact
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
    array = checked_labels(labels)
    source = None if image is None else image_for(array, image, None, channel_axis)
    spacing = (source and source.spacing) or (1.0,) * array.ndim
    regions, values = compact(array)
    shapes = shapes_of(regions, len(values), spacing)
    table = {
        "label": values,
        "size": shapes.sizes,
        "physical_size": shapes.sizes * math.prod(spacing),
        **_numbered("centroid", shapes.centers.T),
        **_numbered("semi_axis", shapes.semi_axes.T),
        "angle": shapes.angles,
        "touches_border": shapes.touches_border,
    }
    if source is not None:
        raster = raster_of(source)
        grid = regions.reshape(raster.values.shape[:3])
        table |= _numbered("mean", _core.band_means(*raster, grid, len(values), 0).T)
    return {name: column[shapes.sizes > 0] for name, column in table.items()}


def paint(
    labels: ArrayLike,
    image: ImageLike,
    *,
    out: Array | None = None,
    mask: ArrayLike | None = None,
    channel_axis: ChannelAxis = "auto",
    n_threads: int | None = None,
) -> Array:
    """Give each region its mean colour, in an array of the image's shape and dtype.

    Pixels with the label 0 or without data are unchanged. `out` may be the image's own array.

    Examples
    --------
    >>> fs.paint([[1, 1, 0]], [[2, 4, 9]]).tolist()
    [[3, 3, 9]]
    """
    array, threads = checked_labels(labels), _checks.threads(n_threads)
    source = image_for(array, image, mask, channel_axis)
    regions, values = compact(array)
    with edited_copy(source, out) as (result, raster):
        grid = regions.reshape(raster.shape[:3])
        _core.paint(raster, valid_of(source), grid, len(values), threads)
    return masked_like(image, result)


def checked_labels(labels: ArrayLike) -> Array:
    array = _checks.label_image("labels", labels)
    if array.ndim not in (2, 3):
        raise ValueError(f"labels must have 2 or 3 dimensions, got shape {array.shape}")
    return array


def image_for(
    labels: Array, image: ImageLike, mask: ArrayLike | None, channel_axis: ChannelAxis
) -> Image:
    source = as_image(image, mask, _axis_for(image, labels, channel_axis))
    _checks.has_shape("labels", labels, source.spatial_shape)
    return source


def _axis_for(image: ImageLike, labels: Array, channel_axis: ChannelAxis) -> int | Auto | None:
    """The labels' shape settles what would otherwise be ambiguous."""
    if isinstance(image, Image) or not _checks.is_auto(channel_axis):
        return channel_axis
    shape = _checks.real_array("image", image).shape
    if shape == labels.shape:
        return None
    return -1 if shape[:-1] == labels.shape else "auto"


def _numbered(name: str, columns: Floats) -> dict[str, Array]:
    return {f"{name}_{i}": column for i, column in enumerate(columns)}
