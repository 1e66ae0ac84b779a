"""Fit the weights that ship with the package: python train/fit.py [STAGE ...]

The stages `boundaries` and then `merging` fit `segment`'s score on the BSDS500 training images.
`splitting` fits that of `split_objects` on the nuclei images for tuning. Install the package again
after each stage, or have it installed as editable.
"""

import importlib
import sys
from pathlib import Path

import numpy as np
import torch

ROOT = Path(__file__).parents[1]
MODELS = ROOT / "python" / "fuzzyseg" / "_models"
STAGES = {"boundaries": "boundary_network", "merging": "merge_network", "splitting": "cut_network"}


def main() -> None:
    sys.path.append(str(ROOT / "bench"))
    torch.set_num_threads(1)
    for stage in sys.argv[1:] or STAGES:
        torch.manual_seed(0)
        arrays = importlib.import_module(STAGES[stage]).fit(np.random.default_rng(0))
        np.savez(MODELS / f"{stage}.npz", **arrays)


if __name__ == "__main__":
    main()
