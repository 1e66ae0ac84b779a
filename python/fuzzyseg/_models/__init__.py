"""The fitted weights that ship with the package. train/fit.py makes them."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fuzzyseg._types import Floats

FOLDER = Path(__file__).parent


class Network(NamedTuple):
    """Laid out as cpp/include/fuzzyseg/network.hpp describes."""

    floors: Floats
    widths: list[int]
    weights: Floats


def arrays(name: str) -> dict[str, Floats]:
    with np.load(FOLDER / f"{name}.npz") as file:
        return dict(file)


@cache
def fitted(name: str) -> Network:
    model = arrays(name)
    return Network(model["floors"], model["widths"].tolist(), model["weights"])
