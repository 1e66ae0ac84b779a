"""TIFF pictures and stacks, through tifffile."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from fuzzyseg._types import Array
from fuzzyseg.io import _geotiff, _sidecars
from fuzzyseg.io._colors import from_cmyk, from_lab, full_scale, like_stored, upright
from fuzzyseg.io._request import CHANNELS, SPACE, Request
from fuzzyseg.io._stored import StoredImage, take_alpha
from fuzzyseg.io._tiff_damage import check_file, check_pages

if TYPE_CHECKING:
    from tifffile import TiffFile, TiffPage

TILE = 512
GEO_TAGS = (33550, 33922, 34264, 34735, 42113, 50844)  # placement, CRS, nodata and RPCs
BAND_ROLES = re.compile('role="(scale|offset|unittype|description)"')


def read(request: Request) -> StoredImage | None:
    """None if the file is Pillow's to read."""
    import tifffile

    with request.path.open("rb") as handle:
        try:
            file = tifffile.TiffFile(handle)
        except tifffile.TiffFileError:
            return None
        with file:
            check_file(file)
            page = file.series[0].keyframe
            if _kind(page) == "YCBCR" and page.compression != tifffile.COMPRESSION.JPEG:
                return None
            is_one_page = file.series[0].size == page.size and not request.frame
            can_stream = is_one_page and len(file.series) == 1 and _can_stream(page, request)
            if is_one_page and _is_from_a_gis(file, page, request.path):
                image = _geotiff.read(request)
            elif can_stream and request.chunks is not None:
                image = _streamed(file, page, request)
            else:
                image = _read_stack(file, request, can_stream)
            if _kind(page) == "RGB" and page.bitspersample not in (8, 16, 32, 64):
                image.bit_depth = int(np.max(page.bitspersample))
            return image


def _is_from_a_gis(file: "TiffFile", page: "TiffPage", path: Path) -> bool:
    return (
        any(tag in page.tags for tag in GEO_TAGS)
        or BAND_ROLES.search(str(page.tags.valueof("GDAL_METADATA"))) is not None
        or any(_kind(series.keyframe) == "MASK" for series in file.series)
        or _sidecars.has_place_or_mask(path)
    )


def _can_stream(page: "TiffPage", request: Request) -> bool:
    """Whether GDAL, which can read a window, gives the pixels that `_read_stack` does."""
    return (
        not (request.axes or request.as_volume)
        and _kind(page) in ("MINISBLACK", "RGB")
        and page.bitspersample != 1
        and page.tags.valueof("Orientation", 1) == 1
        and 1 not in page.extrasamples  # premultiplied alpha
    )


def _streamed(file: "TiffFile", page: "TiffPage", request: Request) -> StoredImage:
    image, sizes = _geotiff.read(request), _pixel_sizes(file, page, 0)
    if image.channel_axis is not None:
        image.data, image.channel_axis = image.channels_last(image.data), 2
    image.spacing = (sizes["Y"], sizes["X"]) if sizes else None
    return image


def _kind(page: "TiffPage") -> str:
    return str(getattr(page.photometric, "name", page.photometric))


def _parts(file: "TiffFile", request: Request) -> tuple[list[Any], Request]:
    """Pages that were written one by one are a stack all the same. Others are separate pictures."""
    first = file.series[0]
    parts = [s for s in file.series if (s.shape, s.dtype) == (first.shape, first.dtype)]
    if first.kind == "generic" and request.frame is not None and not request.axes:
        return [file.pages[request.frame_among(len(file.pages))]], replace(request, frame=None)
    if len(parts) == 1 and not set(request.axes or first.axes) - set(SPACE + CHANNELS):
        return [file.series[request.frame_among(len(file.series))]], replace(request, frame=None)
    return parts, request


def _read_stack(file: "TiffFile", request: Request, can_stream: bool) -> StoredImage:
    parts, request = _parts(file, request)
    for part in parts:
        if part is not file.series[0]:  # `read` has checked that one
            check_pages(file, getattr(part, "pages", None) or [part])
    page, shape, axes = parts[0].keyframe, parts[0].shape, parts[0].axes
    if len(parts) > 1:
        shape, axes = (len(parts), *shape), "I" + axes
    layout = request.layout(shape, axes)
    request.admit(shape, parts[0].dtype.itemsize, can_stream=can_stream)
    stored = np.stack([part.asarray() for part in parts]) if parts[1:] else parts[0].asarray()
    pixels, channel_axis = layout.apply(stored)
    pixels = (
        pixels[..., np.newaxis] if channel_axis is None else np.moveaxis(pixels, channel_axis, -1)
    )
    orientation = page.tags.valueof("Orientation", 1)
    pixels = upright(pixels, orientation, pixels.ndim - 3)

    alpha = None
    if (
        page.extrasamples
        and page.extrasamples[-1] != 0
        and pixels.shape[-1] == page.samplesperpixel
    ):
        pixels, alpha = _split_alpha(pixels, is_premultiplied=page.extrasamples[-1] == 1)
    if not (request.as_labels and _kind(page) in ("PALETTE", "MINISWHITE")):
        pixels = _as_shown(pixels, page, keep_indices=file.is_imagej)
    is_color = _kind(page)[:3] != "MIN" and pixels.shape[-1] in (3, 4)
    chosen = parts[(request.frame or 0) % len(parts)]
    sizes = _pixel_sizes(file, page, next((i for i, s in enumerate(file.series) if s is chosen), 0))
    if orientation > 4 and sizes:
        sizes["X"], sizes["Y"] = sizes["Y"], sizes["X"]
    image = StoredImage(
        pixels[..., 0] if pixels.shape[-1] == 1 else pixels,
        channel_axis=None if pixels.shape[-1] == 1 else -1,
        channel_order="rgb" if is_color else "bands",
        spacing=[sizes[axis] for axis in layout.spatial_axes] if sizes else None,
    )
    if alpha is not None:
        take_alpha(image, alpha)
    return image


def _split_alpha(pixels: Array, is_premultiplied: bool) -> tuple[Array, Array]:
    colors, alpha = pixels[..., :-1], pixels[..., -1:]
    if is_premultiplied:
        gains = np.float32(full_scale(pixels.dtype)) / np.where(alpha > 0, alpha, np.float32(1))
        colors = like_stored(colors * gains, pixels.dtype)
    return colors, alpha[..., 0]


def _as_shown(pixels: Array, page: "TiffPage", keep_indices: bool) -> Array:
    """ImageJ's palettes only tint measured values, so it keeps them."""
    kind = _kind(page)
    if kind == "MINISWHITE":
        top = 1 if pixels.dtype.kind in "bf" else 2**page.bitspersample - 1
        return np.asarray(top - pixels, pixels.dtype)
    if kind == "PALETTE" and page.colormap is not None and not keep_indices:
        colors = page.colormap.T
        if not (colors % 256 * (colors % 257 != 0)).any():  # 8 bits, stored in 16
            colors = (colors >> 8).astype(np.uint8)
        return colors.take(pixels[..., 0], axis=0)
    if kind == "SEPARATED" and pixels.shape[-1] == 4:
        return from_cmyk(pixels, page.iccprofile)
    if kind == "CIELAB" and pixels.shape[-1] == 3:
        return from_lab(np.ascontiguousarray(pixels))
    if kind not in ("MINISBLACK", "RGB", "YCBCR", "PALETTE"):
        raise ValueError(f"its colours are stored as {kind}, which is not supported")
    return pixels


def _pixel_sizes(file: "TiffFile", page: "TiffPage", series: int) -> dict[str, float]:
    """From a microscope's metadata. Other resolutions are about printing."""
    if file.ome_metadata:
        from xml.etree import ElementTree

        found = ElementTree.fromstring(file.ome_metadata).findall(".//{*}Pixels")
        fields = found[series].attrib if series < len(found) else {}
        micrometres = {"nm": 1e-3, "mm": 1e3, "cm": 1e4, "m": 1e6, "Å": 1e-4}
        sizes = {
            axis: float(fields.get(f"PhysicalSize{axis}", 1))
            * micrometres.get(fields.get(f"PhysicalSize{axis}Unit", ""), 1)
            for axis in SPACE
        }
    else:
        metadata = file.imagej_metadata or (file.shaped_metadata or [{}])[0]
        if not (file.is_imagej or isinstance(metadata.get("spacing"), float)):
            return {}
        x, y = (1 / (per_unit or 1) for per_unit in page.resolution)
        sizes = {"Z": abs(float(metadata.get("spacing", 1))), "Y": y, "X": x}
    return sizes if all(sizes.values()) else {}


def write(
    path: Path, pixels: Any, is_color: bool, has_alpha: bool, spacing: tuple[float, ...] | None
) -> None:
    """From channels last. A picture is read in strips, so it may be an array on disk."""
    import tifffile

    *grid, n_channels = pixels.shape
    n_extra = n_channels - (3 if is_color else 1)
    options: dict[str, Any] = {
        "shape": pixels.shape if n_channels > 1 else tuple(grid),
        "dtype": pixels.dtype,
        "photometric": "rgb" if is_color else "minisblack",
        "planarconfig": "contig" if n_channels > 1 else None,
        "extrasamples": [0] * (n_extra - has_alpha) + [2] * has_alpha,
        "compression": "zlib",
        "compressionargs": {"level": 1},
        "bigtiff": pixels.nbytes > 2**31,
        "buffersize": 2**25,
        "metadata": {"axes": SPACE[-len(grid) :] + "S" * (n_channels > 1)},
    }
    if spacing is not None:
        options["resolution"] = (1 / spacing[-1], 1 / spacing[-2])
        options["metadata"]["spacing"] = spacing[0] if len(grid) == 3 else 1.0
    if len(grid) == 2 and not (isinstance(pixels, np.ndarray) and max(grid) <= 4 * TILE):
        tifffile.imwrite(path, _tiles(pixels), tile=(TILE, TILE), **options)
    else:
        tifffile.imwrite(path, np.reshape(pixels[...], options["shape"]), **options)


def _tiles(pixels: Any) -> Iterator[Array]:
    for top in range(0, pixels.shape[0], TILE):
        strip = pixels[top : top + TILE]
        for left in range(0, pixels.shape[1], TILE):
            yield strip[:, left : left + TILE]
