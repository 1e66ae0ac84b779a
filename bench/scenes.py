"""Generated scenes like the first paper's: 2 to 5 grey objects of any shape on a zero background.

Published figures depend on every constant here, so none may change.
"""

import numpy as np
from scipy import ndimage
from skimage.draw import polygon2mask

from datasets import Scene

SIZE = 256
COUNT = 83


def _outline(rng: np.random.Generator) -> np.ndarray:
    """A blob, a polygon, a star, an ellipse, a crescent or an L, sized like the unit disc."""
    turn = np.linspace(0, 2 * np.pi, 120, endpoint=False)
    kind = rng.integers(6)
    if kind == 0:
        waves = (
            rng.uniform(0, 0.5 / k) * np.cos(k * turn + rng.uniform(0, 7)) for k in range(2, 7)
        )
        return (1 + sum(waves)) * np.exp(1j * turn)
    if kind == 1:
        corners = rng.integers(3, 7)
        return 1.2 * np.exp(
            2j * np.pi * (np.arange(corners) + rng.uniform(0, 0.4, corners)) / corners
        )
    if kind == 2:
        return (1 + rng.uniform(0.2, 0.4) * np.cos(rng.integers(3, 7) * turn)) * np.exp(1j * turn)
    if kind == 3:
        return np.exp(1j * turn)
    if kind == 4:
        arc = np.linspace(-1, 1, 40) * rng.uniform(1.2, 2)
        return np.concatenate([1.3 * np.exp(1j * arc), 0.6 * np.exp(-1j * arc)]) - 0.5
    return np.array([-1 - 1j, 1 - 1j, 1 - 0.2j, -0.2 - 0.2j, -0.2 + 1j, -1 + 1j])


def _shape(rng: np.random.Generator) -> np.ndarray:
    outline, stretch = _outline(rng), np.sqrt(rng.uniform(1, 2.5))
    outline = outline.real * stretch + 1j * outline.imag / stretch
    outline *= rng.uniform(22, 45) * np.exp(1j * rng.uniform(0, 2 * np.pi))
    outline += complex(*rng.uniform(45, SIZE - 45, 2))
    return polygon2mask((SIZE, SIZE), np.column_stack([outline.real, outline.imag]))


def scene(seed: int) -> Scene:
    """Half of the objects touch an earlier one, which hides at most a fifth of them."""
    rng = np.random.default_rng(seed)
    image, labels = np.zeros((SIZE, SIZE)), np.zeros((SIZE, SIZE), np.int32)
    rows, columns = np.mgrid[:SIZE, :SIZE]
    for number in range(1, 3 + seed % 4):
        touching = number > 1 and rng.random() < 0.5
        while True:
            shape = _shape(rng)
            hidden = (labels[shape] > 0).mean()
            shape &= labels == 0
            if (0 < hidden < 0.2 if touching else hidden == 0) and ndimage.label(shape)[1] == 1:
                break
        slope = rng.normal(0, 0.3, 2)
        shading = slope[0] * rows[shape] + slope[1] * columns[shape]
        texture = rng.normal(0, rng.uniform(2, 12), shading.size)
        image[shape] = np.clip(rng.uniform(50, 220) + shading - shading.mean() + texture, 1, 255)
        labels[shape] = number
    return Scene(image.round().astype(np.uint8), labels)


def scenes() -> list[Scene]:
    return [scene(seed) for seed in range(COUNT)]
