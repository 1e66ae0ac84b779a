# cython: language_level=3
"""fuzzyseg's kernels, called without the GIL."""

import numpy as np

cimport fuzzyseg
from libc.stdint cimport int32_t

fuzzyseg.import_api()


def fcm(const float[:, ::1] points, int n_clusters):
    """The centres, and the memberships as (clusters, points)."""
    cdef double[:, ::1] centers = np.empty((n_clusters, points.shape[1]))
    cdef float[:, ::1] shares = np.empty((n_clusters, points.shape[0]), np.float32)
    cdef fuzzyseg.ClusterOptions options = fuzzyseg.cluster_defaults(fuzzyseg.CENTERS)
    with nogil:
        found = fuzzyseg.cluster32(
            &points[0, 0], points.shape[0], points.shape[1], n_clusters, &options,
            &centers[0, 0], NULL, &shares[0, 0],
        )
    return np.asarray(centers[:found]), np.asarray(shares[:found])


def shapes(const double[:, ::1] points, int count, bint ellipses=False, start=None):
    """A row for each ring or ellipse, and the points' labels. `start` is the last frame's rows."""
    cdef int shape = fuzzyseg.ELLIPSES if ellipses else fuzzyseg.RINGS
    cdef fuzzyseg.ClusterOptions options = fuzzyseg.cluster_defaults(shape)
    cdef double[:, ::1] rows = np.empty((count, 5 if ellipses else points.shape[1] + 1))
    cdef int32_t[::1] labels = np.empty(points.shape[0], np.int32)
    if start is not None:
        np.copyto(np.asarray(rows), start)
        options.warm_start = True
    with nogil:
        found = fuzzyseg.cluster64(
            &points[0, 0], points.shape[0], points.shape[1], count, &options,
            &rows[0, 0], &labels[0], NULL,
        )
    return np.asarray(rows[:found]), np.asarray(labels)


def regions(const float[:, ::1] grey, double range_radius):
    cdef float[:, ::1] modes = np.empty_like(grey)
    cdef int32_t[:, ::1] labels = np.empty_like(grey, np.int32)
    cdef fuzzyseg.ShiftOptions options = fuzzyseg.shift_defaults()
    cdef fuzzyseg.Planes planes = fuzzyseg.Planes(&grey[0, 0], 1, 1, grey.shape[0], grey.shape[1])
    options.range_radius = range_radius
    with nogil:
        fuzzyseg.mean_shift_filter(&planes, &options, &modes[0, 0])
        planes.data = &modes[0, 0]
        fuzzyseg.label_modes(&planes, 0.41 * range_radius, 20, 0, &labels[0, 0])
    return np.asarray(labels)
