# For `cimport fuzzyseg`. Call import_api() first. include/fuzzyseg_api.h explains the rest.
from libc.stdint cimport int32_t, uint64_t

cdef extern from "fuzzyseg_api.h":
    int import_api "fuzzyseg_import"() except -1

cdef extern from "fuzzyseg_api.h" nogil:
    enum:
        CENTERS "FUZZYSEG_CENTERS"
        RINGS "FUZZYSEG_RINGS"
        ELLIPSES "FUZZYSEG_ELLIPSES"

    ctypedef struct ClusterOptions "fuzzyseg_cluster_options":
        int shape
        double m
        double noise_distance
        bint warm_start
        int n_init
        uint64_t seed
        int max_iter
        double tol
        int n_threads

    ctypedef struct ShiftOptions "fuzzyseg_shift_options":
        double spatial_radius
        double range_radius
        double spacing[3]
        bint gaussian
        int max_iter
        double tol
        int n_threads

    ctypedef struct Planes "fuzzyseg_planes":
        const float* data
        Py_ssize_t channels, depth, height, width

    ClusterOptions cluster_defaults "fuzzyseg_api->cluster_defaults"(int shape) noexcept
    ShiftOptions shift_defaults "fuzzyseg_api->shift_defaults"() noexcept
    int cluster32 "fuzzyseg_api->cluster32"(
        const float* points, Py_ssize_t count, Py_ssize_t features, int n_clusters,
        const ClusterOptions* options, double* rows, int32_t* labels, float* memberships,
    ) except -1
    int cluster64 "fuzzyseg_api->cluster64"(
        const double* points, Py_ssize_t count, Py_ssize_t features, int n_clusters,
        const ClusterOptions* options, double* rows, int32_t* labels, double* memberships,
    ) except -1
    int mean_shift_filter "fuzzyseg_api->mean_shift_filter"(
        const Planes* image, const ShiftOptions* options, float* modes
    ) except -1
    int label_modes "fuzzyseg_api->label_modes"(
        const Planes* modes, double tolerance, Py_ssize_t min_size, int n_threads, int32_t* labels
    ) except -1
