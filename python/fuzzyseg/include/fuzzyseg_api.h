/* fuzzyseg's kernels for other extension modules, in C or C++. They live in fuzzyseg._core, and are
 * reached through a table, so there is nothing to link.
 *
 * Call fuzzyseg_import() once in each source file, with the GIL. The kernels need no GIL. One that
 * fails sets a Python exception and returns -1. Arrays are contiguous. */
#ifndef FUZZYSEG_API_H
#define FUZZYSEG_API_H

#include <Python.h>
#include <stdint.h>

/* Changes only if something here does. New functions are added at the table's end. */
#define FUZZYSEG_API_VERSION 1
#define FUZZYSEG_API_CAPSULE "fuzzyseg._core._C_API"

/* What a cluster is, and the numbers in its row. */
enum {
  FUZZYSEG_CENTERS, /* the centre */
  FUZZYSEG_RINGS,   /* the centre, then the radius */
  FUZZYSEG_ELLIPSES /* in the plane: the centre, the major and minor semi-axis, and the angle */
};

typedef struct {
  int shape;
  double m;              /* 1 for hard clusters, as in K-means */
  double noise_distance; /* infinite for none, and 0 to work it out */
  int warm_start;        /* start from the rows as they are passed in */
  int n_init;
  uint64_t seed;
  int max_iter;
  double tol;
  int n_threads; /* 0 for the default */
} fuzzyseg_cluster_options;

typedef struct {
  double spatial_radius;
  double range_radius;
  double spacing[3];
  int gaussian;
  int max_iter;
  double tol;
  int n_threads;
} fuzzyseg_shift_options;

/* One plane a channel. A pixel without data is NaN in all of them. A picture's depth is 1. */
typedef struct {
  const float* data;
  Py_ssize_t channels, depth, height, width;
} fuzzyseg_planes;

typedef struct {
  int version;
  size_t size;
  fuzzyseg_cluster_options (*cluster_defaults)(int shape);
  fuzzyseg_shift_options (*shift_defaults)(void);
  /* Fits (count, features) points. Writes n_clusters rows, or fewer if there are fewer distinct
   * points, and returns how many. Unless null, it writes the labels, and the memberships as
   * (clusters, count). */
  int (*cluster32)(const float* points, Py_ssize_t count, Py_ssize_t features, int n_clusters,
                   const fuzzyseg_cluster_options* options, double* rows, int32_t* labels,
                   float* memberships);
  int (*cluster64)(const double* points, Py_ssize_t count, Py_ssize_t features, int n_clusters,
                   const fuzzyseg_cluster_options* options, double* rows, int32_t* labels,
                   double* memberships);
  /* Writes each pixel's mode, laid out as the image is and not over it. */
  int (*mean_shift_filter)(const fuzzyseg_planes* image, const fuzzyseg_shift_options* options,
                           float* modes);
  /* Joins neighbours within `tolerance`, absorbs small regions, and returns their count.
   * fuzzyseg.mean_shift takes 0.41 range radii and 20 pixels. */
  int (*label_modes)(const fuzzyseg_planes* modes, double tolerance, Py_ssize_t min_size,
                     int n_threads, int32_t* labels);
} fuzzyseg_table;

#ifndef FUZZYSEG_PROVIDES_API
static const fuzzyseg_table* fuzzyseg_api = NULL;

static inline int fuzzyseg_import(void) {
  const fuzzyseg_table* table = (const fuzzyseg_table*)PyCapsule_Import(FUZZYSEG_API_CAPSULE, 0);
  if (table == NULL) return -1;
  if (table->version != FUZZYSEG_API_VERSION || table->size < sizeof(fuzzyseg_table)) {
    PyErr_SetString(PyExc_ImportError, "this module was built for another version of fuzzyseg");
    return -1;
  }
  fuzzyseg_api = table;
  return 0;
}
#endif

#endif
