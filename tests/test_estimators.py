import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import fuzzyseg as fs
from fuzzyseg.estimators import FuzzyCMeans, FuzzyEllipses, FuzzyRings, MeanShift
from samples import blobs, ellipse

NOT_BLOBS = "the check wants filled blobs to be told apart, and shells describe outlines"
RANDOM_STARTS = "weights equal repeats from the same start, but the random starts differ"


@pytest.mark.filterwarnings("ignore")  # the checks' tiny, random data has no clusters
@pytest.mark.parametrize(
    ("estimator", "cannot_apply"),
    [
        (FuzzyCMeans(), {"check_sample_weight_equivalence_on_dense_data": RANDOM_STARTS}),
        (FuzzyRings(), {"check_clustering": NOT_BLOBS}),
        (FuzzyEllipses(), {"check_clustering": NOT_BLOBS}),
        (MeanShift(), {}),
    ],
    ids=lambda value: type(value).__name__,
)
def test_scikit_learns_checks(estimator, cannot_apply):
    results = check_estimator(estimator, expected_failed_checks=cannot_apply, on_fail=None)
    failures = {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}
    if isinstance(estimator, FuzzyEllipses):
        # Ellipses are in the plane, and these checks pass more features.
        failures = {
            n: e for n, e in failures.items() if "must have 2 features" not in f"{e}{e.__cause__}"
        }
    assert not failures
    assert sum(result["status"] == "passed" for result in results) > 15


@pytest.mark.parametrize(
    ("estimator", "function", "argument"),
    [
        (FuzzyCMeans, fs.cluster.fcm, 2),
        (FuzzyRings, fs.cluster.fkr, 2),
        (FuzzyEllipses, fs.cluster.fke, "auto"),
        (MeanShift, fs.cluster.mean_shift, 25),
    ],
)
def test_frames_and_pickles_give_the_functions_result(estimator, function, argument):
    X = np.vstack([ellipse((x, 0), (10, 9), noise=0.1) for x in (0, 60)])
    frame = pd.DataFrame(X, columns=["x", "y"])
    model, expected = (
        pickle.loads(pickle.dumps(estimator(argument).fit(frame))),
        function(X, argument),
    )
    assert_array_equal(model.cluster_centers_, expected.centers)
    assert_array_equal(model.predict(frame), expected.labels)
    assert list(model.feature_names_in_) == ["x", "y"]
    for name in {"memberships", "noise_distance", "residuals", "coverages"} & set(dir(expected)):
        assert_array_equal(getattr(model, f"{name}_"), getattr(expected, name))


def test_a_grid_search_over_a_pipeline():
    X, labels, _ = blobs(4, 3, 30, seed=1)
    pipeline = make_pipeline(StandardScaler(), fs.estimators.FuzzyCMeans(), LogisticRegression())
    search = GridSearchCV(pipeline, {"fuzzycmeans__n_clusters": [1, 4]}, cv=3).fit(X, labels)
    assert search.best_params_["fuzzycmeans__n_clusters"] == 4
    assert search.best_score_ > 0.9
