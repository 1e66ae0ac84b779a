"""Generated fields of touching ellipses and ellipsoids, whose objects are known."""

import numpy as np
from scipy import ndimage

from datasets import Scene


def field(shape: tuple[int, ...], count: int, radius: float, rng: np.random.Generator) -> Scene:
    """Most objects overlap earlier ones, by up to a third. A shared pixel goes to the deeper."""
    ndim = len(shape)
    places = np.moveaxis(np.indices(shape), 0, -1)
    levels, labels = np.ones(shape), np.zeros(shape, np.int32)
    longest, wobble = rng.choice([1, 1, 1.6, 2.5, 4]), rng.choice([0, 0, 0.06, 0.12])
    darkness = rng.choice([0, 0, rng.uniform(0.3, 0.9)])  # of the seams, which then may wind
    crowding = rng.uniform(0, 0.25)
    wavy = 0.3 * darkness
    for _ in range(30 * count):
        if labels.max() == count:
            break
        semi_axes = (
            radius * rng.uniform(0.7, 1.3) * np.array([rng.uniform(1, longest), *[1] * (ndim - 1)])
        )
        semi_axes /= (semi_axes[0] / semi_axes[1]) ** 0.3
        center, turn = rng.uniform(0, shape), np.linalg.qr(rng.normal(size=(ndim, ndim)))[0]
        box = tuple(
            slice(max(int(c - 1.3 * semi_axes[0]), 0), int(c + 1.3 * semi_axes[0]) + 2)
            for c in center
        )
        units = np.einsum("...i,ij", places[box] - center, turn / semi_axes)
        level = np.linalg.norm(units, axis=-1) + wobble * np.sin(
            units @ rng.normal(0, 2, ndim) + rng.uniform(0, 7)
        )
        inside = level < 1
        taken = np.bincount(labels[box][inside], minlength=labels.max() + 1)[1:]
        if inside.sum() < 8 or taken.sum() > 0.45 * inside.sum():
            continue
        if taken.any() and (taken > 0.33 * np.bincount(labels.ravel())[1:]).any():
            continue
        if len(taken) and taken.sum() < crowding * inside.sum() and rng.random() < 0.9:
            continue
        ripple = wavy * np.sin(units @ rng.normal(0, 3, ndim))
        labels[box][inside & ((level + ripple < levels[box]) | (labels[box] == 0))] = (
            labels.max() + 1
        )
        levels[box] = np.minimum(levels[box], level)
    brightness = np.append(0, rng.uniform(1 - rng.uniform(0, 0.6), 1, labels.max()))[labels]
    brightness[ndimage.maximum_filter(labels, 3) > labels] *= 1 - darkness
    image = ndimage.gaussian_filter(
        brightness * (1 - rng.uniform(0, 0.6) * levels**2), rng.uniform(0, 1)
    )
    return Scene(20 + 200 * image + rng.normal(0, rng.uniform(0, 10), shape), labels)


def huddle(radius: float, rng: np.random.Generator) -> Scene:
    """Three to six deeply overlapping discs: in a chain, or as close together as they will go."""
    closeness, variety = rng.uniform(0.62, 0.95), rng.uniform(0, 0.3)
    centers, radii = [0j], [radius]
    tries = rng.choice([1, 2, 8, 20])
    for _ in range(rng.integers(2, 6)):
        size, options = radius * (1 + rng.uniform(-variety, variety)), []
        while len(options) < tries:
            k = rng.integers(len(radii))
            center = centers[k] + closeness * (radii[k] + size) * np.exp(1j * rng.uniform(0, 7))
            if (np.abs(center - np.array(centers)) > 0.95 * closeness * np.add(radii, size)).all():
                options.append(center)
        centers.append(min(options, key=lambda option: abs(option - np.mean(centers))))
        radii.append(size)
    reach = round(np.abs(centers).max() + 1.5 * radius)
    rows, columns = np.ogrid[-reach:reach, -reach:reach]
    powers = np.array(
        [r**2 - np.abs(rows + 1j * columns - c) ** 2 for c, r in zip(centers, radii, strict=True)]
    )
    labels = (powers.argmax(axis=0) + 1) * (powers.max(axis=0) > 0)
    return Scene(rng.normal(20 + 200.0 * (labels > 0), rng.uniform(1, 10)), labels)
