"""Small inputs with known answers."""

import numpy as np
import pytest
from skimage import data

import fuzzyseg as fs


def blobs(count, features, per_blob, seed=0, apart=12):
    rng = np.random.default_rng(seed)
    centers = rng.normal(0, apart, (count, features))
    labels = np.repeat(np.arange(count), per_blob)
    return centers[labels] + rng.normal(size=(len(labels), features)), labels, centers


def ellipse(center, semi_axes, angle=0, count=100, noise=0.0, arc=2 * np.pi, seed=0):
    turn = np.linspace(0, arc, count, endpoint=False)
    z = (semi_axes[0] * np.cos(turn) + 1j * semi_axes[1] * np.sin(turn)) * np.exp(1j * angle)
    points = np.column_stack([z.real, z.imag]) + center
    return points + np.random.default_rng(seed).normal(0, noise, points.shape)


def photo():
    return data.astronaut()[20:260:4, 100:368:4].copy()


def patches(shape=(40, 54), channels=(), noise=3, seed=0):
    """Three bands along the last spatial axis, at 90, 30 and 150, and their labels."""
    labels = np.broadcast_to(1 + np.arange(shape[-1]) * 3 // shape[-1], shape)
    values = np.array([0, 90, 30, 150.0])[labels].reshape(shape + (1,) * len(channels))
    return values + np.random.default_rng(seed).normal(0, noise, shape + channels), labels


def discs(shape, *circles):
    """Labels for (row, column, radius) triples. A shared pixel goes to the disc it is deeper in."""
    rows, columns = np.indices(shape)
    depths = np.array([r - np.hypot(rows - y, columns - x) for y, x, r in circles])
    return (depths.argmax(axis=0) + 1) * (depths.max(axis=0) > 0)


def same_partition(first, second):
    pairs = np.unique(np.stack([np.ravel(first), np.ravel(second)]), axis=1).shape[1]
    return pairs == len(np.unique(first)) == len(np.unique(second))


def _on_all_pixels(method):
    def run(image, count=3, **options):
        source = image
        if not isinstance(image, fs.Image):
            source = fs.Image(image, channel_axis=options.get("channel_axis", "auto"))
        return method(image, count, foreground=np.ones(source.spatial_shape, bool), **options)

    return run


def _counted(method):
    return lambda image, count=3, **options: method(image, count, **options)


CLASS_METHODS = {f.__name__: _counted(f) for f in (fs.kmeans, fs.fcm, fs.mean_shift_kmeans)}
REGION_METHODS = {
    "mean_shift": lambda image, count=3, **options: fs.mean_shift(image, **options),
    **{f.__name__: _counted(f) for f in (fs.ncut, fs.mean_shift_ncut, fs.segment)},
}
OBJECT_METHODS = {
    f.__name__: _on_all_pixels(f) for f in (fs.fkr, fs.fke, fs.fcre, fs.split_objects)
}
METHODS = CLASS_METHODS | REGION_METHODS | OBJECT_METHODS


def each(methods):
    """Run a test for each of the methods, called as method(image, count=3, **options)."""
    return pytest.mark.parametrize("method", methods.values(), ids=methods)
