"""Regions across tiles. cpp/include/fuzzyseg/tiles.hpp has the method."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import imagecodecs
import numpy as np

from fuzzyseg import _core
from fuzzyseg._overlap import by_first_pixel
from fuzzyseg._types import Array, Floats, Labels
from fuzzyseg.dask._tiles import Layout


class Face(NamedTuple):
    labels: Labels
    modes: Floats


@dataclass(frozen=True, eq=False)
class Piece:
    """One tile's regions. All tiles wait for the stitch, so their labels are compressed."""

    packed_labels: bytes
    regions: Array  # pixels are numbered through the scene
    edges: Array
    faces: dict[tuple[int, int], Face]  # by axis, and 0 for the first or -1 for the last

    def painted(self, table: Labels, shape: Sequence[int]) -> Labels:
        """The label image in which region i + 1 has table[i]."""
        labels = np.frombuffer(imagecodecs.zstd_decode(self.packed_labels), np.int32)
        return _core.relabel(labels, table, 1).reshape(shape)


def piece_of(
    modes: Floats, tolerance: float, min_size: int, layout: Layout, index: tuple[int, ...]
) -> tuple[Piece, Labels]:
    neighbors = layout.neighbors(index)
    labels, regions, edges = _core.label_tile(modes, tolerance, min_size, neighbors, 1)
    regions["first_pixel"] = layout.in_scene(index, regions["first_pixel"])
    edges["pixel"] = layout.in_scene(index, edges["pixel"])
    faces = {
        (axis, end): Face(labels.take([end], axis), modes.take([end], axis + 1))
        for axis, sides in enumerate(neighbors)
        for end in (0, -1)
        if sides[end]
    }
    packed = bytes(imagecodecs.zstd_encode(labels.tobytes(), level=1))
    return Piece(packed, regions, edges, faces), labels


def stitch(
    pieces: Sequence[Piece], layout: Layout, tolerance: float, min_size: int
) -> list[Labels]:
    """For each tile, its regions' labels in the scene, which are numbered by first pixel."""
    ends = np.cumsum([len(piece.regions) for piece in pieces])
    tiles = dict(zip(np.ndindex(layout.counts), pieces, strict=True))
    starts = dict(zip(tiles, [0, *ends.tolist()], strict=False))
    lists = list(_seams(tiles, starts, layout))
    for index, piece in tiles.items():
        lists.append(piece.edges.copy())
        lists[-1]["first"] += starts[index]
        lists[-1]["second"] += starts[index]
    regions = np.concatenate([piece.regions for piece in pieces])
    sets = _core.stitch_tiles(regions, np.concatenate(lists), tolerance, min_size)
    order = np.argsort(regions["first_pixel"], kind="stable")
    sets[order] = by_first_pixel(sets[order])[0] + 1
    return np.split(sets, ends[:-1])


def _seams(
    tiles: dict[tuple[int, ...], Piece], starts: dict[tuple[int, ...], int], layout: Layout
) -> Iterator[Array]:
    """The edges from each tile to the next along each axis."""
    for index, piece in tiles.items():
        for axis in (axis for axis, end in piece.faces if end == -1):
            following = (*index[:axis], index[axis] + 1, *index[axis + 1 :])
            here, there = piece.faces[axis, -1], tiles[following].faces[axis, 0]
            linked = (here.labels > 0) & (there.labels > 0)
            places = list(np.nonzero(linked))
            places[axis] = places[axis] + layout.shape(index)[axis] - 1
            edges = np.zeros(len(places[0]), piece.edges.dtype)
            edges["contrast2"] = _core.seam_contrasts(here.modes, there.modes)[linked.ravel()]
            edges["pixel"] = layout.in_scene(
                index, np.ravel_multi_index(places, layout.shape(index))
            )
            edges["axis"] = axis
            edges["first"] = here.labels[linked] + starts[index]
            edges["second"] = there.labels[linked] + starts[following]
            yield edges
