"""From prepared pixels to classes ordered dark to bright."""

from typing import NamedTuple

import numpy as np

from fuzzyseg import _checks, _core
from fuzzyseg._image import Prepared, measure_scale
from fuzzyseg._types import Floats, Labels
from fuzzyseg.cluster._choices import automatic_fuzzifier, centers_coincide, fit_best_count
from fuzzyseg.cluster._driver import (
    Driver,
    Fit,
    Model,
    Prototypes,
    checked_init,
    warn_unless_all_used,
)

MAX_DISTINCT = 65_536


class Classified(NamedTuple):
    labels: Labels
    fit: Fit
    validity: dict[int, float]
    points: Floats  # one for each pixel


def classify(
    prepared: Prepared,
    counts: list[int],
    m: float | None,
    location_weight: float,
    init: object,
    driver: Driver,
) -> Classified:
    """`m` is 1 for K-means, and None to work it out."""
    location_weight = _checks.non_negative("location_weight", location_weight)
    colors = checked_init(init, counts[0], len(prepared.survey.ranges))
    locations = _locations(prepared, location_weight) if location_weight else []
    start, driver = None, driver.starting_from(init)
    if colors is not None:
        places = [_mean_places(plane, init, len(colors)) for plane in locations]
        start = np.column_stack([prepared.features_of(colors), *places])

    def attempt(features: Floats, weights: Floats | None) -> tuple[Classified, Fit, bool]:
        planes = np.stack([*features, *locations]) if locations else features
        points = planes.reshape(len(planes), -1).T
        fitted, weights = _distinct(points, weights, driver.n_threads)
        model = Model(m=m or automatic_fuzzifier(fitted, weights))
        fit, validity = fit_best_count(driver, fitted, model, counts, start, weights)
        labels, prototypes = label_dark_to_bright(prepared, fit.prototypes, points)
        found = Classified(
            prepared.shaped(labels), fit._replace(prototypes=prototypes), validity, points
        )
        return found, fit, centers_coincide(fit, fitted, weights)

    strays = prepared.survey.strays
    found, fit, coincide = attempt(
        prepared.tamed(), None if strays is None else (~strays).ravel().astype(np.float32)
    )
    if len(found.fit.prototypes) < counts[0] and strays is not None:
        # Too little else is in the picture, so the isolated pixels are its subject.
        found, fit, coincide = attempt(prepared.features, None)
    driver.warn_unless_converged(fit.converged)
    warn_unless_all_used(counts[0], len(fit.prototypes), len(found.fit.prototypes), coincide)
    return found


def label_dark_to_bright(
    prepared: Prepared, prototypes: Prototypes, points: Floats
) -> tuple[Labels, Prototypes]:
    """Each point's class, 1..n without gaps or 0 for NaN, and the classes in that order."""
    brightness = prepared.brightness(prototypes.rows.T[: len(prepared.features)])
    prototypes = prototypes.take(np.lexsort([*prototypes.rows.T[::-1], brightness]))
    labels, _, prototypes = prototypes.assign_without_gaps(points, prepared.n_threads)
    labels += 1
    return labels, prototypes


def _distinct(
    points: Floats, weights: Floats | None, n_threads: int
) -> tuple[Floats, Floats | None]:
    """One band's distinct values and their counts, if there are few. They give the same fit."""
    if points.shape[1] == 1:
        kept = points if weights is None else points[weights > 0]
        values, counts = _core.count_values(kept, min(len(points) // 4, MAX_DISTINCT), n_threads)
        if len(values):
            return values[:, np.newaxis], counts
    return points, weights


def _mean_places(plane: Floats, init: object, count: int) -> Floats:
    """Where an earlier result has its classes. Otherwise they start in the middle, which is 0."""
    labels = getattr(init, "labels", None)
    if not isinstance(labels, np.ndarray) or labels.shape not in (plane.shape, plane.shape[1:]):
        return np.zeros(count)
    owners = np.where(np.isnan(plane), 0, labels).ravel()
    sums, sizes = (np.bincount(owners, of, count + 1)[1:] for of in (plane.ravel(), None))
    return np.asarray(sums / np.maximum(sizes, 1))


def _locations(prepared: Prepared, weight: float) -> list[Floats]:
    """A plane of coordinates for each axis longer than 1."""
    sides = list(zip(prepared.grid, prepared.spacing, strict=True))
    axes = [(np.arange(n) - (n - 1) / 2) * size for n, size in sides]
    scale = min(weight, 1e9) * measure_scale(prepared).spread / max(n * size for n, size in sides)
    gaps = np.where(prepared.valid(), np.float32(0), np.float32(np.nan))
    grids = np.meshgrid(*axes, indexing="ij", sparse=True)
    return [gaps + (scale * axis).astype(np.float32) for axis in grids if axis.size > 1]
