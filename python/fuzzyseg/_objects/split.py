"""The best method for touching objects: shape models propose cuts, and a fitted score chooses."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike

from fuzzyseg import _checks, _core
from fuzzyseg._image import ImageLike, Prepared, as_image, prepare
from fuzzyseg._image.appearance import appearance
from fuzzyseg._image.smoothing import smoothed
from fuzzyseg._models import fitted
from fuzzyseg._moments import shapes_of
from fuzzyseg._objects.background import Polarity
from fuzzyseg._objects.holes import filled, find_holes
from fuzzyseg._objects.threshold import find_objects
from fuzzyseg._overlap import by_first_pixel
from fuzzyseg._types import Auto, ChannelAxis, ColorSpace, Floats, ImageOptions, Labels, Mask

THRESHOLD = 0.5
SMALLEST_SIDE = 4


@dataclass(frozen=True, eq=False)
class SplitObjects:
    """The full output of `split_objects`. Row i is label i + 1. Lengths are in `spacing`'s units.

    Attributes
    ----------
    labels : the result.
    centers, semi_axes, angles : of the ellipse with each object's moments, as in `measure`.
    splits : (n, 2), the labels of each pair of objects that touch.
    confidences : (n,), how sure each of those seams is, from 0 to 1.
    """

    labels: Labels
    centers: Floats
    semi_axes: Floats
    angles: Floats
    splits: Labels
    confidences: Floats


class Scene(NamedTuple):
    """Laid out as cpp/include/fuzzyseg/objects.hpp describes."""

    clumps: Labels
    n_clumps: int
    spacing: tuple[float, ...]
    image: Floats | None


class SplitOptions(ImageOptions, total=False):
    foreground: ArrayLike | None
    polarity: Polarity
    flatten: bool
    fill_holes: bool
    min_size: int | Auto


@overload
def split_objects(
    image: ImageLike,
    n_objects: int | Auto = ...,
    *,
    full_output: Literal[False] = False,
    **options: Unpack[SplitOptions],
) -> Labels: ...
@overload
def split_objects(
    image: ImageLike,
    n_objects: int | Auto = ...,
    *,
    full_output: Literal[True],
    **options: Unpack[SplitOptions],
) -> SplitObjects: ...
def split_objects(
    image: ImageLike,
    n_objects: int | Auto = "auto",
    *,
    foreground: ArrayLike | None = None,
    polarity: Polarity = "auto",
    flatten: bool = True,
    fill_holes: bool = True,
    min_size: int | Auto = "auto",
    full_output: bool = False,
    mask: ArrayLike | None = None,
    channel_axis: ChannelAxis = "auto",
    color_space: ColorSpace = "auto",
    n_threads: int | None = None,
) -> Labels | SplitObjects:
    """Find the objects in a picture or a volume, and split those that touch.

    Labels are 0 for background, and else 1..n by first pixel. Each object is connected, corners
    included, unless `n_objects` is below the number of separate pieces.

    Parameters
    ----------
    image : an array or an `Image`.
    n_objects : the total in the foreground, or "auto" to estimate each clump's count.
    foreground : true on the objects, all of which is labelled. A boolean image is its own.
        Otherwise it is found by thresholding, which the next three parameters steer.
    polarity : "bright" or "dark" objects, or "auto".
    flatten : take out uneven light first.
    fill_holes : count what an object encloses as part of it, but for gaps between objects.
    min_size : no cut leaves a smaller side, and smaller specks are not found as objects.
        "auto" is 4 pixels for cuts, and a twentieth of the median object, or 16, for specks.
    full_output : return `SplitObjects` in place of the labels.

    The other parameters are those of `kmeans`.

    Examples
    --------
    >>> rows, columns = np.ogrid[:40, :70]
    >>> discs = [np.hypot(rows - 20, columns - middle) < 16 for middle in (21, 47)]
    >>> fs.split_objects(discs[0] | discs[1])[20, [0, 21, 47]].tolist()
    [0, 1, 2]
    """
    count = 0 if _checks.is_auto(n_objects) else _checks.integer("n_objects", n_objects)
    smallest = None if _checks.is_auto(min_size) else _checks.integer("min_size", min_size, 0)
    _checks.one_of("polarity", polarity, ("auto", "bright", "dark"))
    flatten, fill_holes = _checks.flag("flatten", flatten), _checks.flag("fill_holes", fill_holes)
    source = as_image(image, mask, channel_axis)
    shape = source.spatial_shape
    given = None if foreground is None else _checks.boolean_image("foreground", foreground, shape)
    if given is None and source.data.dtype == bool:
        given = np.asarray(source.channels_last(source.data).any(axis=-1))
    prepared = prepare(source, color_space, n_threads).as_picture_if_flat()

    planes = appearance(prepared, principal=True).planes[:3]
    if given is not None or prepared.survey.n_valid == 0:
        objects = (
            prepared.valid() if given is None else given.reshape(prepared.grid) & prepared.valid()
        )
    else:
        objects = find_objects(prepared, planes, polarity, flatten, fill_holes, smallest)
    side = SMALLEST_SIDE if smallest is None else smallest
    labels, splits, confidences = _divided(prepared, planes, objects, count, side)
    if 0 < count < labels.max():
        labels = _join_nearest(prepared, labels, count)
    if count:
        _checks.warn_if_fewer("n_objects", count, int(labels.max()))
    labels = prepared.shaped(labels)
    if not full_output:
        return labels
    shapes = shapes_of(labels, int(labels.max()), source.spacing or [1] * len(shape))
    return SplitObjects(
        labels, shapes.centers, shapes.semi_axes, shapes.angles, splits, confidences
    )


def _divided(
    prepared: Prepared, planes: Floats, objects: Mask, count: int, smallest_side: int
) -> tuple[Labels, Labels, Floats]:
    """Holes would pass for necks, so they are filled first, unless that parts an object."""

    def split(shapes: Mask) -> tuple[Labels, Labels, Floats]:
        scene, network = scene_of(prepared, planes, shapes), fitted("splitting")
        return _core.split_objects(
            scene, network, count, THRESHOLD, smallest_side, prepared.n_threads
        )

    holes = find_holes(prepared, objects)
    solid = filled(prepared, objects, holes, ~holes.gaps)
    labels, splits, confidences = split(solid)
    if solid is objects:
        return labels, splits, confidences
    holed = labels * objects
    pieces, n_pieces = _core.label_pieces(holed, True, prepared.n_threads)
    if n_pieces == labels.max() and np.array_equal(pieces, holed):
        return pieces, splits, confidences
    return split(objects)


def scene_of(prepared: Prepared, planes: Floats, objects: Mask) -> Scene:
    clumps, count = _core.label_pieces(objects, True, prepared.n_threads)
    valid = prepared.valid()
    clumps[~valid] = -1
    return Scene(clumps, count, prepared.spacing, _relief(prepared, planes, objects, valid))


def _relief(prepared: Prepared, planes: Floats, objects: Mask, valid: Mask) -> Floats | None:
    """The planes with the first near 1 on the objects and 0 around them, unless they are flat."""
    inside, around = planes[:, objects], planes[0][valid & ~objects]
    if not inside.size or not np.ptp(inside, axis=1).any():
        return None
    level, deviation = float(inside[0].mean()), float(np.linalg.norm(inside.std(axis=1)))
    contrast = level - float(around.mean()) if len(around) else 0
    gain = np.float32(np.copysign(1, contrast) / max(abs(contrast), 1.5 * deviation))
    relief = np.array([smoothed(prepared, plane, 0.8) for plane in planes]) * gain
    relief[0] += 1 - level * gain
    return np.asarray(relief, np.float32)


def _join_nearest(prepared: Prepared, labels: Labels, count: int) -> Labels:
    """Keep the largest pieces, and give each of the others to the kept one nearest to it."""
    from scipy.spatial import KDTree

    sizes = np.bincount(labels.ravel())[1:]
    rims = np.zeros(labels.shape, bool)  # only these can be nearest to another piece
    for axis in range(3):
        lines, marks = np.moveaxis(labels, axis, 0), np.moveaxis(rims, axis, 0)
        changes = lines[1:] != lines[:-1]
        marks[1:] |= changes
        marks[:-1] |= changes
    rims &= labels > 0
    pieces, places = labels[rims] - 1, np.argwhere(rims) * prepared.spacing
    kept = np.isin(pieces, np.argsort(-sizes, kind="stable")[:count])
    tree, others = KDTree(places[kept], balanced_tree=False), places[~kept]
    batches = np.array_split(others, len(others) // 8192 + 1)  # Ctrl-C waits for a query to end
    distances, nearest = map(np.concatenate, zip(*map(tree.query, batches), strict=True))
    order = np.argsort(distances, kind="stable")
    joined, closest = np.unique(pieces[~kept][order], return_index=True)
    owners = np.arange(labels.max())
    owners[joined] = pieces[kept][np.take(nearest, order[closest])]
    return _core.relabel(
        labels, (by_first_pixel(owners)[0] + 1).astype(np.int32), prepared.n_threads
    )
