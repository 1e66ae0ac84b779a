"""Smooth shading, such as an MRI scanner's bias field: a cubic polynomial that multiplies."""

import copy
import itertools

import numpy as np

from fuzzyseg._image import Image, Prepared
from fuzzyseg._image.scale import even_sample
from fuzzyseg._types import Array, Floats
from fuzzyseg.cluster._driver import Driver, Model

DEGREE = 3
SAMPLE = 12_000
ROUNDS = 15
LIMIT = 5  # the field stays within this factor of 1


def bias_field(prepared: Prepared, count: int | None, m: float, seed: int) -> Floats:
    """On the grid, with a mean of 1 over the valid pixels. `count` is that of the classes."""
    usable = prepared.usable()
    pixels = np.arange(prepared.survey.n_valid) if usable is None else np.flatnonzero(usable)
    pixels = pixels[even_sample(len(pixels), SAMPLE)]
    grey = _grey(prepared, pixels)
    if len(pixels) < 200 or not grey.any():
        return np.ones(prepared.grid, np.float32)
    if np.quantile(grey, 0.25) < -0.1 * np.quantile(grey, 0.99):
        raise ValueError("bias_field needs values of 0 or more, since shading multiplies them")
    basis = _Basis(prepared.grid, pixels)
    terms = basis.at(pixels)
    field = np.exp(terms @ _from_flat_areas(prepared, basis, pixels, grey))
    weights = _fitted(terms, field, np.ones(len(grey)))
    # With the classes known, their centres and the field improve each other (Pham and Prince 1999).
    driver, centers = Driver(max_iter=10, seed=seed, n_threads=1), None
    for _ in range(ROUNDS if count else 0):
        field = np.clip(terms @ weights / np.mean(terms @ weights), 1 / LIMIT, LIMIT)
        points = (grey / field)[:, np.newaxis]
        found = driver.fit(points, Model(m=m), count or 1, centers, field**2)
        centers, shares = found.prototypes.rows, found.prototypes.memberships(points, 1) ** m
        stakes = shares @ centers[:, 0] ** 2 + 1e-12
        weights = _fitted(terms, grey * (shares @ centers[:, 0]) / stakes, stakes)
    return np.clip(basis.everywhere(weights / np.mean(terms @ weights)), 1 / LIMIT, LIMIT)


def without(prepared: Prepared, field: Floats) -> Image:
    """The image with the shading divided out. An alpha channel is not shaded."""
    image = copy.copy(prepared.image)
    image.data = image.data.astype(np.result_type(image.data.dtype, np.float32))
    pixels = image.channels_last(image.data)
    pixels[..., : -1 if prepared.survey.has_constant_alpha else None] /= field[..., np.newaxis]
    return image


class _Basis:
    """Products of Legendre polynomials over the box of the sampled pixels."""

    def __init__(self, grid: tuple[int, ...], pixels: Array) -> None:
        self.grid, self.axes, self.sides = grid, [], []
        for length, places in zip(grid, np.unravel_index(pixels, grid), strict=True):
            side = int(np.ptp(places))
            units = np.clip(2 * (np.arange(length) - places.min()) / max(side, 1) - 1, -1.05, 1.05)
            self.axes.append(np.polynomial.legendre.legvander(units, min(DEGREE, side // 4)))
            self.sides.append(side)
        orders = itertools.product(*(range(axis.shape[1]) for axis in self.axes))
        self.orders = np.array([order for order in orders if sum(order) <= DEGREE]).T

    def at(self, pixels: Array) -> Floats:
        parts = zip(self.axes, np.unravel_index(pixels, self.grid), self.orders, strict=True)
        z, y, x = (axis[:, orders][places] for axis, places, orders in parts)
        return np.asarray(z * y * x)

    def everywhere(self, weights: Floats) -> Floats:
        z, y, x = (axis[:, orders] for axis, orders in zip(self.axes, self.orders, strict=True))
        rows = (z[:, np.newaxis] * y * weights).astype(np.float32)
        return np.asarray(rows @ x.T.astype(np.float32))


def _grey(prepared: Prepared, pixels: Array) -> Floats:
    image = prepared.image
    values = image.channels_last(image.data)[np.unravel_index(pixels, image.spatial_shape)]
    grey = values[:, list(prepared.recipe.channels)].mean(axis=1, dtype=np.float64)
    return np.asarray(grey / max(abs(high) or 1 for _, high in prepared.survey.ranges))


def _from_flat_areas(prepared: Prepared, basis: _Basis, pixels: Array, grey: Floats) -> Floats:
    """The log of the field, from ratios of nearby pixels. Most pairs are of one class."""
    valid, places = prepared.valid(), np.unravel_index(pixels, prepared.grid)
    designs, ratios, stakes = [], [], []
    for axis, side in enumerate(basis.sides):
        moved = list(places)
        moved[axis] = np.minimum(places[axis] + max(side // 12, 1), prepared.grid[axis] - 1)
        others = np.ravel_multi_index(moved, prepared.grid)
        kept = valid.take(others) & (others != pixels)
        first, second = (
            np.maximum(grey[kept], 1e-6),
            np.maximum(_grey(prepared, others[kept]), 1e-6),
        )
        designs.append(basis.at(others[kept]) - basis.at(pixels[kept]))
        ratios.append(np.log(second / first))
        stakes.append(np.minimum(first, second) ** 2)  # a dark pixel's ratio is mostly noise
    design, ratio, stake = map(np.concatenate, (designs, ratios, stakes))
    weights: Floats = np.zeros(design.shape[1])
    for round_number in range(8 if len(ratio) else 0):
        misses2 = stake * (ratio - design @ weights) ** 2
        scale2 = 9 * np.median(misses2[stake >= 0.05 * stake.mean()])
        scale2 += (
            0.003 * 0.4**round_number * stake.mean() + 1e-12
        )  # without noise, that median is 0
        weights = _fitted(design, ratio, stake / (1 + misses2 / scale2) ** 2)
    return weights


def _fitted(design: Floats, targets: Floats, stakes: Floats) -> Floats:
    weighted = design.T * stakes
    return np.asarray(np.linalg.lstsq(weighted @ design, weighted @ targets, rcond=1e-9)[0])
