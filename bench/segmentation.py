"""`segment` and `mean_shift_ncut` beside tuned peers on BSDS500: python bench/segmentation.py

With --tune, it searches the peers' settings on every fifth training image instead.
"""

import itertools
import sys
from collections.abc import Callable
from functools import partial

import numpy as np
import PIL.Image
from scipy.ndimage import binary_dilation
from skimage import data, graph, segmentation

import datasets
import fuzzyseg as fs
import numpy1
from mosaics import mosaic
from report import fastest, print_setting, print_table, timed
from scoring import Scores, bsds_scores

Runs = list[tuple[float, np.ndarray]]


def on_each(method: Callable[..., np.ndarray], images: list[np.ndarray], **options: object) -> Runs:
    method(images[0], **options)
    return [timed(partial(method, image, **options)) for image in images]


def slic_ncut(
    image: np.ndarray,
    n_segments: int = 400,
    compactness: float = 30,
    sigma: float = 255,
    thresh: float = 1e-3,
) -> np.ndarray:
    superpixels = segmentation.slic(image, n_segments, compactness)
    rag = graph.rag_mean_color(image, superpixels, mode="similarity", sigma=sigma)
    return graph.cut_normalized(superpixels, rag, thresh, rng=0)


# For each peer: how to run it on a list of images, the settings to search, and the best of them.
PEERS = {
    "Felzenszwalb": (
        partial(on_each, segmentation.felzenszwalb),
        {"scale": [200, 400, 700, 1200], "sigma": [0.5, 0.8, 1.2], "min_size": [200, 800, 2000]},
        {"scale": 400, "sigma": 1.2, "min_size": 2000},
    ),
    "SLIC + Ncut": (
        partial(on_each, slic_ncut),
        {"compactness": [10, 30], "sigma": [255, 1000], "thresh": [1e-4, 3e-3, 3e-2]},
        {"compactness": 30, "sigma": 255, "thresh": 3e-3},
    ),
    "EDISON": (
        partial(numpy1.call, "edison", level=1),
        {"radii": [(8, 7), (8, 10), (8, 13)], "min_size": [1000, 3000]},
        {"radii": (8, 10), "min_size": 3000},
    ),
}


def scores_of(photos: list[datasets.Photo], runs: Runs) -> Scores:
    return bsds_scores(
        (photo.references, labels) for photo, (_, labels) in zip(photos, runs, strict=True)
    )


def tune() -> None:
    photos = list(datasets.bsds("train"))[::5]
    for name, (run, grid, _) in PEERS.items():
        rows = []
        for values in itertools.product(*grid.values()):
            scores = scores_of(
                photos,
                run([photo.image for photo in photos], **dict(zip(grid, values, strict=True))),
            )
            rows.append(
                (scores.covering + scores.rand_index - scores.variation / 5, values, scores)
            )
        best = [[*values, *scores.cells()] for _, values, scores in sorted(rows, reverse=True)[:4]]
        print_table(name, [*grid, "Covering", "PRI", "VI"], best)


def compare(photos: list[datasets.Photo]) -> None:
    images = [photo.image for photo in photos]
    greys = [np.array(PIL.Image.fromarray(image).convert("L")) for image in images]
    results = {
        "`segment`": on_each(fs.segment, images),
        "`segment`, grey copies": on_each(fs.segment, greys),
        '`segment(scorer="classic")`': on_each(fs.segment, images, scorer="classic"),
        "`mean_shift_ncut`": on_each(fs.mean_shift_ncut, images),
        "Felzenszwalb, its defaults": on_each(segmentation.felzenszwalb, images),
        **{name: run(images, **best) for name, (run, _, best) in PEERS.items()},
    }
    print_scores("BSDS500 validation images", photos, results)


def print_scores(title: str, photos: list[datasets.Photo], results: dict[str, Runs]) -> None:
    rows = [
        [name, *scores_of(photos, runs).cells(), f"{np.median([time for time, _ in runs]):,.0f} ms"]
        for name, runs in results.items()
    ]
    print_table(title, ["Method", "Covering", "PRI", "VI", "Median time"], rows)


def mean_shift_modes(photos: list[datasets.Photo]) -> None:
    images = [photo.image for photo in photos]
    paper = {"range_radius": 6, "color_space": "luv", "min_size": 50}
    print_scores(
        "Mean shift's own regions",
        photos,
        {
            "`mean_shift`": on_each(fs.mean_shift, images),
            '`quality="fast"`': on_each(fs.mean_shift, images, quality="fast"),
            "`mean_shift`, radii 8 and 6 in Luv": on_each(fs.mean_shift, images, **paper),
            "EDISON, the same": numpy1.call("edison", images, radii=(8, 6), min_size=50, level=1),
        },
    )


def calibration(photos: list[datasets.Photo]) -> None:
    """How many annotators have a boundary within two pixels of one of each strength."""
    strengths, shares = [], []
    for photo in photos:
        boundaries = fs.hierarchy(photo.image).boundaries()
        near = [
            binary_dilation(segmentation.find_boundaries(r), iterations=2) for r in photo.references
        ]
        strengths.append(boundaries[boundaries > 0])
        shares.append(np.mean(near, axis=0)[boundaries > 0])
    fifths = np.minimum(np.concatenate(strengths) * 5, 4).astype(int)
    means = np.bincount(fifths, np.concatenate(shares)) / np.bincount(fifths)
    header = ["Strength", *(f"{k / 5:.1f}–{(k + 1) / 5:.1f}" for k in range(5))]
    print_table(
        "Calibration", header, [["Share of annotators", *(f"{mean:.2f}" for mean in means)]]
    )


def generated() -> None:
    rows = []
    for name, shape, channels, noise in [
        ("Flat drawing", (200, 300), 3, 0),
        ("Noisy picture, σ = 30", (200, 300), 3, 30),
        ("Thumbnail, 32 × 32", (32, 32), 3, 3),
        ("Six bands, σ = 10", (200, 300), 6, 10),
        ("Grey volume, σ = 8", (50, 60, 70), 1, 8),
    ]:
        scenes = [
            mosaic(shape, 8, channels, noise, np.random.default_rng(seed)) for seed in range(1, 11)
        ]
        scores = [
            fs.metrics.covering(truth, fs.segment(image, channel_axis=-1))
            for image, truth in scenes
        ]
        rows.append([name, f"{np.mean(scores):.3f}"])
    print_table("Ten generated scenes of eight cells", ["Scene", "Covering"], rows)


def sizes() -> None:
    rows = []
    for name in ("astronaut", "coffee", "rocket"):
        picture = PIL.Image.fromarray(getattr(data, name)()).resize((4243, 2829), PIL.Image.LANCZOS)
        large = np.random.default_rng(0).normal(picture, 3).clip(0, 255).astype(np.uint8)
        small = np.array(PIL.Image.fromarray(large).resize((481, 321), PIL.Image.BOX))
        (slow, fine), (quick, coarse) = (fastest(partial(fs.segment, x)) for x in (large, small))
        shrunk = np.array(PIL.Image.fromarray(fine).resize((481, 321), PIL.Image.NEAREST))
        turned = np.rot90(fs.segment(np.rot90(small)), -1)
        agreement = [f"{fs.metrics.covering(coarse, other):.2f}" for other in (shrunk, turned)]
        cut = fastest(partial(fs.hierarchy(small).cut, 20), 0.1)[0]
        rows.append(
            [
                name,
                f"{quick:.0f} ms",
                f"{cut:.1f} ms",
                f"{slow:.0f} ms",
                f"{slow / quick:.1f}×",
                *agreement,
            ]
        )
    header = [
        "Photo",
        "481 × 321",
        "One cut",
        "12 megapixels",
        "Ratio",
        "Covering: large",
        "Covering: turned",
    ]
    print_table("Enlarged and turned copies, against the small one", header, rows)


if __name__ == "__main__":
    print_setting()
    if "--tune" in sys.argv:
        tune()
    else:
        generated()
        sizes()
        validation = list(datasets.bsds("val"))
        calibration(validation)
        mean_shift_modes(validation)
        compare(validation)
