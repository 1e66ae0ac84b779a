"""Inputs of every size and kind. Each kind differs from the plain photo in one way."""

from collections.abc import Callable
from functools import cache

import numpy as np
from skimage import data

import fuzzyseg as fs

PHOTO = (321, 481)
SIZES = {"32 × 32": (32, 32), "481 × 321": PHOTO, "1080p": (1080, 1920), "12 MP": (3000, 4000)}
VOLUME = (64, 128, 128)


def mirrored(picture: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Repeated, so that a larger image has as much detail for each pixel."""
    pads = [(0, max(want - has, 0)) for want, has in zip(shape, picture.shape, strict=False)]
    padded = np.pad(picture, pads + [(0, 0)] * (picture.ndim - len(shape)), "symmetric")
    return np.ascontiguousarray(padded[tuple(map(slice, shape))])


@cache
def cat() -> np.ndarray:
    return data.chelsea()


@cache
def cells() -> np.ndarray:
    """Bright discs, some of them touching, for the methods that look for objects."""
    rng, (rows, columns) = np.random.default_rng(0), np.indices(PHOTO)
    discs = [(16, 16, 11), *rng.uniform((0, 0, 9), (*PHOTO, 16), (70, 3))]
    depth = np.max([r - np.hypot(rows - y, columns - x) for y, x, r in discs], axis=0)
    grey = rng.normal(40 + 120 * depth.clip(0, 1) + 3 * depth.clip(0), 4)
    return (grey[..., np.newaxis] * (0.7, 1, 0.5)).astype(np.uint8)


def volume(picture: np.ndarray) -> fs.Image:
    slices = [mirrored(picture[z:, z // 2 :, 1], VOLUME[1:]) for z in range(VOLUME[0])]
    return fs.Image(np.stack(slices), channel_axis=None)


def noisy(photo: np.ndarray) -> np.ndarray:
    return np.random.default_rng(0).normal(photo, 25).clip(0, 255).astype(np.uint8)


def round_mask() -> np.ndarray:
    rows, columns = np.indices(PHOTO)
    return np.hypot(rows / PHOTO[0] - 0.5, columns / PHOTO[1] - 0.5) < 0.55


KINDS: dict[str, Callable[[np.ndarray], fs.Image]] = {
    "grey": lambda photo: fs.Image(photo[..., 1].copy()),
    "6 bands": lambda photo: fs.Image(np.dstack([photo, 255 - photo // 2]), channel_axis=-1),
    "uint16": lambda photo: fs.Image(photo * np.uint16(257)),
    "float32": lambda photo: fs.Image(photo / np.float32(255)),
    "float64": lambda photo: fs.Image(photo / 255),
    "masked": lambda photo: fs.Image(photo, mask=round_mask()),
    "strided": lambda photo: fs.Image(photo.repeat(2, axis=1)[::-1, ::2]),
    "Fortran": lambda photo: fs.Image(np.asfortranarray(photo)),
    "flat": lambda photo: fs.Image(photo // 128 * np.uint8(128)),
    "noisy": lambda photo: fs.Image(noisy(photo)),
    "thin": lambda photo: fs.Image(photo.reshape(-1, 13, 3)),
}


def blobs(count: int, features: int, clusters: int) -> np.ndarray:
    rng = np.random.default_rng(1)
    centers = rng.normal(0, 4 * clusters ** (1 / features), (clusters, features))
    return rng.normal(centers[rng.integers(clusters, size=count)]).astype(np.float32)


def outlines(count: int, shapes: int, squeeze: float) -> np.ndarray:
    rng = np.random.default_rng(1)
    centers = 70 * np.column_stack(np.divmod(np.arange(shapes), 6))
    turn = rng.uniform(0, 2 * np.pi, count)
    offsets = 25 * np.column_stack([np.cos(turn), squeeze * np.sin(turn)])
    return rng.normal(centers[rng.integers(shapes, size=count)] + offsets, 0.5)
