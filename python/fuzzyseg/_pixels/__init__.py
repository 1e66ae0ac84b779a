"""FCM, K-means and Ncut on pixels."""

from fuzzyseg._pixels.classes import Classes, FuzzyClasses, fcm, kmeans
from fuzzyseg._pixels.ncut import ncut

__all__ = ["Classes", "FuzzyClasses", "fcm", "kmeans", "ncut"]
