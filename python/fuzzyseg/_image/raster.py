"""An image's own pixels, in the axes and types that kernels read and write."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from fuzzyseg import _checks
from fuzzyseg._image.image import Image
from fuzzyseg._types import Array, Mask


class Raster(NamedTuple):
    values: Array  # (depth, height, width, channels)
    valid: Mask | None

    def without(self, pixels: Mask) -> "Raster":
        return Raster(self.values, ~pixels if self.valid is None else self.valid & ~pixels)


def raster_of(image: Image) -> Raster:
    data = image.data.astype(_kernel_dtype(image.data.dtype), copy=not image.data.flags.aligned)
    return Raster(_in_four_axes(image, data), valid_of(image))


def valid_of(image: Image) -> Mask | None:
    if image.mask is None:
        return None
    return np.ascontiguousarray(image.mask.reshape(-1, *image.mask.shape[-2:]))


@contextmanager
def edited_copy(image: Image, out: Array | None) -> Iterator[tuple[Array, Array]]:
    """A copy of the data, in `out` if given, and a raster whose changes reach it by the end."""
    data, dtype = image.data, _kernel_dtype(image.data.dtype)
    result = np.empty_like(data) if out is None else _checked_out(out, data)
    np.copyto(result, data)
    if result.dtype == dtype and result.flags.aligned:
        yield result, _in_four_axes(image, result)
        return
    edited = result.astype(dtype)
    yield result, _in_four_axes(image, edited)
    changed = edited != result.astype(dtype)  # the others keep digits that a float would lose
    if data.dtype.kind in "iu" and edited.dtype.kind == "f":
        edited = np.minimum(np.rint(edited), np.nextafter(np.iinfo(data.dtype).max + 1.0, 0))
    np.copyto(result, edited, casting="unsafe", where=changed)


def masked_like(given: object, result: Array) -> Array:
    """A `numpy.ma` array comes back as one."""
    hidden = _checks.hidden_entries(given)
    if hidden is None:
        return result
    return np.ma.MaskedArray(result, hidden.copy(), fill_value=getattr(given, "fill_value", None))


def _checked_out(out: object, data: Array) -> Array:
    if not isinstance(out, np.ndarray):
        raise TypeError(f"out must be a NumPy array, got {type(out).__name__}")
    if (out.shape, out.dtype) != (data.shape, data.dtype) or not out.flags.writeable:
        raise ValueError(
            f"out must be writeable, with shape {data.shape} and dtype {data.dtype}, "
            f"got {'' if out.flags.writeable else 'read-only '}{out.shape} {out.dtype}"
        )
    return np.asarray(out)


def _in_four_axes(image: Image, data: Array) -> Array:
    view = image.channels_last(data)
    return view if view.ndim == 4 else view[np.newaxis]


def _kernel_dtype(dtype: np.dtype[np.generic]) -> type[np.generic]:
    """The smallest type that kernels read and that holds the values."""
    if dtype.kind == "f":
        return np.float32 if dtype.itemsize <= 4 else np.float64
    if dtype.itemsize > 2:
        return np.float64
    if dtype.kind == "i":
        return np.int16
    return np.uint8 if dtype.itemsize == 1 else np.uint16
