"""Everyday pictures, through Pillow, and through imagecodecs where Pillow would drop bits."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np

from fuzzyseg._image import Image
from fuzzyseg._types import Array
from fuzzyseg.io._colors import from_cmyk, upright
from fuzzyseg.io._quiet import ignoring
from fuzzyseg.io._request import Request
from fuzzyseg.io._stored import StoredImage, take_alpha

if TYPE_CHECKING:
    from PIL.ImageFile import ImageFile

FORMATS = ("PNG", "JPEG", "GIF", "BMP", "PPM", "TIFF", "WEBP", "JPEG2000", "AVIF")


def read(request: Request) -> StoredImage:
    import PIL.ExifTags

    # Given a name, Pillow maps the file into memory, and then scrambles a turned TIFF.
    with request.path.open("rb") as file:
        picture = _opened(file)
        request.admit((*picture.size[::-1], len(picture.getbands())), 1)
        n_frames = getattr(picture, "n_frames", 1)
        # A phone's JPEG may hold further pictures, such as a depth map, which viewers hide.
        if n_frames > 1 and request.frame is None and picture.format != "MPO":
            raise ValueError(f"it is a stack of {n_frames} pictures: pick one `frame`")
        if request.frame:
            picture.seek(request.frame_among(n_frames))
        pixels = _decoded(picture, request, n_frames)
        # Read last: Pillow turns a TIFF as it loads it, and then drops the tag.
        pixels = upright(pixels, picture.getexif().get(PIL.ExifTags.Base.Orientation, 1))
    if pixels.ndim == 2 or pixels.shape[-1] == 3:
        return StoredImage(pixels)
    image = StoredImage(pixels[..., 0] if pixels.shape[-1] == 2 else pixels[..., :3])
    take_alpha(image, pixels[..., -1])
    return image


def _opened(file: BinaryIO) -> "ImageFile":
    import PIL.Image

    try:
        with ignoring(PIL.Image.DecompressionBombWarning):  # we have a limit
            return PIL.Image.open(file, formats=FORMATS)
    except PIL.UnidentifiedImageError:
        raise ValueError("it is truncated, or is not a picture of a known format") from None
    except PIL.Image.DecompressionBombError:
        limit = 2 * (PIL.Image.MAX_IMAGE_PIXELS or 0)  # the whole process's, so not ours to lift
        raise ValueError(
            f"it is over Pillow's limit of {limit:,} pixels, whatever `max_bytes` is: "
            "convert it to TIFF, or in Python raise PIL.Image.MAX_IMAGE_PIXELS"
        ) from None


def _decoded(picture: "ImageFile", request: Request, n_frames: int) -> Array:
    path = request.path
    if request.as_labels and picture.mode == "P" and not _is_grey_palette(picture):
        return np.array(picture)
    if picture.format in ("PNG", "JPEG2000") and n_frames == 1 and picture.mode != "CMYK":
        import imagecodecs

        decode = imagecodecs.png_decode if picture.format == "PNG" else imagecodecs.jpeg2k_decode
        return np.asarray(decode(path.read_bytes()))
    if picture.format == "PPM" and picture.mode == "RGB":
        tile: Any = picture.tile[0]
        if tile.codec_name != "raw" and tile.args[-1] > 255:
            body = path.read_bytes()[tile.offset :]
            values = (
                np.frombuffer(body, ">u2") if tile.codec_name == "ppm" else np.array(body.split())
            )
            values = values[: 3 * picture.width * picture.height].astype(np.float32)
            scaled: Array = np.rint(values * (65535 / tile.args[-1])).astype(np.uint16)
            return scaled.reshape(picture.height, picture.width, 3)
    if picture.mode == "CMYK":
        return from_cmyk(np.array(picture), picture.info.get("icc_profile"))
    if picture.has_transparency_data:
        return np.array(picture.convert("RGBA"))
    if picture.mode in ("1", "L", "RGB", "I", "I;16", "F"):
        pixels = np.array(picture.convert("L") if picture.mode == "1" else picture)
        return pixels.astype(np.uint16) if picture.mode == "I" else pixels
    return np.array(picture.convert("RGB"))


def _is_grey_palette(picture: "ImageFile") -> bool:
    """An optimiser packs a grey picture that way, and its indices then mean nothing."""
    palette = np.resize(picture.getpalette() or [0], (256, 3))
    used = palette[np.flatnonzero(picture.histogram())]
    levels = set(used[:, 0].tolist())
    return bool((used == used[:, :1]).all()) and len(levels) == len(used) and 0 in levels


def check(suffix: str, image: Image) -> None:
    """Refuse what a PNG or a JPEG would not hold."""
    *grid, n_channels = image.channels_last(image.data).shape
    dtypes = ("uint8", "uint16") if suffix == ".png" else ("uint8",)
    refusal = f"{suffix} cannot hold {image}"
    is_too_much = n_channels > 4 if suffix == ".png" else n_channels not in (1, 3)
    if len(grid) != 2 or is_too_much or (suffix != ".png" and image.mask is not None):
        raise ValueError(f"{refusal}: use .tif")
    if n_channels in (2, 4) and (image.channel_order == "bands" or image.mask is not None):
        raise ValueError(f"{refusal}, whose last band would become transparency: use .tif")
    if image.data.dtype.name not in ("bool", *dtypes):
        raise ValueError(f"{refusal}: cast it to {' or '.join(dtypes)}, or use .tif")


def write(path: Path, pixels: Array) -> None:
    """From grey or RGB, with or without alpha, channels last."""
    import imagecodecs

    pixels = pixels * np.uint8(255) if pixels.dtype == bool else pixels
    pixels = pixels[..., 0] if pixels.shape[-1] == 1 else pixels
    pixels = np.ascontiguousarray(pixels, pixels.dtype.newbyteorder("="))
    if path.suffix == ".png":
        path.write_bytes(imagecodecs.png_encode(pixels, level=2))
    else:
        path.write_bytes(imagecodecs.jpeg8_encode(pixels, level=95))
