"""FCRE: ring and ellipse clustering, merged."""

from dataclasses import dataclass
from typing import Literal, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike

from fuzzyseg import _checks, _core
from fuzzyseg._image import ImageLike, as_image, prepare
from fuzzyseg._objects.foreground import Foreground, find_foreground
from fuzzyseg._objects.merge import merge
from fuzzyseg._objects.shells import ROUNDS, ShellFitter, ShellOptions
from fuzzyseg._overlap import by_first_pixel, renumber
from fuzzyseg._types import Array, ChannelAxis, ColorSpace, Labels, Mask, Rng


@dataclass(frozen=True, eq=False)
class MergedObjects:
    """The full output of `fcre`: its stages, as images.

    Attributes
    ----------
    labels : the result.
    fkr, fke : the two segmentations that were merged, as those functions return them.
    overlap : true where they disagree (step 3).
    connected : the labels after step 4, with 0 on the pixels that were left to FCM.
    """

    labels: Labels
    fkr: Labels
    fke: Labels
    overlap: Mask
    connected: Labels


@overload
def fcre(
    image: ImageLike,
    n_objects: int,
    *,
    full_output: Literal[False] = False,
    **options: Unpack[ShellOptions],
) -> Labels: ...
@overload
def fcre(
    image: ImageLike, n_objects: int, *, full_output: Literal[True], **options: Unpack[ShellOptions]
) -> MergedObjects: ...
def fcre(
    image: ImageLike,
    n_objects: int,
    *,
    foreground: ArrayLike | None = None,
    m: float = 2.0,
    max_iter: int = ROUNDS,
    full_output: bool = False,
    mask: ArrayLike | None = None,
    channel_axis: ChannelAxis = "auto",
    color_space: ColorSpace = "auto",
    rng: Rng = 0,
    n_threads: int | None = None,
) -> Labels | MergedObjects:
    """Divide the foreground into objects by `fkr` and by `fke`, and merge the two results.

    `full_output` returns `MergedObjects`. The other parameters are those of `fkr`.

    Examples
    --------
    >>> rows, columns = np.ogrid[:40, :70]
    >>> discs = [np.hypot(rows - 20, columns - middle) < 16 for middle in (20, 48)]
    >>> fs.fcre(discs[0] | discs[1], 2)[20, [0, 20, 48]].tolist()
    [0, 1, 2]
    """
    fitter = ShellFitter.checked(n_objects, m, max_iter, rng, n_threads)
    prepared = prepare(as_image(image, mask, channel_axis), color_space, n_threads)
    pixels = find_foreground(prepared, foreground)
    rings, _ = fitter.fit(pixels, _core.Kind.paper_ring)
    ellipses, _ = fitter.fit(pixels, _core.Kind.paper_ellipse)
    stages = merge(pixels, rings, ellipses, fitter.m)
    numbers, order = by_first_pixel(stages.labels)
    _checks.warn_if_fewer("n_objects", fitter.count, len(order))
    labels = pixels.picture(numbers + 1)
    if not full_output:
        return labels
    overlap = pixels.picture(stages.agreed == 0) > 0
    connected = labels * pixels.picture(stages.connected > 0)
    return MergedObjects(
        labels, pixels.picture(rings), pixels.picture(ellipses), overlap, connected
    )


def fcre_merge(
    image: ImageLike,
    labels_a: ArrayLike,
    labels_b: ArrayLike,
    *,
    m: float = 2.0,
    mask: ArrayLike | None = None,
    channel_axis: ChannelAxis = "auto",
    color_space: ColorSpace = "auto",
    n_threads: int | None = None,
) -> Labels:
    """Merge any two segmentations of an image by the five steps of FCRE (Algorithm 1).

    Both have the image's spatial shape, 0 for background and at most 4096 regions. A pixel that
    only one of them labels is undisputed. The other parameters are those of `fkr`.

    Examples
    --------
    >>> image = [[10, 10, 10, 10, 200, 200]]
    >>> fs.fcre_merge(image, [[1, 1, 1, 2, 2, 2]], [[5, 5, 5, 5, 5, 4]]).tolist()
    [[1, 1, 1, 1, 2, 2]]
    """
    m = _checks.fuzzifier(m)
    source = as_image(image, mask, channel_axis)
    first = _checks.label_image("labels_a", labels_a, source.spatial_shape)
    second = _checks.label_image("labels_b", labels_b, source.spatial_shape)
    pixels = Foreground.of(prepare(source, color_space, n_threads), (first != 0) | (second != 0))
    first, second = (
        _numbered("labels_a", first[pixels.mask]),
        _numbered("labels_b", second[pixels.mask]),
    )
    return pixels.picture(by_first_pixel(merge(pixels, first, second, m).labels)[0] + 1)


def _numbered(name: str, labels: Array) -> Array:
    """From 1 without gaps. 0 stays."""
    numbers = np.zeros(len(labels), np.intp)
    values, indices = renumber(labels[labels != 0])
    _checks.integer(f"the number of regions in {name}", len(values), 0, _checks.MAX_CLUSTERS)
    numbers[labels != 0] = indices + 1
    return numbers
