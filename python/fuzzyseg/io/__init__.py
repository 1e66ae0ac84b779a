"""Pictures from files, and labels to files."""

from fuzzyseg.io._read import read_image
from fuzzyseg.io._write import write_labels

__all__ = ["read_image", "write_labels"]
