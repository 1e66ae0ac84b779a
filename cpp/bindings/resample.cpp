#include "fuzzyseg/resample.hpp"

#include "arrays.hpp"
#include "fuzzyseg/outlines.hpp"

namespace fuzzyseg::bindings {
namespace {

Dense<float> resampled(const Dense<float>& source, const std::array<Index, 3>& shape,
                       int n_threads) {
  const Planes<const float> planes = planes_of(source);
  Dense<float> target = new_planes({shape[0], shape[1], shape[2]}, planes.channels);
  const Planes<float> out{target.mutable_data(), grid_of(target, 4, 1), planes.channels};
  run(n_threads, [&](const Context& context) { resample(planes, out, context); });
  return target;
}

Dense<Label> enlarged(const Dense<float>& coarse, const Dense<Label>& labels,
                      const Dense<float>& fine, double tolerance, int n_threads) {
  const Planes<const float> from = planes_of(coarse), to = planes_of(fine);
  const Label* data = labels_for(from, labels);
  Dense<Label> result = new_labels(to.grid);
  Label* out = result.mutable_data();
  run(n_threads,
      [&](const Context& context) { enlarge_labels(from, data, to, tolerance, out, context); });
  return result;
}

Dense<Label> smoothed(const Dense<float>& features, const Dense<Label>& labels, double radius,
                      double tolerance, int n_threads) {
  const Planes<const float> planes = planes_of(features);
  const Label* data = labels_for(planes, labels);
  Dense<Label> result = new_labels(planes.grid);
  Label* out = result.mutable_data();
  run(n_threads, [&](const Context& context) {
    smooth_labels(planes, data, radius, tolerance, out, context);
  });
  return result;
}

}  // namespace

void bind_resample(py::module_& module) {
  module.def("resample", &resampled);
  module.def("enlarge_labels", &enlarged);
  module.def("smooth_labels", &smoothed);
}

}  // namespace fuzzyseg::bindings
