"""Image, and the one place that settles mask, channels, colour and scale."""

from fuzzyseg._image.image import Image, ImageLike, as_image
from fuzzyseg._image.prepared import Prepared, prepare
from fuzzyseg._image.scale import Scale, measure_scale

__all__ = ["Image", "ImageLike", "Prepared", "Scale", "as_image", "measure_scale", "prepare"]
