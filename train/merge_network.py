"""Fits the merge score, on the pairs that its own merging meets."""

import numpy as np
from scipy.special import entr

import datasets
import fuzzyseg as fs
import variants
from fuzzyseg import _core
from fuzzyseg._image import prepare
from fuzzyseg._image.appearance import appearance
from fuzzyseg._models import Network
from fuzzyseg._regions.evidence import gather
from fuzzyseg._regions.hierarchy import find_leaves
from fuzzyseg._regions.scorers import fitted_maps, hand_set
from perceptron import regress

WIDTHS = [24, 8]
ROUNDS, STEPS = 3, 4000
PAIRS_PER_IMAGE = 800
DRAWINGS = 150  # photos alone do not teach that a faint, clean step between flat areas is real
FIRST_GUESS = {
    "chance": (1.5, 0.2, 1e-3),
    "small area": (0.4, 0.01, 1e-6),
    "color unlikeness": (0.7, 0.5, 1e-3),
}


class Example:
    def __init__(self, photo: datasets.Photo) -> None:
        view = appearance(prepare(fs.Image(photo.image), "auto", 1))
        leaves, count = find_leaves(view)
        maps = fitted_maps(view)
        self.cue_names = maps.cue_names()
        self.evidence = gather(view, maps, leaves, count)
        self.n_annotators = len(photo.references)
        # Each leaf's share of the image in each region of each annotator.
        tables = [
            np.bincount(leaves.ravel() * size + labels.ravel(), minlength=(count + 1) * size)
            for labels in photo.references
            for size in [int(labels.max()) + 1]
        ]
        self.shares = (
            np.hstack([table.reshape(count + 1, -1)[1:] for table in tables]) / leaves.size
        )

    def node_shares(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        shares, parents = list(self.shares), list(range(2 * len(self.shares)))

        def root(node: int) -> int:
            while parents[node] != node:
                parents[node] = parents[parents[node]]
                node = parents[node]
            return node

        for pair in zip(first.tolist(), second.tolist(), strict=True):
            a, b = map(root, pair)
            parents[a] = parents[b] = len(shares)
            shares.append(shares[a] + shares[b])
        return np.array(shares)

    def sample_pairs(self, network: Network, rng: np.random.Generator) -> list[np.ndarray]:
        """Cues, targets and weights of some of the pairs that merging by `network` scores.

        The target is how far the annotators separate the pair, in two senses: the share of the
        split's entropy that their labels explain, and the share of its pixel pairs that they part.
        A merge improves VI just when the first is under a half, and the Rand index likewise.
        """
        first, second, _, pairs, cues = _core.merge_regions(*self.evidence, network, True)
        shares, pairs = self.node_shares(first, second), pairs.reshape(-1, 2)
        areas = (shares.sum(axis=1) / self.n_annotators)[pairs.T]
        stakes = split_entropy(*areas)
        chances = np.minimum(1, PAIRS_PER_IMAGE * stakes**0.6 / np.sum(stakes**0.6))
        drawn = rng.random(len(pairs)) < chances
        sides = shares[pairs[drawn].T]
        unexplained = split_entropy(*sides).sum(axis=1) / stakes[drawn]
        together = sides.prod(axis=0).sum(axis=1) / areas[:, drawn].prod(axis=0)
        targets = np.clip(1 - (0.7 * unexplained + 0.3 * together) / self.n_annotators, 0, 1)
        return [cues.reshape(len(pairs), -1)[drawn], targets, (stakes**0.9 / chances)[drawn]]


def split_entropy(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return entr(first) + entr(second) - entr(first + second)


def versions(photo: datasets.Photo, rng: np.random.Generator) -> list[datasets.Photo]:
    small = variants.rescaled(photo, rng.uniform(0.15, 0.9))
    altered = variants.grey(photo) if rng.random() < 0.6 else variants.noisy(photo, rng)
    return [photo, small, altered]


def fit(rng: np.random.Generator) -> dict[str, np.ndarray]:
    pictures = [version for photo in datasets.bsds("train") for version in versions(photo, rng)]
    pictures += [variants.drawing(rng) for _ in range(DRAWINGS)]
    examples = [Example(picture) for picture in pictures]
    network = hand_set(examples[0].cue_names, FIRST_GUESS)
    samples = []
    for round_number in range(1, ROUNDS + 1):
        samples += [example.sample_pairs(network, rng) for example in examples]
        cues, targets, weights = map(np.concatenate, zip(*samples, strict=True))
        network = regress(
            cues, targets, weights, WIDTHS, 0.03 * np.median(cues, axis=0) + 1e-6, STEPS
        )
        print(f"merging: round {round_number}, {network.weights.size} weights", flush=True)
    return network._asdict()
