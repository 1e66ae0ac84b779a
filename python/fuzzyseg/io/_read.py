"""Reading any file. The decoders tell pictures apart; arrays and volumes go by their names."""

from dataclasses import replace
from os import PathLike

import numpy as np

from fuzzyseg import _checks
from fuzzyseg._types import Array
from fuzzyseg.io import _arrays, _nifti, _picture, _tiff
from fuzzyseg.io._chunks import chunked
from fuzzyseg.io._paths import suffix_of
from fuzzyseg.io._request import Request
from fuzzyseg.io._stored import StoredImage

MAX_BYTES = 2**30
BY_SUFFIX = {
    ".nii": _nifti.read,
    ".nii.gz": _nifti.read,
    ".npy": _arrays.read_npy,
    ".zarr": _arrays.read_zarr,
}
# For picking the images out of a folder.
READABLE_SUFFIXES = {
    *BY_SUFFIX,
    *(".png", ".jpg", ".jpeg", ".jfif", ".tif", ".tiff", ".gif", ".bmp", ".webp", ".avif", ".jp2"),
    *(".pbm", ".pgm", ".ppm", ".pnm"),
}


def read_image(
    path: str | PathLike[str],
    *,
    axes: str | None = None,
    frame: int | None = None,
    nodata: float | None = None,
    chunks: int | None = None,
    max_bytes: int = MAX_BYTES,
) -> StoredImage:
    """Read a picture as a viewer shows it and at its full depth, or a scene or a volume.

    Transparent pixels and nodata become the mask. What cannot be decoded is a `ValueError`.

    Parameters
    ----------
    path : a PNG, JPEG, TIFF, GeoTIFF, GIF, BMP, WebP, PNM, JPEG 2000 or AVIF file of any name; or
        one that ends in .nii, .nii.gz, .npy or .zarr.
    axes : a letter for each stored axis, if the file does not say what they are, as in "ZYX" or
        "CYX". Z, Y and X are space, C is channels and T is time.
    frame : the time point or page to take, from 0.
    nodata : a further value that stands for no data.
    chunks : give Dask arrays, in chunks of this many pixels a side. A TIFF scene, .npy or Zarr is
        then read piece by piece, and may be of any size.
    max_bytes : a file that would decode to more is refused first.
    """
    image = read(Request.checked(path, axes, frame, chunks, max_bytes))
    if nodata is not None:
        image.mask_value(float(nodata))
    return image


def read_labels(
    path: str | PathLike[str],
    *,
    axes: str | None = None,
    frame: int | None = None,
    max_bytes: int = MAX_BYTES,
) -> Array:
    """Read a label image: a palette's indices, or one label for each colour, with black as 0.

    No data is 0 too. A .npy file of three axes is a volume, unless `axes` or `frame` is given.
    The parameters are those of `read_image`.
    """
    request = Request.checked(path, axes, frame, None, max_bytes)
    as_volume = suffix_of(request.path) == ".npy" and frame is None  # as `write_labels` means it
    return labels_in(read(replace(request, as_labels=True, as_volume=as_volume)))


def read(request: Request) -> StoredImage:
    path, request = request.path, replace(request, path=request.path.absolute())
    path.stat()  # a missing file raises its own error
    try:
        image = BY_SUFFIX.get(suffix_of(path), _read_picture)(request)
    except (MemoryError, ImportError, PermissionError):
        raise
    except Exception as error:  # decoders raise errors of every kind
        raise ValueError(f"cannot read {path}: {' '.join(str(error).split())}") from error
    if request.chunks is not None:
        image = _in_chunks(image, request.chunks)
    image.path = request.path
    return image


def labels_in(image: StoredImage) -> Array:
    path = image.path
    pixels = image.channels_last(image.data)
    if image.mask is not None:
        pixels = pixels * image.mask[..., np.newaxis].astype(pixels.dtype)
    if pixels.shape[-1] == 1 or (pixels == pixels[..., :1]).all():
        return _checks.label_image(str(path), np.nan_to_num(pixels[..., 0]))
    if pixels.dtype.kind != "u" or pixels.itemsize * pixels.shape[-1] > 7:
        raise ValueError(f"{path} must hold labels, got {pixels.shape[-1]} bands of {pixels.dtype}")
    weights = (256**pixels.itemsize) ** np.arange(pixels.shape[-1], dtype=np.int64)
    return np.asarray(pixels @ weights)


def _read_picture(request: Request) -> StoredImage:
    return _tiff.read(request) or _picture.read(request)


def _in_chunks(image: StoredImage, size: int) -> StoredImage:
    mask = None if image.mask is None else chunked(image.mask, size)
    return image.with_data(chunked(image.data, size, [image.channel_axis]), mask)
