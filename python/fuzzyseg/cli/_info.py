"""`fuzzyseg info`."""

from pathlib import Path
from typing import Any

import click
import numpy as np

from fuzzyseg import _info
from fuzzyseg.cli import _options
from fuzzyseg.cli._messages import plain_messages, report
from fuzzyseg.io import read_image

EXAMPLES = """\b
Examples:
  fuzzyseg info
  fuzzyseg info scene.tif --json
"""
SHOWN_ATTRIBUTES = ("channel_axis", "channel_order", "spacing", "nodata", "crs")


@click.command(epilog=EXAMPLES)
@click.argument("image", required=False, type=_options.PATH)
@_options.axes
@_options.frame
@_options.max_bytes
@_options.as_json
def info(image: Path | None, as_json: bool, **options: Any) -> None:
    """Describe this build, or an image as it is read."""
    facts: dict[str, object] = dict(_info.info())
    if image is not None:
        with plain_messages(image):
            stored = read_image(image, **options)
        facts = {"shape": stored.data.shape, "dtype": stored.data.dtype.name}
        facts |= {name: getattr(stored, name) for name in SHOWN_ATTRIBUTES}
        empty = np.isnan(stored.channels_last(stored.data)).any(axis=-1)
        facts["masked_pixels"] = int(np.sum(empty if stored.mask is None else empty | ~stored.mask))
        if stored.nodata != stored.nodata:  # JSON has no NaN
            facts["nodata"] = "nan"
    if as_json:
        report("", facts, as_json)
    else:
        for name, value in facts.items():
            report(f"{name}: {value}", facts, as_json)
