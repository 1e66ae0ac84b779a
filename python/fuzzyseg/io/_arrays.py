"""Bare arrays: .npy files and Zarr stores."""

from pathlib import Path
from typing import Any

import numpy as np

from fuzzyseg import _checks
from fuzzyseg._extras import extra
from fuzzyseg._image import Image
from fuzzyseg.io._chunks import chunked
from fuzzyseg.io._geotiff import locate
from fuzzyseg.io._request import SPACE, Request
from fuzzyseg.io._stored import Band, StoredImage, georeferenced

ZARR_CHUNK = 512
BANDS = "fuzzyseg:bands"
AXIS_NAMES = {"z": "Z", "rgb": "S", "bgr": "S", "t": "T", "time": "T"}
AXIS_NAMES |= dict.fromkeys(("y", "lat", "latitude"), "Y")
AXIS_NAMES |= dict.fromkeys(("x", "lon", "longitude"), "X")
AXIS_NAMES |= dict.fromkeys(("c", "band", "channel"), "C")


def read_npy(request: Request) -> StoredImage:
    return _image_of(np.lib.format.open_memmap(request.path, "r"), None, request)


def read_zarr(request: Request) -> StoredImage:
    with extra("dask", "Zarr"):
        import zarr

    array = zarr.open(request.path, mode="r")
    if not isinstance(array, zarr.Array):
        names = ", ".join(sorted(array.array_keys()))
        raise ValueError(f"it is a group: name one of its arrays ({names})")
    attributes: dict[str, Any] = dict(array.attrs)
    named = getattr(array.metadata, "dimension_names", None) or attributes.get("_ARRAY_DIMENSIONS")
    axes = "".join(AXIS_NAMES.get(str(name).lower(), "Q") for name in named or ())
    image = _image_of(array, axes if "X" in axes else None, request)
    if "bgr" in (named or ()) and image.channel_order == "rgb":
        image.channel_order = "bgr"
    if "spatial:transform" in attributes:
        with extra("geo", "a georeferenced Zarr"):
            import rasterio

        crs = attributes.get("proj:wkt2") or attributes.get("proj:code")
        transform = rasterio.Affine(*attributes["spatial:transform"][:6])
        locate(image, crs and rasterio.CRS.from_user_input(crs), transform)
    if BANDS in attributes:
        image.bands = [Band(**band) for band in attributes[BANDS]]
    nodata = attributes.get("nodata", attributes.get("_FillValue"))
    if isinstance(nodata, int | float):
        image.mask_value(float(nodata))
    return image


def _image_of(array: Any, axes: str | None, request: Request) -> StoredImage:
    """Unnamed axes follow the rule of `channel_axis="auto"`."""
    if axes is None:
        is_picture = array.ndim == 3 and array.shape[-1] <= 4
        axes = "YXS" if is_picture else "YX".rjust(array.ndim, "Q")[: array.ndim]
    layout = request.layout(array.shape, axes)
    if request.chunks is None:
        request.admit(array.shape, array.dtype.itemsize, can_stream=True)
        array = np.array(array)
    else:
        named = enumerate(request.axes_for(array.shape, axes))
        array = chunked(array, request.chunks, [i for i, axis in named if axis not in SPACE])
    data, channel_axis = layout.apply(array)
    is_color = "S" in layout.axes
    return StoredImage(
        data, channel_axis=channel_axis, channel_order="rgb" if is_color else "bands"
    )


def write_zarr(
    path: Path, image: Image, like: Image | None, nodata: float | None, bands: list[Band] | None
) -> None:
    names = list("zyx"[-len(image.spatial_shape) :])
    if image.channel_axis is not None:
        is_color = image.channel_order != "bands" and image.data.shape[image.channel_axis] == 3
        names.insert(image.channel_axis, image.channel_order if is_color else "band")
    attributes: dict[str, Any] = {} if nodata is None or np.isnan(nodata) else {"nodata": nodata}
    if bands is not None:
        attributes[BANDS] = [band._asdict() for band in bands]
    scene = georeferenced(like)
    if scene is not None and scene.transform is not None:
        attributes["spatial:dimensions"] = ["y", "x"]
        attributes["spatial:transform"] = list(scene.transform)[:6]
        attributes["proj:wkt2"] = scene.crs and scene.crs.to_wkt(version="WKT2_2019")
    spill(path, image.data, dimension_names=names, attributes=attributes)


def spill(path: Path, data: Any, **metadata: Any) -> Any:
    """Store an array, and return the store. Workers write a Dask array's chunks themselves."""
    with extra("dask", "Zarr"):
        import zarr

    lazy = _checks.is_lazy(data)
    longest = ZARR_CHUNK if data.ndim < 4 else ZARR_CHUNK // 4
    chunks = tuple(min(length, longest) for length in (data.chunksize if lazy else data.shape))
    store = zarr.create_array(path, shape=data.shape, dtype=data.dtype, chunks=chunks, **metadata)
    if lazy:
        # No two tasks may write to one of the store's chunks.
        whole = [size // chunk * chunk for size, chunk in zip(data.chunksize, chunks, strict=True)]
        aligned = [
            -1 if len(parts) == 1 else n for parts, n in zip(data.chunks, whole, strict=True)
        ]
        data.rechunk(aligned).store(store, lock=False)
    else:
        store[...] = data
    return store
