"""The best general method: mean-shift regions, merged by a small fitted score."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from fuzzyseg import _core
from fuzzyseg._image import ImageLike, Prepared, as_image, prepare
from fuzzyseg._image.appearance import SPREAD, Appearance, appearance
from fuzzyseg._regions.mean_shift import TOL, MeanShift
from fuzzyseg._regions.scorers import Scorer, check_scorer, weigh
from fuzzyseg._regions.tree import Hierarchy, Row, checked_cut, grow
from fuzzyseg._regions.working_copy import cropped, reduced
from fuzzyseg._types import Auto, ChannelAxis, ColorSpace, Labels

# The leaves are finer than `mean_shift`'s regions, since no merge can mend a leak.
LEAF_AGREEMENT = 0.041
OUTLINE_TOLERANCE = 3  # in range radii: smoothing moves no outline off a much stronger edge


def segment(
    image: ImageLike,
    n_segments: int | Auto = "auto",
    *,
    threshold: float | None = None,
    min_size: int = 0,
    scorer: Scorer = "auto",
    mask: ArrayLike | None = None,
    channel_axis: ChannelAxis = "auto",
    color_space: ColorSpace = "auto",
    n_threads: int | None = None,
) -> Labels:
    """Divide an image into connected regions, much as a person would. There is nothing to tune.

    This is `hierarchy(image).cut()`, and has the parameters of both.

    Examples
    --------
    >>> image = np.zeros((60, 80))
    >>> image[20:40, 30:60] = 1
    >>> np.bincount(fs.segment(image).ravel()).tolist()
    [0, 4200, 600]
    """
    checked_cut(n_segments, threshold, min_size)
    tree = hierarchy(
        image,
        scorer=scorer,
        mask=mask,
        channel_axis=channel_axis,
        color_space=color_space,
        n_threads=n_threads,
    )
    return tree.cut(n_segments, threshold=threshold, min_size=min_size)


def hierarchy(
    image: ImageLike,
    *,
    scorer: Scorer = "auto",
    mask: ArrayLike | None = None,
    channel_axis: ChannelAxis = "auto",
    color_space: ColorSpace = "auto",
    n_threads: int | None = None,
) -> Hierarchy:
    """Build a merge tree over mean-shift regions once, to cut at any level.

    `scorer="auto"` is the fitted merge score, or the classic one for volumes and icons.
    "classic" is set by hand and owes nothing to any data. The other parameters are those of
    `kmeans`.

    Examples
    --------
    >>> from skimage import data
    >>> tree = fs.hierarchy(data.coffee())
    >>> int(tree.cut(7).max()), tree.boundaries().shape
    (7, (400, 600))
    """
    check_scorer(scorer)
    prepared = prepare(as_image(image, mask, channel_axis), color_space, n_threads)
    n_threads = prepared.n_threads
    if prepared.survey.n_valid == 0:
        none = np.zeros(0, np.int32)
        empty = Row(none, none, np.ones(1, np.float32))
        return _tree_of_pieces(prepared, np.zeros(prepared.grid, np.int32), empty, 0)
    fine, box = cropped(prepared)
    coarse = reduced(fine)
    view = appearance(coarse)

    leaves, count = find_leaves(view)
    row = grow(*weigh(view, leaves, count, scorer))

    tolerance = OUTLINE_TOLERANCE * _range_radius(view)
    places = _core.relabel(leaves, row.ranks + 1, n_threads)
    places = _core.smooth_labels(view.planes, places, _outline_radius(coarse), tolerance, n_threads)
    if coarse is not fine:
        places = _core.enlarge_labels(
            coarse.features, places, fine.features, tolerance / view.gain, n_threads
        )
    if fine is not prepared:
        whole = np.zeros(prepared.grid, np.int32)
        whole[box] = places.reshape(whole[box].shape)
        places = whole
    smallest = _smallest_leaf(coarse) * math.prod(fine.grid) / math.prod(coarse.grid)
    return _tree_of_pieces(prepared, places, row, smallest)


def find_leaves(view: Appearance) -> tuple[Labels, int]:
    prepared, radius = view.prepared, _range_radius(view)
    # Two steps in colour over the whole window give as good leaves as the full method.
    shift = MeanShift(3 if prepared.is_volume else 5, None, False, 2, TOL, samples=128)
    modes = shift.modes(replace(prepared, features=view.planes), radius)
    return _core.label_regions(
        modes, LEAF_AGREEMENT * radius, _smallest_leaf(prepared), prepared.n_threads
    )


def _range_radius(view: Appearance) -> float:
    return max(0.05 * SPREAD, 1.5 * view.noise)


def _smallest_leaf(prepared: Prepared) -> int:
    return min(math.ceil(math.sqrt(prepared.survey.n_valid) / 4), 25)


def _outline_radius(prepared: Prepared) -> float:
    return 1.8 if prepared.is_volume else min(1 + prepared.side / 130, 4.2)


def _tree_of_pieces(prepared: Prepared, places: Labels, row: Row, smallest: float) -> Hierarchy:
    """Moving outlines can split leaves and part neighbours, so the tree is grown again on the
    connected pieces of `places`. Touching pieces merge when their leaves did."""
    n_threads = prepared.n_threads
    pieces, count = _core.label_pieces(places, False, n_threads)
    areas, means = _core.region_means(
        places[np.newaxis].astype(np.float32), pieces, count, n_threads
    )
    piece_places = means[0].round().astype(np.int32) - 1
    first, second, lengths, _ = _core.region_borders(
        prepared.features[:1], None, pieces, count, prepared.spacing, n_threads
    )
    merges = row.first_merge_of(piece_places[first], piece_places[second])
    order = np.lexsort([-lengths, merges])
    smaller_areas = _core.order_leaves(first[order], second[order], areas)[2]
    order, smaller_areas = order[smaller_areas > 0], smaller_areas[smaller_areas > 0]
    edges = (first[order], second[order], row.levels[merges[order]], smaller_areas)
    return Hierarchy(prepared.shaped(pieces), areas, smallest, *edges, n_threads)
