"""Reading pictures."""

from os import PathLike
from pathlib import Path

import numpy as np

from fuzzyseg._image import Image
from fuzzyseg._types import Array


def read_image(path: str | PathLike[str]) -> Image:
    """Read a PNG, JPEG or TIFF picture as a viewer shows it, at its full depth.

    Fully transparent pixels become the mask. A file that cannot be decoded raises `ValueError`.
    """
    path = Path(path)
    with path.open("rb"):  # so that a missing or forbidden file raises its own error
        pass
    try:
        return _read_tiff(path) if path.suffix.lower() in (".tif", ".tiff") else _read_picture(path)
    except MemoryError:
        raise
    except Exception as error:  # decoders raise errors of every kind
        raise ValueError(f"cannot read {path}: {error}") from error


def _read_picture(path: Path) -> Image:
    import PIL.ExifTags
    import PIL.Image

    # Given a name, Pillow maps the file into memory, and then scrambles a turned TIFF.
    with path.open("rb") as file, PIL.Image.open(file) as picture:
        if picture.format == "PNG":  # Pillow would cut 16-bit colour to 8 bits
            import imagecodecs

            pixels = imagecodecs.png_decode(path.read_bytes())
        elif picture.mode in ("L", "RGB", "I", "I;16", "I;16B", "F"):
            pixels = np.array(picture)
        else:
            pixels = np.array(picture.convert("RGBA" if picture.has_transparency_data else "RGB"))
        # Read last: Pillow turns a TIFF as it loads it, and then drops the tag.
        orientation = picture.getexif().get(PIL.ExifTags.Base.Orientation, 1)
    return _with_alpha_as_mask(_upright(pixels, orientation))


def _read_tiff(path: Path) -> Image:
    import tifffile

    kinds = tifffile.PHOTOMETRIC
    with tifffile.TiffFile(path) as file:
        series = file.series[0]
        page = series.keyframe
        if series.size != page.size:
            raise ValueError(f"it is a stack with axes {series.axes}, not one picture")
        if page.photometric not in (kinds.MINISBLACK, kinds.MINISWHITE, kinds.RGB):
            return _read_picture(path)
        pixels = page.asarray()
        if page.axes == "SYX":
            pixels = np.moveaxis(pixels, 0, -1)
        pixels = _upright(pixels, page.tags.valueof("Orientation", 1))
    mask = None
    if page.extrasamples and page.extrasamples[-1] != tifffile.EXTRASAMPLE.UNSPECIFIED:
        pixels, mask = pixels[..., :-1], pixels[..., -1] > 0
    if page.photometric == kinds.MINISWHITE:
        top = 1 if pixels.dtype.kind in "bf" else 2**page.bitspersample - 1
        pixels = (top - pixels).astype(pixels.dtype)
    return Image(
        pixels,
        mask=mask,
        channel_axis=None if pixels.ndim == 2 else 2,
        channel_order="rgb" if page.photometric == kinds.RGB else "bands",
    )


def _upright(pixels: Array, orientation: int) -> Array:
    """Undo an EXIF orientation."""
    if orientation in (5, 6, 7, 8):
        pixels = pixels.swapaxes(0, 1)
    if orientation in (2, 3, 6, 7):
        pixels = pixels[:, ::-1]
    return pixels[::-1] if orientation in (3, 4, 7, 8) else pixels


def _with_alpha_as_mask(pixels: Array) -> Image:
    if pixels.ndim == 2 or pixels.shape[-1] == 3:
        return Image(pixels)
    visible = pixels[..., -1] > 0
    colors = pixels[..., 0] if pixels.shape[-1] == 2 else pixels[..., :3]
    return Image(colors, mask=None if visible.all() else visible)
