"""The second paper's table of five methods at 256 rows: python bench/second_paper.py"""

import warnings

import numpy as np
import PIL.Image

import datasets
import fuzzyseg as fs
from report import print_setting, print_table, timed
from scoring import bsds_scores

ROWS = 256
CLASSES, SEGMENTS = 5, 10


def resized(array: np.ndarray, shape: tuple[int, ...], how: PIL.Image.Resampling) -> np.ndarray:
    return np.array(PIL.Image.fromarray(array).resize(shape[::-1], how))


def run_methods(image: np.ndarray) -> dict[str, tuple[float, np.ndarray]]:
    """As in the paper, the hybrids' times are for the second phase."""
    results = {"Mean shift": timed(lambda: fs.mean_shift(image))}
    regions = results["Mean shift"][1]
    return results | {
        "Normalized cuts": timed(lambda: fs.ncut(image, SEGMENTS)),
        "K-means": timed(lambda: fs.kmeans(image, CLASSES)),
        "Ncut on mean shift": timed(lambda: fs.mean_shift_ncut(image, regions=regions)),
        "K-means on mean shift": timed(
            lambda: fs.mean_shift_kmeans(image, CLASSES, regions=regions)
        ),
    }


def main() -> None:
    print_setting()
    warnings.filterwarnings("ignore", ".*returning fewer")
    photos = list(datasets.bsds("val"))
    runs = []
    for photo in photos:
        height, width, _ = photo.image.shape
        shape = (ROWS, round(width * ROWS / height))
        runs.append(run_methods(resized(photo.image, shape, PIL.Image.Resampling.BICUBIC)))
    paper = ["18–33 s", "6–11 s", "1.4–1.9 s", "6–13 s", "1.2–1.8 s"]
    rows = []
    for name, reported in zip(runs[0], paper, strict=True):
        scores = bsds_scores(
            (p.references, resized(run[name][1], p.image.shape[:2], PIL.Image.Resampling.NEAREST))
            for p, run in zip(photos, runs, strict=True)
        )
        rows.append(
            [name, reported, f"{np.median([run[name][0] for run in runs]):.1f} ms", *scores.cells()]
        )
    header = ["Method", "The paper's time", "Median time", "Covering", "PRI", "VI"]
    print_table(f"BSDS500 validation images at {ROWS} rows ({len(photos)})", header, rows)


if __name__ == "__main__":
    main()
