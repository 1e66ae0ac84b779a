"""Images from files; labels, images, tables and polygons to files."""

from fuzzyseg.io._polygons import polygons, write_polygons
from fuzzyseg.io._read import read_image, read_labels
from fuzzyseg.io._stored import StoredImage
from fuzzyseg.io._table import write_table
from fuzzyseg.io._write import write_image, write_labels

__all__ = [
    "StoredImage",
    "polygons",
    "read_image",
    "read_labels",
    "write_image",
    "write_labels",
    "write_polygons",
    "write_table",
]
