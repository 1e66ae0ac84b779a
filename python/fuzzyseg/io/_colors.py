"""From what files store to what a viewer shows. Channels are last."""

import numpy as np

from fuzzyseg._types import Array


def upright(pixels: Array, orientation: int, rows: int = 0) -> Array:
    """Undo an EXIF orientation. `rows` is the axis before the columns."""
    if orientation in (5, 6, 7, 8):
        pixels = pixels.swapaxes(rows, rows + 1)
    if orientation in (2, 3, 6, 7):
        pixels = np.flip(pixels, rows + 1)
    return np.flip(pixels, rows) if orientation in (3, 4, 7, 8) else pixels


def full_scale(dtype: np.dtype[np.generic]) -> int:
    return int(np.iinfo(dtype.name).max) if dtype.kind in "iu" else 1


def from_cmyk(inks: Array, profile: bytes | None) -> Array:
    if profile and inks.dtype.kind == "u":
        return _to_srgb(inks, profile, "cmyk", inks.dtype)
    top = np.float32(full_scale(inks.dtype))
    return like_stored((top - inks[..., :3]) * (1 - inks[..., 3:] / top), inks.dtype)


def from_lab(stored: Array) -> Array:
    """TIFF's CIELAB: unsigned lightness, and signed chroma whose top byte is whole units."""
    import imagecodecs

    lab = stored.astype(np.float32)
    if stored.dtype.kind != "f":
        lab[..., 0] *= 100 / full_scale(stored.dtype)
        lab[..., 1:] = stored.view(f"i{stored.itemsize}")[..., 1:] / 256 ** (stored.itemsize - 1)
    return _to_srgb(lab, imagecodecs.cms_profile("lab4"), "lab", stored.dtype)


def like_stored(values: Array, dtype: np.dtype[np.generic]) -> Array:
    if dtype.kind != "f":
        values = np.rint(values).clip(0, full_scale(dtype))
    return values.astype(dtype)


def _to_srgb(pixels: Array, profile: bytes, space: str, dtype: np.dtype[np.generic]) -> Array:
    import imagecodecs

    rows = np.ascontiguousarray(pixels).reshape(-1, *pixels.shape[-2:])
    srgb = imagecodecs.cms_profile("srgb")
    rgb = imagecodecs.cms_transform(
        rows, profile, srgb, colorspace=space, outcolorspace="rgb", outdtype=dtype
    )
    return rgb.reshape(*pixels.shape[:-1], 3)
