"""Errors, warnings and results as single lines."""

import json
import logging
import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import click

OPTION_NAMES = re.compile(r"`(axes|chunks|frame|max_bytes|overwrite)`")


def silence_decoders() -> None:
    """They log what is then raised as an error."""
    for name in ("PIL.TiffImagePlugin", "nibabel.global", "tifffile"):
        logging.getLogger(name).disabled = True


@contextmanager
def plain_messages(source: Path | None = None) -> Iterator[None]:
    """What goes wrong is told of `source`, with no traceback."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        try:
            yield
        except (click.ClickException, click.exceptions.Exit):
            raise
        except Exception as error:  # codecs and clusters raise every kind
            raise click.ClickException(_line(error, source)) from error
    for line in dict.fromkeys(_line(warning.message, source) for warning in caught):
        click.echo(f"Warning: {line}", err=True)


def report(line: str, facts: Mapping[str, object], as_json: bool) -> None:
    click.echo(json.dumps(facts, default=str) if as_json else printable(line))


def printable(text: str) -> str:
    """A file's name must not steer the terminal."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def _line(problem: BaseException | str, source: Path | None) -> str:
    text = "out of memory" if isinstance(problem, MemoryError) else str(problem)
    if isinstance(problem, OSError) and problem.filename:
        text = f"{problem.filename}: {problem.strerror}"
    text = re.sub(r"pass mask=image != (\S+)", r"pass --nodata \1", text or repr(problem))
    text = OPTION_NAMES.sub(lambda name: "--" + name[1].replace("_", "-"), text)
    return printable(text if source is None or str(source) in text else f"{source}: {text}")
