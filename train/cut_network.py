"""Fits the score of `split_objects`, on the cuts that are proposed for true clumps and its own."""

import itertools

import numpy as np
from scipy import ndimage
from skimage import draw, transform

import datasets
import fuzzyseg as fs
import scenes
from clumps import field, huddle
from fuzzyseg import _core
from fuzzyseg._image import prepare
from fuzzyseg._image.appearance import appearance
from fuzzyseg._models import Network
from fuzzyseg._objects.split import scene_of
from fuzzyseg._objects.threshold import find_objects
from perceptron import regress

WIDTHS = [32, 8]
STEPS = (3000, 3000, 20_000)  # in each round
FIRST_SCENE_SEED = 1000  # the benchmarks use lower ones


class Example:
    def __init__(self, scene: datasets.Scene, weight: float, foreground: bool = True) -> None:
        image, truth = scene
        is_volume = truth.ndim == 3
        prepared = prepare(fs.Image(image, channel_axis=None if is_volume else "auto"), "auto", 1)
        planes = appearance(prepared, principal=True).planes
        self.truth, self.weight = truth.reshape(prepared.grid).astype(np.int32), weight
        objects = (
            self.truth > 0
            if foreground
            else find_objects(prepared, planes, "auto", True, True, None)
        )
        self.scene = scene_of(prepared, planes, objects)
        # Found pixels beyond a true outline belong to the nearest object.
        nearest = ndimage.distance_transform_edt(self.truth == 0, return_indices=True)[1]
        self.truth = self.truth[tuple(nearest)] * objects
        self.sizes = np.bincount(self.truth.ravel())

    def sample_cuts(
        self, network: Network | None, rng: np.random.Generator
    ) -> list[list[np.ndarray]]:
        """Cues, targets and weights, for the true objects at first and then for the network's."""
        labels = self.truth
        if network is None:
            network = Network(
                np.ones(_core.n_cut_cues, "f4"), [], np.zeros(_core.n_cut_cues + 1, "f4")
            )
        else:
            labels = _core.split_objects(self.scene, network, 0, rng.uniform(0.2, 0.6), 4, 1)[0]
        pieces = connected_groups(_core.label_pieces(labels, True, 1)[0], rng)
        proposals = _core.propose_cuts(self.scene, network, pieces)
        return [
            [
                cues.reshape(count, -1),
                self.qualities(piece, sides.reshape(count, -1)),
                np.full(count, self.weight),
            ]
            for piece, (cues, sides) in zip(pieces, proposals, strict=True)
            if (count := len(cues) // _core.n_cut_cues)
        ]

    def qualities(self, piece: np.ndarray, sides: np.ndarray) -> np.ndarray:
        """1 along true seams, and 0 once a cut misplaces half as much as its smaller side."""
        objects, members = np.unique(self.truth.ravel()[piece], return_inverse=True)
        first = np.array([np.bincount(members, row == 1) for row in sides])
        counts = np.array([first, np.bincount(members) - first])
        quality = 1 - 2 * counts.min(axis=0).sum(axis=1) / counts.sum(axis=2).min(axis=0)
        holds_an_object = (counts > self.sizes[objects] / 2).any(axis=2).all(axis=0)
        return np.maximum(quality, 0) * holds_an_object


def connected_groups(labels: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
    """The pixels of some single objects, of every touching pair, and of groups of up to five."""
    if not labels.any():
        return []
    flat = labels.ravel()
    members = np.split(
        np.argsort(flat, kind="stable").astype(np.int32), np.bincount(flat).cumsum()[:-1]
    )
    highest = ndimage.maximum_filter(labels, 3)
    meets = (highest > labels) & (labels > 0)
    pairs = np.unique(np.column_stack([labels[meets], highest[meets]]), axis=0).tolist()
    groups = {frozenset([k]) for k in range(1, len(members)) if rng.random() < 0.6}
    for pair in pairs:
        group = frozenset(pair)
        groups.add(group)
        for _ in range(rng.integers(4)):
            touching = [other for other in pairs if len(group & set(other)) == 1]
            group |= set(touching[rng.integers(len(touching))]) if touching else set()
        groups.add(group)
    return [
        np.sort(np.concatenate([members[k] for k in group])) for group in sorted(groups, key=sorted)
    ]


def rescaled(scene: datasets.Scene, scale: float) -> datasets.Scene:
    image, labels = scene.image[:400, :400, :3], scene.labels[:400, :400]
    return datasets.Scene(
        transform.rescale(image, scale, channel_axis=-1), transform.rescale(labels, scale, order=0)
    )


def with_holes(scene: datasets.Scene, rng: np.random.Generator) -> datasets.Scene:
    depths = ndimage.distance_transform_edt(scene.labels > 0)
    deep = np.argwhere(depths > 4)
    for center in map(tuple, rng.permutation(deep)[: rng.integers(1, 7)]):
        hole = draw.disk(center, rng.uniform(0.1, 0.7) * depths[center], shape=depths.shape)
        scene.labels[hole], scene.image[hole] = 0, scene.image.min()
    return scene


def slab(scene: datasets.Scene, depth: int) -> datasets.Scene:
    return datasets.Scene(*(np.stack([array] * depth) for array in scene))


def photographed(scene: datasets.Scene, rng: np.random.Generator) -> datasets.Scene:
    """With ragged outlines and blotchy colours, as things have in photos."""

    def blotches(planes: int, size: float) -> np.ndarray:
        noise = rng.normal(size=(planes, *scene.labels.shape))
        return ndimage.gaussian_filter(noise, (0, size, size)) * size * 3.5

    places = np.indices(scene.labels.shape) + blotches(2, rng.uniform(4, 9)) * rng.uniform(1, 6)
    labels = ndimage.map_coordinates(scene.labels, places, order=0)
    colors = rng.uniform(50, 200, (6, 1)) + rng.normal(0, 20, (6, 3))
    texture = np.tanh(3 * blotches(1, rng.uniform(2, 10))) * rng.uniform(10, 50) + 8 * blotches(
        3, 6
    )
    return datasets.Scene(np.clip(colors[labels] + np.moveaxis(texture, 0, -1), 0, 255), labels)


def generated(rng: np.random.Generator) -> list[datasets.Scene]:
    """Ellipses at all sizes, ellipsoids and shapes of other kinds. Half are bare outlines."""
    radii = 2 ** rng.uniform(2.3, 5.3, 260)
    fields = [field((round(9 * r), round(10 * r)), rng.integers(2, 14), r, rng) for r in radii]
    fields += [with_holes(field((round(5 * r),) * 2, 1, r, rng), rng) for r in radii[:30]]
    fields += [
        field((round(6 * r),) * 3, rng.integers(2, 10), r, rng) for r in rng.uniform(4, 9, 60)
    ]
    fields += [huddle(2 ** rng.uniform(2.6, 5), rng) for _ in range(400)]
    fields += [
        slab(field((60, 70), 6, r, rng), rng.integers(2, 12)) for r in rng.uniform(6, 12, 40)
    ]
    fields += [slab(huddle(r, rng), rng.integers(2, 8)) for r in rng.uniform(8, 20, 30)]
    fields += [scenes.scene(FIRST_SCENE_SEED + seed) for seed in range(250)]
    fields = [
        with_holes(f, rng) if f.labels.ndim == 2 and rng.random() < 0.1 else f for f in fields
    ]
    return [f._replace(image=f.labels > 0) if rng.random() < 0.5 else f for f in fields]


def examples_of(nuclei: list[datasets.Scene], rng: np.random.Generator) -> list[Example]:
    return [
        *(Example(scene, 2) for scene in nuclei),
        *(Example(scene, 0.5, foreground=False) for scene in nuclei),
        *(Example(scene._replace(image=scene.labels > 0), 0.3) for scene in nuclei),
        *(Example(rescaled(scene, rng.uniform(0.6, 1.5)), 0.3) for scene in nuclei),
        *(Example(scene, 0.5) for scene in generated(rng)),
        *(
            Example(photographed(scenes.scene(2 * FIRST_SCENE_SEED + k), rng), 0.5)
            for k in range(150)
        ),
    ]


def fit(rng: np.random.Generator) -> dict[str, np.ndarray]:
    examples = examples_of(
        list(itertools.islice(datasets.nuclei(), datasets.NUCLEI_FOR_TUNING)), rng
    )
    network, samples = None, []
    for round_number, steps in enumerate(STEPS, 1):
        samples += [cuts for example in examples for cuts in example.sample_cuts(network, rng)]
        cues, targets, weights = map(np.concatenate, zip(*samples, strict=True))
        network = regress(cues, targets, weights, WIDTHS, 0.05 * cues.mean(axis=0), steps)
        print(
            f"splitting: round {round_number}, {len(cues)} cuts, {network.weights.size} weights",
            flush=True,
        )
    return network._asdict()
