"""A scene as tiles that each see a margin of their neighbours."""

import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import dask.array as da
import numpy as np
from dask.array.overlap import ensure_minimum_chunksize, overlap
from dask.base import compute
from numpy.typing import ArrayLike

from fuzzyseg import _checks
from fuzzyseg._image.image import Image, ImageLike, as_lazy_image
from fuzzyseg._types import Array, ChannelAxis

Result = TypeVar("Result")
Chunks = tuple[tuple[int, ...], ...]


def as_scene(image: ImageLike, mask: ArrayLike | None, channel_axis: ChannelAxis) -> Image:
    """An `Image` of Dask arrays. An array on disk keeps its own chunks, and is not loaded."""
    source = as_lazy_image(image if isinstance(image, Image) else _lazy(image), mask, channel_axis)
    return source.with_data(_lazy(source.data), source.mask)


def _lazy(array: Any) -> Any:
    if _checks.is_lazy(array):
        return array
    if isinstance(array, np.ndarray):
        return da.from_array(array, name=False, asarray=False)
    return da.asarray(array)


@dataclass(frozen=True)
class Layout:
    """Where the tiles are. Everything here has three axes: a picture's depth is 1."""

    chunks: Chunks

    @property
    def grid(self) -> tuple[int, ...]:
        return tuple(map(sum, self.chunks))

    @property
    def counts(self) -> tuple[int, ...]:
        return tuple(map(len, self.chunks))

    def origin(self, index: Sequence[int]) -> tuple[int, ...]:
        return tuple(sum(sizes[:i]) for sizes, i in zip(self.chunks, index, strict=True))

    def shape(self, index: Sequence[int]) -> tuple[int, ...]:
        return tuple(sizes[i] for sizes, i in zip(self.chunks, index, strict=True))

    def neighbors(self, index: Sequence[int]) -> list[tuple[bool, bool]]:
        return [(i > 0, i < count - 1) for i, count in zip(index, self.counts, strict=True)]

    def in_scene(self, index: Sequence[int], pixels: Array) -> Array:
        """From pixels numbered through a tile to the same, numbered through the scene."""
        places = zip(np.unravel_index(pixels, self.shape(index)), self.origin(index), strict=True)
        return np.ravel_multi_index([place + start for place, start in places], self.grid)


@dataclass(frozen=True, eq=False)
class Tile:
    image: Image  # with the margin
    core: tuple[slice, ...]  # the tile's own pixels in its grid of three axes
    index: tuple[int, ...]

    def own(self, array: Array) -> Array:
        """Of an array whose last axes are the grid."""
        return array[(slice(None),) * (array.ndim - 3) + self.core]


class Tiles:
    """Maps functions of a `Tile` over a scene. No chunk is thinner than the widest margin."""

    def __init__(self, scene: Image, widest: Sequence[int]) -> None:
        self.scene = scene
        pixels: Any = scene.channels_last(scene.data)
        self.given_chunks: Chunks = pixels.chunks[:-1]
        flat = 4 - pixels.ndim
        self.layout = Layout(
            ((1,),) * flat
            + tuple(
                tuple(ensure_minimum_chunksize(min(margin, sum(sizes)), [n for n in sizes if n]))
                for margin, sizes in zip(widest[flat:], self.given_chunks, strict=True)
            )
        )
        self._chunks = self.layout.chunks[flat:]
        self._arrays = [pixels.rechunk((*self._chunks, -1))]
        if scene.mask is not None:
            self._arrays.append(_lazy(scene.mask).rechunk(self._chunks)[..., np.newaxis])
        # Tasks carry this description of the image, without the graph.
        self.blank = scene.with_data(np.zeros((1,) * scene.data.ndim, pixels.dtype))
        self.blank.channel_axis = None if scene.channel_axis is None else pixels.ndim - 1

    def map(
        self,
        function: Callable[..., Any],
        margins: Sequence[int] = (0, 0, 0),
        *arguments: Any,
        channels: int = 1,
        dtype: Any = object,
    ) -> Any:
        """A channels-last array whose blocks are function(tile, *arguments), whatever that is."""
        depth = [m if n > 1 else 0 for m, n in zip(margins, self.layout.counts, strict=True)]
        depths = dict(enumerate([*depth[3 - len(self._chunks) :], 0]))
        arrays = [overlap(a, depths, "none") if any(depth) else a for a in self._arrays]
        blank, layout = self.blank, self.layout

        def task(pixels: Array, *mask: Array, block_id: tuple[int, ...] = ()) -> Any:
            index = three_axes(block_id[:-1])
            data = pixels[..., 0] if blank.channel_axis is None else pixels
            image = blank.with_data(data, mask[0][..., 0] if mask else None)
            starts = [margin * (i > 0) for margin, i in zip(depth, index, strict=True)]
            core = tuple(slice(a, a + n) for a, n in zip(starts, layout.shape(index), strict=True))
            return function(Tile(image, core, index), *arguments)

        chunks = (*self._chunks, (channels,))
        meta = np.empty((0,) * len(chunks), dtype)
        # A name of our own spares Dask from hashing the arguments.
        name = f"{function.__name__.strip('_')}-{uuid.uuid4().hex}"
        return da.map_blocks(task, *arrays, chunks=chunks, dtype=dtype, meta=meta, name=name)

    def gather(self, function: Callable[..., Result], margin: int, *arguments: Any) -> list[Result]:
        """Compute function(tile, *arguments) for each tile, in the order of `numpy.ndindex`."""
        return list(compute(*blocks_of(self.map(function, (margin,) * 3, *arguments))))

    def as_given(self, array: Any) -> da.Array:
        """A channels-last result, in the chunks that the scene came in."""
        result: da.Array = array.rechunk((*self.given_chunks, -1))
        return result

    def labels_as_given(self, array: Any) -> da.Array:
        labels: da.Array = self.as_given(array)[..., 0]
        return labels


def blocks_of(array: Any) -> list[Any]:
    return list(array.to_delayed(optimize_graph=False).ravel())


def three_axes(index: tuple[int, ...]) -> tuple[int, ...]:
    return (0,) * (3 - len(index)) + index
