"""The papers' equations in plain NumPy and float64, as independent answers."""

import itertools

import numpy as np


def norms(X, positions):
    """(points, clusters)"""
    return np.linalg.norm(X[:, None] - positions, axis=2)


def memberships(distances, m):
    """Eq. 2 and 7."""
    squares = distances**2
    on_prototype = squares == 0
    with np.errstate(divide="ignore", invalid="ignore"):
        shares = (squares.min(axis=1, keepdims=True) / squares) ** (1 / (m - 1))
    shares[on_prototype] = 1
    return shares / shares.sum(axis=1, keepdims=True)


def weighted_mean(weights, values):
    """Over the points, of (points, clusters, ...) values."""
    return np.einsum("nc,nc...->c...", weights / weights.sum(axis=0), values)


def fcm_step(X, centers, m):
    weights = memberships(norms(X, centers), m) ** m
    return weights.T @ X / weights.sum(axis=0)[:, None]


def kmeans_step(X, centers):
    labels = norms(X, centers).argmin(axis=1)
    return np.array([X[labels == k].mean(axis=0) for k in range(len(centers))])


def fkr_step(X, centers, radii, m):
    offsets = X[:, None] - centers
    d = np.linalg.norm(offsets, axis=2)
    weights = memberships(d - radii, m) ** m
    radii = weighted_mean(weights, d)  # eq. 3
    return weighted_mean(weights, X[:, None] - (radii / d)[..., None] * offsets), radii  # eq. 4


def fke_step(X, foci, lengths, m):
    offsets = [X[:, None] - foci[:, i] for i in (0, 1)]
    d = [np.linalg.norm(offset, axis=2) for offset in offsets]
    weights = memberships(d[0] + d[1] - lengths, m) ** m  # eq. 5 and 7
    lengths = weighted_mean(weights, d[0] + d[1])  # eq. 8
    targets = [X[:, None] - ((lengths - d[1 - i]) / d[i])[..., None] * offsets[i] for i in (0, 1)]
    return np.stack([weighted_mean(weights, t) for t in targets], axis=1), lengths  # eq. 9 and 10


def sampson_distances(X, ellipses):
    """For rows of the centre, both semi-axes and the angle."""
    z = X[:, None] - ellipses[:, :2]
    a, b, cos, sin = *ellipses.T[2:4], np.cos(ellipses[:, 4]), np.sin(ellipses[:, 4])
    u, v = z[..., 0] * cos + z[..., 1] * sin, z[..., 1] * cos - z[..., 0] * sin
    level = np.hypot(u / a, v / b)
    return (level - 1) * level / np.hypot(u / a**2, v / b**2)


def mean_shift_filter(image, radius, range_radius, *, kernel, max_iter, tol, spacing=None):
    """Eq. 8 to 10 for a channels-last image. Each pixel looks at every other."""
    shape = image.shape[:-1]
    places = np.indices(shape).reshape(len(shape), -1).T * np.array(spacing or 1, float)
    colors = image.reshape(len(places), -1).astype(float)
    valid = ~np.isnan(colors).any(axis=1)
    homes, values = places[valid], colors[valid]
    at, color = homes.copy(), values.copy()
    moving = np.arange(len(homes))
    for _ in range(max_iter):
        spatial2 = np.square(at[moving, None] - homes).sum(axis=2) / radius**2
        range2 = np.square(color[moving, None] - values).sum(axis=2) / range_radius**2
        weights = ((spatial2 <= 1) & (range2 <= 1)) * 1.0
        if kernel == "gaussian":
            weights *= np.exp(-2 * (spatial2 + range2))
        moving, weights = moving[weights.any(axis=1)], weights[weights.any(axis=1)]
        weights /= weights.sum(axis=1, keepdims=True)
        new_at = np.clip(weights @ homes, homes[moving] - 2 * radius, homes[moving] + 2 * radius)
        new_color = weights @ values
        step2 = np.square(new_at - at[moving]).sum(axis=1) / radius**2
        step2 += np.square(new_color - color[moving]).sum(axis=1) / range_radius**2
        at[moving], color[moving] = new_at, new_color
        moving = moving[step2 > tol**2]
    colors[valid] = color
    return colors.reshape(image.shape)


def pixel_edges(shape):
    """(pixel, neighbour, axis) in raster order."""
    for pixel, axis in itertools.product(np.ndindex(shape), range(len(shape))):
        if pixel[axis] + 1 < shape[axis]:
            yield pixel, (*pixel[:axis], pixel[axis] + 1, *pixel[axis + 1 :]), axis


def by_first_pixel(labels):
    numbers = {0: 0}
    flat = [numbers.setdefault(label, len(numbers)) for label in labels.ravel().tolist()]
    return np.reshape(flat, labels.shape)


def label_modes(modes, tolerance, min_size):
    """For channels-last modes."""
    valid = ~np.isnan(modes[..., 0])
    labels = np.arange(1, valid.size + 1).reshape(valid.shape) * valid
    edges = [(p, q) for p, q, _ in pixel_edges(valid.shape) if valid[p] and valid[q]]
    contrasts = {(p, q): np.linalg.norm(modes[p] - modes[q]) for p, q in edges}
    joins = [edge for edge in edges if contrasts[edge] <= tolerance]
    while True:
        for p, q in joins:
            labels[labels == labels[q]] = labels[p]
        sizes, weakest = np.bincount(labels.ravel()), {}
        for p, q in sorted(edges, key=contrasts.get):
            for label in {labels[p], labels[q]} if labels[p] != labels[q] else ():
                if sizes[label] < min_size:
                    weakest.setdefault(label, (p, q))
        joins = list(weakest.values())
        if not joins:
            return by_first_pixel(labels)
