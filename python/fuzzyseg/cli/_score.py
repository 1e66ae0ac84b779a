"""`fuzzyseg score`."""

from pathlib import Path
from typing import Any

import click
import numpy as np

from fuzzyseg import metrics
from fuzzyseg.cli import _options
from fuzzyseg.cli._messages import plain_messages, report
from fuzzyseg.io import read_labels

EXAMPLES = """\b
Examples:
  fuzzyseg score labels.png truth.png
  fuzzyseg score labels.png first.png second.png --json
"""


@click.command(epilog=EXAMPLES)
@click.argument("labels", type=_options.PATH)
@click.argument("references", nargs=-1, required=True, type=_options.PATH)
@click.option("--mask", type=_options.PATH, help="Score only where this picture is non-zero.")
@_options.axes
@_options.frame
@_options.max_bytes
@_options.as_json
def score(
    labels: Path, references: tuple[Path, ...], mask: Path | None, as_json: bool, **reading: Any
) -> None:
    """Score labels against one or more references. A palette index or a colour is a label.

    Covering and the Rand index are best at 1. Variation of information, in bits, and the
    misclassification of the references' objects, in percent, are best at 0.
    """
    with plain_messages():
        found = read_labels(labels, **reading)
        arrays = {path: read_labels(path, **reading) for path in filter(None, (*references, mask))}
        for path, array in arrays.items():
            if array.shape != found.shape:
                raise ValueError(f"{path} has shape {array.shape}, but {labels} has {found.shape}")
        truths = [arrays[path] for path in references]
        valid = np.full(found.shape, True) if mask is None else arrays[mask] != 0
        scores = {
            measure.__name__: measure(truths, found, mask=valid)
            for measure in (metrics.covering, metrics.rand_index, metrics.variation_of_information)
        }
        if all(truth[valid].any() for truth in truths):
            errors = [metrics.misclassification(truth[valid], found[valid]) for truth in truths]
            scores["misclassification"] = float(np.mean([error.mean for error in errors]))
    report(", ".join(f"{name} {value:.4f}" for name, value in scores.items()), scores, as_json)
