"""Errors and warnings as single lines."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import click


@contextmanager
def plain_messages() -> Iterator[None]:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        try:
            yield
        except FileExistsError as error:
            raise click.ClickException(f"{error}: pass --overwrite to replace it") from error
        except (OSError, ValueError, TypeError) as error:
            raise click.ClickException(str(error)) from error
    for warning in caught:
        click.echo(f"Warning: {warning.message}", err=True)
