"""What is known of each region and each border, as sums that survive merging."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fuzzyseg import _core
from fuzzyseg._image.appearance import Appearance
from fuzzyseg._types import Floats, Labels
from fuzzyseg.cluster._driver import Driver, Model

HISTOGRAM_SAMPLE = 8192


class Maps(NamedTuple):
    """Named images, each with a first axis for its planes, from which the cues are made."""

    along_borders: dict[str, Floats]  # averaged along each border; one plane each
    traits: dict[str, Floats]  # averaged over each region; one plane each
    vectors: dict[str, Floats]  # compared by their means and variances
    histograms: dict[str, tuple[Floats, int]]  # compared by their distributions, in so many bins

    def cue_names(self) -> list[str]:
        """In the order of cpp/src/regions/cues.cpp."""
        own = ["area", "rim", "frame", "other strength", "level", *self.traits]
        return [
            *("length", *self.along_borders, "contrast"),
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
    histograms = [_histograms(*pair, labels, count, n_threads) for pair in maps.histograms.values()]
    face = n_valid / prepared.side
    columns = [areas / n_valid, _frame_contacts(labels, count) / face, *(of.T for _, of in means)]
    rows = np.column_stack([*columns, *(counts / areas[:, np.newaxis] for counts in histograms)])
    sizes = [len(vector) for vector in maps.vectors.values()]
    bins = [bins for _, bins in maps.histograms.values()]

    beside = np.concatenate(list(maps.along_borders.values())) if maps.along_borders else None
    first, second, lengths, along = _core.region_borders(
        view.planes, beside, labels, count, prepared.spacing, n_threads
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
    codes = labels.ravel() * np.intp(bins) + np.maximum(cells.assign(points.T, n_threads)[0], 0)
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
