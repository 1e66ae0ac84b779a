"""Count and measure the coins in scikit-image's picture, and draw them to coins.png."""

import numpy as np
import PIL.Image
import PIL.ImageDraw
from skimage import data, segmentation

import fuzzyseg as fs

picture = data.coins()
labels = fs.split_objects(picture)
coins = fs.measure(labels, picture)
diameters = 2 * np.sqrt(coins["size"] / np.pi)
print(f"{len(diameters)} coins, {diameters.min():.0f} to {diameters.max():.0f} pixels across")

outlined = segmentation.mark_boundaries(picture, labels, mode="inner")
sheet = PIL.Image.fromarray((255 * outlined).astype(np.uint8))
pen = PIL.ImageDraw.Draw(sheet)
for row, column, diameter in zip(coins["centroid_0"], coins["centroid_1"], diameters, strict=True):
    style = {"anchor": "mm", "font_size": 14, "stroke_width": 2, "stroke_fill": "black"}
    pen.text((column, row), f"{diameter:.0f}", "white", **style)
sheet.save("coins.png")
