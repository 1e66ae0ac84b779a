"""Draw `segment` beside Felzenszwalb's method to side_by_side.jpg."""

import numpy as np
import PIL.Image
import PIL.ImageDraw
from skimage import data, segmentation

import fuzzyseg as fs

METHODS = {
    "fuzzyseg.segment": fs.segment,
    # The best settings on the BSDS500 training images.
    "felzenszwalb": lambda photo: segmentation.felzenszwalb(photo, 400, 1.2, 2000),
}


def panel(photo: np.ndarray, name: str) -> np.ndarray:
    outlined = segmentation.mark_boundaries(photo, METHODS[name](photo), mode="thick")
    picture = PIL.Image.fromarray((255 * outlined).astype(np.uint8))
    picture = picture.resize((round(280 * picture.width / picture.height), 280))
    style = {"font_size": 16, "stroke_width": 3, "stroke_fill": "black"}
    PIL.ImageDraw.Draw(picture).text((8, 6), name, "white", **style)
    return np.pad(picture, ((3, 3), (3, 3), (0, 0)), constant_values=255)


photos = [data.astronaut(), data.coffee(), np.dstack([data.camera()] * 3)]
rows = [np.hstack([panel(photo, name) for photo in photos]) for name in METHODS]
PIL.Image.fromarray(np.vstack(rows)).save("side_by_side.jpg", quality=85)
