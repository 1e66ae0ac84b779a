"""Draw circles found among edge points, and fuzzy classes, to rings_and_classes.jpg."""

import numpy as np
from matplotlib.figure import Figure
from skimage import data, feature

import fuzzyseg as fs

figure = Figure((11, 3), layout="constrained")
left, *others = figure.subplots(1, 4, width_ratios=(1.27, 1, 1, 1))

edges = np.argwhere(feature.canny(data.coins()))
rings = fs.cluster.fkr(edges, "auto", noise_distance="auto", radius_range=(15, 40))
fs.plot.shapes(rings, data.coins(), ax=left).set_title(f"{len(rings.radii)} circles")

fs.plot.memberships(fs.fcm(data.camera(), 3, smoothing="auto", full_output=True), axes=others)
figure.savefig("rings_and_classes.jpg", dpi=90)
