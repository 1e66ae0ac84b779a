"""Fit the merge score on the BSDS500 training images: python train/fit.py [STAGE ...]

The stages are `boundaries` and `merging`. The second uses the first's result.
"""

import importlib
import sys
from pathlib import Path

import numpy as np
import torch

ROOT = Path(__file__).parents[1]
MODELS = ROOT / "python" / "fuzzyseg" / "_regions" / "models"
STAGES = {"boundaries": "boundary_network", "merging": "merge_network"}


def main() -> None:
    sys.path.append(str(ROOT / "bench"))
    torch.set_num_threads(1)
    photos = list(importlib.import_module("datasets").bsds("train"))
    for stage in sys.argv[1:] or STAGES:
        torch.manual_seed(0)
        arrays = importlib.import_module(STAGES[stage]).fit(photos, np.random.default_rng(0))
        np.savez(MODELS / f"{stage}.npz", **arrays)


if __name__ == "__main__":
    main()
