"""`split_objects` beside a tuned watershed and a Gaussian mixture: python bench/objects.py"""

import itertools
import warnings
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from scipy import ndimage
from skimage import color, filters, measure, morphology, segmentation
from sklearn.mixture import GaussianMixture

import datasets
import fuzzyseg as fs
from report import print_setting, print_table, timed
from scenes import scenes
from scoring import f1

Scenes = Sequence[datasets.Scene]


def watershed(foreground: np.ndarray, sigma: float, h: float) -> np.ndarray:
    depth = ndimage.distance_transform_edt(foreground)
    depth = ndimage.gaussian_filter(depth, sigma) * foreground
    peaks = morphology.h_maxima(depth, h) & foreground
    return segmentation.watershed(-depth, measure.label(peaks), mask=foreground, connectivity=2)


def counted_watershed(scene: datasets.Scene, sigma: float) -> np.ndarray:
    """From the most prominent peaks, found by bisecting h."""
    foreground, low, high = scene.labels > 0, 0.01, 100.0
    for _ in range(10):
        middle = np.sqrt(low * high)
        count = watershed(np.pad(foreground, 1), sigma, middle).max()
        if count == scene.labels.max():
            low = middle
            break
        low, high = (middle, high) if count > scene.labels.max() else (low, middle)
    return watershed(np.pad(foreground, 1), sigma, low)[1:-1, 1:-1]


def raw_watershed(scene: datasets.Scene, sigma: float, h: float) -> np.ndarray:
    grey = filters.gaussian(color.rgb2gray(scene.image[..., :3]), 1)
    bright = grey > filters.threshold_otsu(grey)
    foreground = ndimage.binary_fill_holes(bright if bright.mean() < 0.5 else ~bright)
    pieces = measure.label(foreground)
    return watershed(foreground & (np.bincount(pieces.ravel()) >= 20)[pieces], sigma, h)


def mixture(scene: datasets.Scene) -> np.ndarray:
    labels = np.zeros_like(scene.labels)
    model = GaussianMixture(int(scene.labels.max()), n_init=3, random_state=0)
    labels[scene.labels > 0] = model.fit_predict(np.argwhere(scene.labels)) + 1
    return labels


def counted(method: Callable, scene: datasets.Scene) -> np.ndarray:
    return method(scene.image, int(scene.labels.max()), foreground=scene.labels > 0)


def mean_error(cases: Scenes, results: Sequence[np.ndarray]) -> float:
    pairs = zip(cases, results, strict=True)
    return np.mean(
        [fs.metrics.misclassification(case.labels, labels).mean for case, labels in pairs]
    )


def mean_f1(overlap: float, cases: Scenes, results: Sequence[np.ndarray]) -> float:
    return np.mean(
        [f1(case.labels, labels, overlap) for case, labels in zip(cases, results, strict=True)]
    )


def tuned(method: Callable, cases: Scenes, cost: Callable, **grid: list[float]) -> partial:
    settings = [
        dict(zip(grid, values, strict=True)) for values in itertools.product(*grid.values())
    ]
    best = min(settings, key=lambda s: cost(cases, [method(case, **s) for case in cases]))
    return partial(method, **best)


def table(
    title: str, methods: dict[str, Callable], sets: dict[str, Scenes], score: Callable, digits: int
) -> None:
    rows = []
    for name, method in methods.items():
        row = [f"{name} {getattr(method, 'keywords', '') or ''}".strip()]
        for cases in sets.values():
            times, results = zip(*(timed(partial(method, case)) for case in cases), strict=True)
            row.append(f"{score(cases, results):.{digits}f} ({np.mean(times):.1f} ms)")
        rows.append(row)
    print_table(
        title, ["Method", *(f"{name} ({len(cases)})" for name, cases in sets.items())], rows
    )


def main() -> None:
    print_setting()
    warnings.simplefilter("ignore")
    nuclei = list(datasets.nuclei())
    tuning, held_out = nuclei[: datasets.NUCLEI_FOR_TUNING], nuclei[datasets.NUCLEI_FOR_TUNING :]
    fs.split_objects(nuclei[0].image)

    def clumps_of(images: Scenes) -> Scenes:
        return [clump for image in images for clump in datasets.clumps(image)]

    shapes = {"Generated shapes": scenes(), "COCO objects": list(datasets.objects())}
    methods = {
        "`split_objects`": partial(counted, fs.split_objects),
        "`fcre`": partial(counted, fs.fcre),
        "Watershed": tuned(
            counted_watershed, clumps_of(tuning[::3]), mean_error, sigma=[0, 0.5, 1, 2]
        ),
        "Gaussian mixture": mixture,
    }
    sets = {"Nuclei clumps": clumps_of(nuclei), "Held out": clumps_of(held_out), **shapes}
    table("True foreground and count: mean error, %", methods, sets, mean_error, 1)

    def best_f1(method: Callable, cases: Scenes, overlap: float, h: list[float]) -> partial:
        return tuned(method, cases, lambda *pair: -mean_f1(overlap, *pair), sigma=[0, 1, 2], h=h)

    def on_foreground(scene: datasets.Scene, sigma: float, h: float) -> np.ndarray:
        return watershed(scene.labels > 0, sigma, h)

    def ours(scene: datasets.Scene) -> np.ndarray:
        return fs.split_objects(scene.image, foreground=scene.labels > 0)

    whole, title = (
        {"Nuclei images": nuclei, "Held out": held_out},
        "True foreground: F1 at IoU 0.75",
    )
    methods = {
        "`split_objects`": ours,
        "Watershed": best_f1(on_foreground, tuning[::2], 0.75, [0.5, 1, 1.5]),
    }
    table(title, methods, whole, partial(mean_f1, 0.75), 3)
    for name, cases in shapes.items():  # the watershed is tuned on the very cases
        methods["Watershed"] = best_f1(on_foreground, cases[:25], 0.75, [1, 2, 5, 15, 30])
        table(title, methods, {name: cases}, partial(mean_f1, 0.75), 3)
    methods = {
        "`split_objects`": lambda scene: fs.split_objects(scene.image),
        "Otsu + watershed": best_f1(raw_watershed, tuning[::2], 0.5, [0.1, 0.2, 0.5]),
    }
    table("The picture alone: F1 at IoU 0.5", methods, whole, partial(mean_f1, 0.5), 3)


if __name__ == "__main__":
    main()
