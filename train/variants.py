"""Altered copies of the training photos, and generated drawings."""

import numpy as np
import PIL.Image

import datasets
from mosaics import mosaic


def rescaled(photo: datasets.Photo, scale: float) -> datasets.Photo:
    size = [round(scale * length) for length in photo.image.shape[1::-1]]

    def resize(array: np.ndarray, how: PIL.Image.Resampling) -> np.ndarray:
        return np.array(PIL.Image.fromarray(array).resize(size, how))

    references = [resize(labels, PIL.Image.Resampling.NEAREST) for labels in photo.references]
    image = resize(photo.image, PIL.Image.Resampling.LANCZOS)
    return datasets.Photo(photo.name, image, np.array(references))


def grey(photo: datasets.Photo) -> datasets.Photo:
    return photo._replace(image=np.array(PIL.Image.fromarray(photo.image).convert("L")))


def noisy(photo: datasets.Photo, rng: np.random.Generator) -> datasets.Photo:
    noise = rng.normal(0, rng.uniform(5, 25), photo.image.shape)
    return photo._replace(image=np.clip(photo.image + noise, 0, 255).astype(np.uint8))


def drawing(rng: np.random.Generator) -> datasets.Photo:
    shape = tuple(round(2 ** rng.uniform(3.7, 8.3) * side) for side in (1, 1.4))
    cells = round(2 ** rng.uniform(1, min(6, np.log2(shape[0]) - 1.5)))
    noise = rng.uniform(1, 20) * (rng.random() < 0.7)
    image, labels = mosaic(shape, cells, rng.choice([1, 3]), noise, rng)
    return datasets.Photo("drawing", np.clip(image, 0, 255), labels[np.newaxis])
