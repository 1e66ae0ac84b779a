"""Fits the boundary network. cpp/src/image/boundaries.cpp runs the same layers."""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

import datasets
import fuzzyseg as fs
from fuzzyseg._image import prepare
from fuzzyseg._image.appearance import appearance
from variants import rescaled

WIDTH, RECTIFIED = 12, 8
DOWN, UP = (1, 1, 1, 2), (1, 2, 1)  # blocks at each level
SCALES = (0.45, 0.6, 0.8, 1, 1.25)
STEPS, BATCH, CROP = 24_000, 12, 128


class Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.spatial = nn.Conv2d(WIDTH, WIDTH, 3, padding=1, groups=WIDTH)
        self.mix = nn.Conv2d(WIDTH, WIDTH, 1, bias=False)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return x + self.mix(self.spatial(x).abs())


class Network(nn.Module):
    """A U-Net from three planes to a boundary logit at half their resolution."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Conv2d(3, WIDTH, 4, stride=2, padding=1)
        self.down = nn.ModuleList(nn.Sequential(*(Block() for _ in range(n))) for n in DOWN)
        self.up = nn.ModuleList(nn.Sequential(*(Block() for _ in range(n))) for n in UP)
        self.head = nn.Conv2d(WIDTH, 1, 1)
        edge_filters = self.stem.weight.data[:RECTIFIED]
        edge_filters -= edge_filters.mean((2, 3), keepdim=True)
        edge_filters *= 3
        self.head.bias.data[:] = -2

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        x = self.stem(x)
        x = torch.where(torch.arange(WIDTH).view(-1, 1, 1) < RECTIFIED, x.abs(), x)
        levels = []
        for blocks in self.down:
            x = blocks(functional.avg_pool2d(x, 2) if levels else x)
            levels.append(x)
        for blocks, finer in zip(self.up, levels[-2::-1], strict=True):
            x = blocks((finer + functional.interpolate(x, scale_factor=2, mode="bilinear")) / 2)
        return self.head(x)

    def arrays(self) -> dict[str, np.ndarray]:
        blocks = [block for level in (*self.down, *self.up) for block in level]
        tensors = {
            "stem": self.stem.weight,
            "stem_bias": self.stem.bias,
            "spatial": torch.stack([block.spatial.weight[:, 0] for block in blocks]),
            "spatial_bias": torch.stack([block.spatial.bias for block in blocks]),
            "mix": torch.stack([block.mix.weight[..., 0, 0] for block in blocks]),
            "head": torch.cat([self.head.weight.flatten(), self.head.bias]),
        }
        return {name: tensor.detach().contiguous().numpy() for name, tensor in tensors.items()}


def example(photo: datasets.Photo) -> np.ndarray:
    """Three planes of appearance, then the share of annotators with a boundary within a pixel."""
    planes = appearance(prepare(fs.Image(photo.image), "auto", 1)).planes[:, 0]
    planes = np.pad(planes, ((0, 3 - len(planes)), (0, 0), (0, 0)))
    labels = torch.from_numpy(photo.references.astype(np.float32))
    highest, lowest = (sign * functional.max_pool2d(sign * labels, 5, 1, 2) for sign in (1, -1))
    return np.dstack([*planes, (highest != lowest).float().mean(0).numpy()]).astype(np.float16)


def random_crop(examples: list[np.ndarray], rng: np.random.Generator) -> np.ndarray:
    whole = examples[rng.integers(len(examples))]
    top, left = rng.integers(np.array(whole.shape[:2]) - CROP + 1)
    crop = np.rot90(whole[top : top + CROP, left : left + CROP], rng.integers(4))
    return crop[:: rng.choice([-1, 1])]


def random_batch(examples: list[np.ndarray], rng: np.random.Generator) -> list[torch.Tensor]:
    """Crops of varied contrast. Some are grey, some have other hues and one is noisy."""
    crops = np.array([random_crop(examples, rng) for _ in range(BATCH)])
    planes, targets = torch.from_numpy(crops).float().permute(0, 3, 1, 2).split([3, 1], dim=1)
    gains = torch.exp(0.15 * torch.randn(BATCH, 3, 1, 1))
    gains[:, 1:] *= torch.rand(BATCH, 1, 1, 1) > 0.12
    planes = planes * gains
    planes[1, 1:] = planes[1, 1:].flip(0) * rng.choice([-1, 1])
    planes[0] += torch.randn(3, CROP, CROP) * gains[0] * 0.5 * rng.random()
    return [planes.contiguous(memory_format=torch.channels_last), functional.avg_pool2d(targets, 2)]


def fit(rng: np.random.Generator) -> dict[str, np.ndarray]:
    examples = [
        example(rescaled(photo, scale)) for photo in datasets.bsds("train") for scale in SCALES
    ]
    network = Network().to(memory_format=torch.channels_last)
    optimizer = torch.optim.AdamW(network.parameters(), betas=(0.9, 0.98), fused=True)
    losses = []
    for step in range(1, STEPS + 1):
        optimizer.param_groups[0]["lr"] = 0.012 * min(20 * step / STEPS, 1 - (step - 1) / STEPS)
        planes, targets = random_batch(examples, rng)
        loss = functional.binary_cross_entropy_with_logits(network(planes), targets)
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 0.3)
        optimizer.step()
        losses.append(loss.item())
        if step % 2000 == 0:
            print(f"boundaries: step {step}, loss {np.mean(losses[-2000:]):.4f}", flush=True)
    return network.arrays()
