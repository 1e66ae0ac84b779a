"""The first paper's comparison of FKR, FKE and FCRE: python bench/first_paper.py"""

from collections.abc import Sequence

import numpy as np

import datasets
import fuzzyseg as fs
from report import print_setting, print_table, timed
from scenes import scenes

METHODS = {"FKR": fs.fkr, "FKE": fs.fke, "FCRE": fs.fcre}


def measure(scene: datasets.Scene) -> list[list[float]]:
    """For each method, given the true foreground and count: Type I, II and mean error; time."""
    rows = []
    count, foreground = int(scene.labels.max()), scene.labels > 0
    for method in METHODS.values():
        time, labels = timed(lambda run=method: run(scene.image, count, foreground=foreground))
        errors = fs.metrics.misclassification(scene.labels, labels)
        rows.append([errors.type1.mean(), errors.type2.mean(), errors.mean, time])
    return rows


def compare(title: str, cases: Sequence[datasets.Scene]) -> None:
    results = np.array([measure(scene) for scene in cases])
    best = results[..., 2] <= results[..., 2].min(axis=1, keepdims=True) + 1e-9
    alone = best.sum(axis=1) == 1
    rows = [
        [
            name,
            *(f"{error:.1f} %" for error in results[:, i, :3].mean(axis=0)),
            best[alone, i].sum(),
            best[~alone, i].sum(),
            f"{np.median(results[:, i, 3]):.1f} ms",
        ]
        for i, name in enumerate(METHODS)
    ]
    header = ["Method", "Type I", "Type II", "Mean", "Wins", "Shared wins", "Median time"]
    print_table(f"{title} ({len(cases)})", header, rows)


def main() -> None:
    print_setting()
    compare("Generated scenes", scenes())
    by_image = [list(datasets.clumps(scene)) for scene in datasets.nuclei()]
    held_out = by_image[datasets.NUCLEI_FOR_TUNING :]
    compare("Nuclei clumps", [clump for clumps in by_image for clump in clumps])
    compare(
        "Nuclei clumps of the held-out images", [clump for clumps in held_out for clump in clumps]
    )


if __name__ == "__main__":
    main()
