"""Fits a small perceptron to weighted targets from 0 to 1."""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from fuzzyseg._models import Network

BATCH = 1024


def regress(
    cues: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    widths: list[int],
    floors: np.ndarray,
    steps: int,
) -> Network:
    logs = np.log(cues + floors)
    mean, deviation = logs.mean(axis=0, dtype=float), logs.std(axis=0, dtype=float)
    data = [(logs - mean) / deviation, targets, weights / weights.mean()]
    tensors = [torch.from_numpy(array).float() for array in data]
    sizes = [cues.shape[1], *widths, 1]
    layers = nn.ModuleList(map(nn.Linear, sizes, sizes[1:]))
    optimizer = torch.optim.AdamW(layers.parameters(), weight_decay=0.1, fused=True)
    for step in range(steps):
        optimizer.param_groups[0]["lr"] = 0.01 * (1 - step / steps)
        batch = torch.randint(len(cues), (BATCH,))
        values, target, weight = (tensor[batch] for tensor in tensors)
        values = values + 0.1 * torch.randn_like(values)
        for layer in layers[:-1]:
            values = layer(values).relu()
        loss = functional.binary_cross_entropy_with_logits(layers[-1](values)[:, 0], target, weight)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    rows = [torch.column_stack([layer.bias, layer.weight]).detach().numpy() for layer in layers]
    rows[0][:, 1:] /= deviation  # the first layer takes over the standardisation
    rows[0][:, 0] -= rows[0][:, 1:] @ mean
    return Network(floors, widths, np.concatenate([row.ravel() for row in rows]))
