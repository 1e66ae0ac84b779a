"""The decisions of `prepare` and `measure_scale`, made once for a whole scene from its tiles."""

from dataclasses import dataclass, replace

import numpy as np

from fuzzyseg._image import Prepared, Scale
from fuzzyseg._image.prepared import apply_recipe, relative_spacing
from fuzzyseg._image.raster import Raster, raster_of
from fuzzyseg._image.recipe import decide, moments, standardized
from fuzzyseg._image.scale import even_sample, sample_at, scale_of
from fuzzyseg._image.survey import MAX_STRAY_SIZE, Ranges, Survey, Tally, find_strays
from fuzzyseg._types import Array, ColorSpace, Floats, Mask
from fuzzyseg.dask._tiles import Layout, Tile, Tiles

MARGIN = MAX_STRAY_SIZE  # shows whether a group of extreme pixels is small


@dataclass(frozen=True, eq=False)
class Settled:
    scene: Prepared  # the decisions, with no pixels
    row_counts: list[Array]  # for each tile, the usable pixels in each of its rows


def settle(tiles: Tiles, color_space: ColorSpace, range_radius: float | None) -> Settled:
    """Reads the scene once, again if it may have strays, and again to standardize it."""
    whole, row_counts = _tally(tiles, None)
    found = Survey.of(whole, whole)
    if whole.fences() is not None:
        tame, tame_counts = _tally(tiles, whole.fences())
        found = Survey.of(whole, tame)
        row_counts = row_counts if found.fences is None else tame_counts
    recipe = decide(tiles.blank, found, color_space, range_radius)
    features = np.zeros((len(recipe.channels), 1, 1, 0), np.float32)
    scene = Prepared(tiles.blank, found, recipe, features, relative_spacing(tiles.blank), 1)
    if tiles.blank.channel_weights == "standardize" and found.n_valid:
        parts = tiles.gather(_moments, margin_for_strays(scene), scene)
        scene = replace(scene, recipe=standardized(recipe, parts))
    return Settled(scene, row_counts)


def margin_for_strays(scene: Prepared) -> int:
    return 0 if scene.survey.fences is None else MARGIN


def prepared_tile(tile: Tile, scene: Prepared) -> Prepared:
    raster, fences = raster_of(tile.image), scene.survey.fences
    strays = None if fences is None else find_strays(raster, fences, 1)
    found = replace(scene.survey, n_valid=int(np.count_nonzero(_valid(raster))), strays=strays)
    return apply_recipe(tile.image, raster, found, scene.recipe, 1)


def usable_pixels(tile: Tile, prepared: Prepared) -> Mask | None:
    usable = prepared.usable()
    return None if usable is None else tile.own(usable)


def scene_scale(tiles: Tiles, settled: Settled, scene: Prepared) -> Scale:
    """From the very pixels that the sample of the whole image would take. Reads the scene once."""
    ranks = _sample_ranks(tiles.layout, settled.row_counts)
    parts = tiles.gather(_sample, max(margin_for_strays(scene), 1), scene, ranks)
    sample, squares = (np.concatenate(arrays, axis=1) for arrays in zip(*parts, strict=True))
    return scale_of(scene, sample, squares)


def _tally(tiles: Tiles, fences: Ranges | None) -> tuple[Tally, list[Array]]:
    parts = tiles.gather(_tally_tile, 1 if fences is None else MARGIN, fences)
    tallies, row_counts = zip(*parts, strict=True)
    return Tally.of_all(tallies), list(row_counts)


def _tally_tile(tile: Tile, fences: Ranges | None) -> tuple[Tally, Array]:
    raster = raster_of(tile.image)
    if fences is not None:  # a stray in the margin is another tile's to judge
        left_out = np.ones(raster.values.shape[:3], bool)
        strays = find_strays(raster, fences, 1)
        left_out[tile.core] = False if strays is None else strays[tile.core]
        raster = raster.without(left_out)
    counts = np.count_nonzero(tile.own(_valid(raster)), axis=2)
    return Tally.of(raster, 1)._replace(n_valid=int(counts.sum())), counts


def _valid(raster: Raster) -> Mask:
    valid = np.broadcast_to(True, raster.values.shape[:3]) if raster.valid is None else raster.valid
    return (
        valid & ~np.isnan(raster.values).any(axis=-1) if raster.values.dtype.kind == "f" else valid
    )


def _moments(tile: Tile, scene: Prepared) -> Floats:
    prepared = prepared_tile(tile, scene)
    return moments(tile.own(prepared.features), usable_pixels(tile, prepared))


def _sample_ranks(layout: Layout, row_counts: list[Array]) -> dict[tuple[int, ...], Array]:
    """For each tile, which of its usable pixels are in the scene's sample."""
    counts = np.zeros((*layout.grid[:2], layout.counts[2]), np.int64)
    boxes = {}
    for index, own in zip(np.ndindex(layout.counts), row_counts, strict=True):
        z, y, _ = layout.origin(index)
        boxes[index] = np.s_[z : z + own.shape[0], y : y + own.shape[1], index[2]]
        counts[boxes[index]] = own
    ends = np.cumsum(counts).reshape(counts.shape)
    chosen = even_sample(int(counts.sum()))
    ranks = {}
    for index, box in boxes.items():
        own, last = counts[box].ravel(), ends[box].ravel()
        rows = np.minimum(np.searchsorted(last, chosen, "right"), len(own) - 1)
        from_end = last[rows] - chosen
        ranks[index] = (np.cumsum(own)[rows] - from_end)[(from_end > 0) & (from_end <= own[rows])]
    return ranks


def _sample(
    tile: Tile, scene: Prepared, ranks: dict[tuple[int, ...], Array]
) -> tuple[Floats, Floats]:
    prepared, pixels = prepared_tile(tile, scene), ranks[tile.index]
    usable = usable_pixels(tile, prepared)
    if usable is not None:
        pixels = np.flatnonzero(usable)[pixels]
    places = np.unravel_index(pixels, tile.own(prepared.features).shape[1:])
    shifted = [place + part.start for place, part in zip(places, tile.core, strict=True)]
    return sample_at(prepared, np.ravel_multi_index(shifted, prepared.grid))
