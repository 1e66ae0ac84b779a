// The table that other extension modules call the kernels through.
#include <cmath>
#include <numbers>

#include "arrays.hpp"
#include "fuzzyseg/cluster.hpp"
#include "fuzzyseg/mean_shift.hpp"
#include "fuzzyseg/regions.hpp"
#include "fuzzyseg/spheroid.hpp"

#define FUZZYSEG_PROVIDES_API
#include "fuzzyseg_api.h"

namespace fuzzyseg::bindings {
namespace {

int fail(PyObject* kind, const char* message) {
  with_gil([&] { PyErr_SetString(kind, message); });
  return -1;
}

template <class Kernel>
int guarded(int n_threads, const Kernel& kernel) {
  SignalWatch signals;
  try {
    check(n_threads >= 0 && n_threads <= 1024, "n_threads must be from 0 to 1024");
    return static_cast<int>(kernel(Context{n_threads, std::ref(signals)}));
  } catch (const std::bad_alloc&) {
    return signals.raised() ? -1 : fail(PyExc_MemoryError, "out of memory");
  } catch (const std::exception& error) {
    return signals.raised() ? -1 : fail(PyExc_ValueError, error.what());
  }
}

fuzzyseg_cluster_options cluster_defaults(int shape) {
  const int n_init = shape == FUZZYSEG_CENTERS ? Starts{}.n_init : shell_starts;
  return {shape, Model{}.m, unbounded, 0, n_init, 0, Stopping{}.max_iter, Stopping{}.tol, 0};
}

fuzzyseg_shift_options shift_defaults() {
  const MeanShiftOptions usual;
  return {usual.spatial_radius, usual.range_radius, {1, 1, 1}, 0, usual.max_iter, usual.tol, 0};
}

// The table's rows are the kernels' own, but for ellipses.
void read_ellipse(double* row) {
  const Spheroid shape{{row[0], row[1]}, {std::cos(row[4]), std::sin(row[4])}, row[2], row[3]};
  check(shape.major >= shape.minor && shape.minor > 0, "semi-axes must be positive, major first");
  std::ranges::copy(shape.row(Kind::geometric_ellipse), row);
}

void write_ellipse(double* row) {
  const Spheroid shape = Spheroid::of(Kind::geometric_ellipse, {row, 5});
  row[2] = shape.major, row[3] = shape.minor;
  row[4] = std::fmod(std::atan2(shape.axis[1], shape.axis[0]) + std::numbers::pi, std::numbers::pi);
}

template <class T>
int cluster(const T* data, Index count, Index features, int n_clusters,
            const fuzzyseg_cluster_options* options, double* rows, Label* labels, T* memberships) {
  return guarded(options->n_threads, [&](const Context& context) {
    constexpr std::array kinds{Kind::center, Kind::geometric_ring, Kind::geometric_ellipse};
    check(options->shape >= 0 && options->shape < std::ssize(kinds), "the shape is unknown");
    check(count > 0 && features > 0 && n_clusters > 0, "the counts must be at least 1");
    check(std::all_of(data, data + count * features, [](T value) { return std::isfinite(value); }),
          "points must be finite");
    const Points<T> points{data, count, features, features, 1};
    const Stopping stopping{options->max_iter, options->tol, true};
    const bool ellipses = options->shape == FUZZYSEG_ELLIPSES;
    check(!ellipses || features == 2, "ellipses take two features");
    Prototypes found{{kinds[options->shape], options->m, options->noise_distance}, features, {}};
    if (options->warm_start != 0) {
      found.values.assign(rows, rows + n_clusters * found.width());
      for (Index k = 0; ellipses && k < n_clusters; ++k) read_ellipse(found.row(k));
      found = fit_from(points, found, stopping, context).prototypes;
    } else {
      const Starts starts{options->n_init, options->seed};
      found = fit(points, found.model, n_clusters, starts, stopping, context).prototypes;
    }
    if (labels != nullptr || memberships != nullptr) {
      std::vector<Label> unwanted(labels == nullptr ? count : 0);
      assign(points, found, labels == nullptr ? unwanted.data() : labels, memberships, context);
    }
    for (Index k = 0; ellipses && k < found.count(); ++k) write_ellipse(found.row(k));
    std::ranges::copy(found.values, rows);
    return found.count();
  });
}

Planes<const float> view_of(const fuzzyseg_planes& image) {
  check(image.channels > 0, "an image needs a channel");
  return {image.data, checked({image.depth, image.height, image.width}), image.channels};
}

int filter(const fuzzyseg_planes* image, const fuzzyseg_shift_options* given, float* modes) {
  return guarded(given->n_threads, [&](const Context& context) {
    const Planes<const float> planes = view_of(*image);
    check(modes != planes.data, "the modes must not be written over the image");
    const MeanShiftOptions options{
        given->spatial_radius, given->range_radius, std::to_array(given->spacing),
        given->gaussian != 0,  given->max_iter,     given->tol};
    mean_shift_filter(planes, options, {modes, planes.grid, planes.channels}, context);
    return 0;
  });
}

int label(const fuzzyseg_planes* modes, double tolerance, Index min_size, int n_threads,
          Label* labels) {
  return guarded(n_threads, [&](const Context& context) {
    return label_regions(view_of(*modes), tolerance, min_size, labels, context);
  });
}

constexpr fuzzyseg_table table{
    FUZZYSEG_API_VERSION, sizeof(fuzzyseg_table), cluster_defaults, shift_defaults,
    cluster<float>,       cluster<double>,        filter,           label};

}  // namespace

void bind_capsule(py::module_& module) {
  module.attr("_C_API") = py::capsule(&table, FUZZYSEG_API_CAPSULE);
}

}  // namespace fuzzyseg::bindings
