"""What is known of each region and each border, as sums that survive merging."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from fuzzyseg import _core
from fuzzyseg._image.appearance import Appearance
from fuzzyseg._types import Floats, Labels
from fuzzyseg.cluster._driver import Driver, Model

HISTOGRAM_SAMPLE = 8192


class Histogram(NamedTuple):
    bins: int
    planes: Callable[[], Floats]  # made when needed, as large images have little room


class Maps(NamedTuple):
    """Named images, each with a first axis for its planes, from which the cues are made."""

    border_names: tuple[str, ...]
    along_borders: Floats | None  # averaged along each border; a plane for each of those names
    traits: dict[str, Floats]  # averaged over each region; one plane each
    vectors: dict[str, Floats]  # compared by their means and variances
    histograms: dict[str, Histogram]  # compared by their distributions

    def cue_names(self) -> list[str]:
        """In the order of cpp/src/regions/cues.cpp."""
        own = ["area", "rim", "frame", "other strength", "level", *self.traits]
        return [
            *("length", *self.border_names, "contrast"),
            *(f"{side} {name}" for side in ("small", "large") for name in own),
            *(
                f"{name} {cue}"
                for name in self.vectors
                for cue in ("distance2", "small variance", "large variance")
            ),
            *(f"{name} {cue}" for name in self.histograms for cue in ("unlikeness", "surprise")),
        ]


class Evidence(NamedTuple):
    """Laid out as cpp/include/fuzzyseg/merge.hpp describes. Sizes are relative to the image's."""

    regions: tuple[Floats, int, list[int], list[int]]
    borders: tuple[Labels, Labels, Floats]


def gather(view: Appearance, maps: Maps, labels: Labels, count: int) -> Evidence:
    prepared = view.prepared
    n_threads, n_valid = prepared.n_threads, prepared.survey.n_valid
    means = [_core.region_means(planes, labels, count, n_threads) for planes in _averaged(maps)]
    areas = means[0][0]
    histograms = [
        _histograms(of.planes(), of.bins, labels, count, n_threads)
        for of in maps.histograms.values()
    ]
    face = n_valid / prepared.side
    columns = [areas / n_valid, _frame_contacts(labels, count) / face, *(of.T for _, of in means)]
    rows = np.column_stack([*columns, *(counts / areas[:, np.newaxis] for counts in histograms)])
    sizes = [len(vector) for vector in maps.vectors.values()]
    bins = [of.bins for of in maps.histograms.values()]

    first, second, lengths, along = _core.region_borders(
        view.planes, maps.along_borders, labels, count, prepared.spacing, n_threads
    )
    border_rows = np.column_stack([lengths / face, along[:, 1:], along[:, 0]])
    return Evidence(
        (rows.astype(np.float32), len(maps.traits), sizes, bins),
        (first, second, border_rows.astype(np.float32)),
    )


def _averaged(maps: Maps) -> Iterator[Floats]:
    yield from maps.traits.values()
    for vector in maps.vectors.values():
        yield np.concatenate([vector, np.einsum("c...,c...->...", vector, vector)[np.newaxis]])


def _histograms(planes: Floats, bins: int, labels: Labels, count: int, n_threads: int) -> Floats:
    """Each region's count of pixels in the cells of a rough K-means."""
    points = planes.reshape(len(planes), -1)
    inside = np.flatnonzero(labels) if labels.min() == 0 else None
    step = (labels.size if inside is None else len(inside)) // HISTOGRAM_SAMPLE | 1
    sample = points[:, ::step] if inside is None else points[:, inside[::step]]
    driver = Driver(n_init=1, max_iter=4, tol=0, n_threads=n_threads)
    cells = driver.fit(sample.T, Model(), bins).prototypes
    codes = np.multiply(labels.ravel(), bins, dtype=np.intp)
    codes += np.maximum(cells.assign(points.T, n_threads)[0], 0)
    return np.bincount(codes, minlength=(count + 1) * bins).reshape(-1, bins)[1:].astype(np.float32)


def _frame_contacts(labels: Labels, count: int) -> Floats:
    """Each region's count of pixel faces on the image's edge or on pixels without data."""
    faces = []
    has_gaps = labels.min() == 0
    for axis in range(0 if labels.shape[0] > 1 else 1, 3):
        lines = np.moveaxis(labels, axis, 0)
        faces += [lines[0].ravel(), lines[-1].ravel()]
        if has_gaps:
            gaps = lines == 0
            at_gap = gaps[1:] != gaps[:-1]
            faces.append(lines[1:][at_gap] + lines[:-1][at_gap])
    return np.bincount(np.concatenate(faces), minlength=count + 1)[1:].astype(np.float64)
