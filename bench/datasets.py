"""The public data sets, found through FUZZYSEG_DATA."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import PIL.Image
from scipy import io, ndimage

NUCLEI_FOR_TUNING = 60  # the first by name; the rest are held out


def folder(name: str) -> Path | None:
    root = os.environ.get("FUZZYSEG_DATA")
    return Path(root, name) if root and Path(root, name).is_dir() else None


def require(name: str) -> Path:
    path = folder(name)
    if path is None:
        print(f"Skipped: set FUZZYSEG_DATA to a folder that holds {name}.")
        raise SystemExit(0)
    return path


class Photo(NamedTuple):
    name: str
    image: np.ndarray
    references: np.ndarray  # one label image for each annotator


def bsds(split: str) -> Iterator[Photo]:
    for path in sorted(require(f"bsds/{split}").glob("*.jpg")):
        truths = io.loadmat(path.with_suffix(".mat"))["groundTruth"][0]
        references = np.array([truth["Segmentation"][0, 0] for truth in truths])
        yield Photo(path.stem, np.array(PIL.Image.open(path)), references)


class Scene(NamedTuple):
    image: np.ndarray
    labels: np.ndarray


def _scenes(name: str) -> Iterator[Scene]:
    for path in sorted(require(f"{name}/images").iterdir()):
        labels = PIL.Image.open(require(f"{name}/labels") / f"{path.stem}.png")
        yield Scene(np.array(PIL.Image.open(path)), np.array(labels))


def nuclei() -> Iterator[Scene]:
    return _scenes("nuclei")


def objects() -> Iterator[Scene]:
    return _scenes("objects")


def clumps(scene: Scene) -> Iterator[Scene]:
    """The 8-connected clumps of 2 to 5 objects, each cropped, with its objects numbered from 1."""
    pieces, _ = ndimage.label(scene.labels > 0, np.ones((3, 3)))
    for number, box in enumerate(ndimage.find_objects(pieces), 1):
        inside = pieces[box] == number
        objects, numbers = np.unique(scene.labels[box][inside], return_inverse=True)
        if 2 <= len(objects) <= 5:
            labels = np.zeros(inside.shape, np.int32)
            labels[inside] = numbers + 1
            yield Scene(scene.image[box], labels)


def brain() -> Scene:
    """Labels are 0 outside, 1 fluid, 2 grey matter and 3 white matter."""
    with np.load(require("brain") / "mni152_zyx.npz") as atlas:
        return Scene(atlas["t1"], atlas["labels"])


def rings(name: str) -> tuple[np.ndarray, np.ndarray]:
    path = require("points") / name
    return np.loadtxt(path.with_suffix(".data")), np.loadtxt(path.with_suffix(".labels0"), int)
