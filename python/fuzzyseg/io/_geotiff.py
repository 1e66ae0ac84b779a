"""Georeferenced scenes, through rasterio."""

import math
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np

from fuzzyseg._extras import extra
from fuzzyseg._types import Array
from fuzzyseg.io._chunks import chunked
from fuzzyseg.io._paths import aliased
from fuzzyseg.io._quiet import ignoring
from fuzzyseg.io._request import Request
from fuzzyseg.io._stored import Band, StoredImage

CACHE_BYTES = 2**25  # GDAL's own default is a twentieth of the machine's memory


@contextmanager
def opened(path: Path, mode: str = "r") -> Iterator[Any]:
    with extra("geo", "GeoTIFF"):
        import rasterio

    is_utf8 = str(path).encode(errors="replace").decode() == str(path)
    named = nullcontext(path) if is_utf8 else aliased(path, "scene.tif")
    with named as name, rasterio.Env(GDAL_CACHEMAX=CACHE_BYTES):
        with ignoring(rasterio.errors.NotGeoreferencedWarning):
            dataset = rasterio.open(name, mode, driver="GTiff")
        with dataset:
            try:
                yield dataset
            except rasterio.errors.RasterioIOError as error:
                raise ValueError(f"{path.name} is damaged: {error.__cause__ or error}") from error


@dataclass(frozen=True, eq=False)
class Bands:
    """Reads like a (bands, rows, columns) array. It holds no handle, so any worker can use it."""

    path: Path
    indexes: list[int]
    shape: tuple[int, int, int]
    dtype: np.dtype[np.generic]
    reader: Literal["read", "read_masks"] = "read"
    palette: Array | None = None
    ndim = 3

    def __getitem__(self, index: tuple[slice, ...]) -> Array:
        window = tuple(p.indices(n)[:2] for p, n in zip(index[1:], self.shape[1:], strict=True))
        with opened(self.path) as dataset:
            values: Array = getattr(dataset, self.reader)(self.indexes, window=window)
        return (values if self.palette is None else self.palette[:, values[0]])[index[0]]

    def array(self, request: Request) -> Any:
        if request.chunks is None:
            request.admit(self.shape, self.dtype.itemsize, can_stream=True)
            return self[:, :, :]
        return chunked(self, request.chunks, whole_axes=[0])


def read(request: Request) -> StoredImage:
    """As rasterio does, with the bands first, unless there is only one."""
    request.frame_among(1)
    if set(request.axes or "") - set("CSYX"):
        raise ValueError(f"it is one scene of bands, so its `axes` are not {request.axes}")
    with opened(request.path) as dataset:
        tags = {i: kind.name for i, kind in zip(dataset.indexes, dataset.colorinterp, strict=True)}
        indexes, order = _bands_in_order(tags)
        palette = _palette(dataset) if tags[1] == "palette" and not request.as_labels else None
        dtype = np.dtype(dataset.dtypes[0] if palette is None else np.uint8)
        shape = (len(indexes) if palette is None else 3, dataset.height, dataset.width)
        data = Bands(request.path, indexes, shape, dtype, palette=palette).array(request)
        mask = _mask_band(request.path, dataset, tags)
        opacity = None if mask is None else mask.array(request)[0]
        image = StoredImage(
            data[0] if len(data) == 1 else data,
            mask=None if opacity is None else opacity > 0,
            channel_axis=None if len(data) == 1 else 0,
            channel_order=order if palette is None else "rgb",
        )
        if dataset.nodata is not None and palette is None:
            image.mask_value(dataset.nodata)
        image.alpha = opacity if "alpha" in tags.values() else None
        image.bands = _meanings(dataset, indexes) if palette is None else None
        image.gcps, image.rpcs = (dataset.gcps if dataset.gcps[0] else None), dataset.rpcs
        locate(image, dataset.crs, None if dataset.transform.is_identity else dataset.transform)
    return image


def locate(image: StoredImage, crs: Any, transform: Any) -> None:
    image.crs, image.transform = crs, transform
    if transform is not None:
        image.spacing = math.hypot(transform.b, transform.e), math.hypot(transform.a, transform.d)


def _bands_in_order(tags: dict[int, str]) -> tuple[list[int], Literal["rgb", "bgr", "bands"]]:
    bands = {index: tag for index, tag in tags.items() if tag != "alpha"} or tags
    if list(bands.values()) == ["blue", "green", "red"]:
        return list(bands), "bgr"
    if sorted(bands.values()) == ["blue", "green", "red"]:
        return sorted(bands, key=lambda index: bands[index], reverse=True), "rgb"
    return list(bands), "bands"


def _meanings(dataset: Any, indexes: list[int]) -> list[Band] | None:
    stored = list(map(Band, dataset.scales, dataset.offsets, dataset.units, dataset.descriptions))
    bands = [stored[index - 1] for index in indexes]
    return None if set(bands) == {Band()} else bands


def _palette(dataset: Any) -> Array:
    colors = np.zeros((3, np.iinfo(dataset.dtypes[0]).max + 1), np.uint8)
    for value, color in dataset.colormap(1).items():
        colors[:, value] = color[:3]
    return colors


def _mask_band(path: Path, dataset: Any, tags: dict[int, str]) -> Bands | None:
    shape = (1, dataset.height, dataset.width)
    for index, tag in tags.items():
        if tag == "alpha":
            return Bands(path, [index], shape, np.dtype(dataset.dtypes[0]))
    flags = {flag.name for flag in dataset.mask_flag_enums[0]}
    if "per_dataset" in flags or ("nodata" in flags and tags[1] == "palette"):
        return Bands(path, [1], shape, np.dtype(np.uint8), "read_masks")
    return None


def georeference(path: Path, like: StoredImage, nodata: float | None) -> None:
    """Give a finished TIFF the place of another."""
    with opened(path, "r+") as dataset:
        for name in ("crs", "transform", "gcps", "rpcs"):
            if getattr(like, name) is not None:
                setattr(dataset, name, getattr(like, name))
        if nodata is not None:
            dataset.nodata = nodata


def describe(path: Path, bands: list[Band]) -> None:
    """Say what a finished TIFF's bands mean."""
    with opened(path, "r+") as dataset:
        with_alpha = [*bands, Band()][: dataset.count]
        fields = zip(*with_alpha, strict=True)
        dataset.scales, dataset.offsets, dataset.units, dataset.descriptions = fields
