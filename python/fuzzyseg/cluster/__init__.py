"""Clustering of point sets: (n_samples, n_features) in, a frozen result out."""

from fuzzyseg.cluster._centers import fcm, kmeans
from fuzzyseg.cluster._mean_shift import mean_shift
from fuzzyseg.cluster._results import (
    Clustering,
    CMeansClustering,
    EllipseClustering,
    FuzzyClustering,
    KMeansClustering,
    ModeClustering,
    RingClustering,
)
from fuzzyseg.cluster._shells import fke, fkr

__all__ = [
    "CMeansClustering",
    "Clustering",
    "EllipseClustering",
    "FuzzyClustering",
    "KMeansClustering",
    "ModeClustering",
    "RingClustering",
    "fcm",
    "fke",
    "fkr",
    "kmeans",
    "mean_shift",
]
