#include "fuzzyseg/features.hpp"
#include "fuzzyseg/mean_shift.hpp"
#include "rasters.hpp"

namespace fuzzyseg::bindings {
namespace {

py::tuple survey_image(const py::array& image, const Mask& valid, int n_threads) {
  const Survey found = with_pixel_type(image, [&]<class T>(T) {
    const Raster<const T> raster = raster_of(image, static_cast<const T*>(image.data()));
    const bool* mask = mask_for(raster.grid, valid);
    return run(n_threads, [&](const Context& context) { return survey(raster, mask, context); });
  });
  std::vector<std::array<double, 4>> ranges;
  ranges.reserve(found.ranges.size());
  for (const auto& [min, max, patch_min, patch_max] : found.ranges) {
    ranges.push_back({min, max, patch_min, patch_max});
  }
  return py::make_tuple(found.n_valid, found.grey, ranges);
}

Dense<float> image_to_features(const py::array& image, const Mask& valid, const Recipe& recipe,
                               int n_threads) {
  const Grid grid = grid_of(image, 4);
  const bool* mask = mask_for(grid, valid);
  Dense<float> features = new_planes(grid, std::ssize(recipe.channels));
  const Planes<float> planes{features.mutable_data(), grid, features.shape(0)};
  with_pixel_type(image, [&]<class T>(T) {
    const Raster<const T> raster = raster_of(image, static_cast<const T*>(image.data()));
    run(n_threads,
        [&](const Context& context) { to_features(raster, mask, recipe, planes, context); });
  });
  return features;
}

void features_to_image(const Dense<float>& features, const Recipe& recipe,
                       const std::vector<std::array<double, 2>>& bounds, py::array image,
                       int n_threads) {
  const Planes<const float> planes = planes_of(features);
  std::vector<ChannelRange> ranges;
  ranges.reserve(bounds.size());
  for (const auto& [low, high] : bounds) ranges.push_back({low, high, low, high});
  with_pixel_type(image, [&]<class T>(T) {
    const Raster<T> raster = raster_of(image, static_cast<T*>(image.mutable_data()));
    run(n_threads,
        [&](const Context& context) { from_features(planes, recipe, ranges, raster, context); });
  });
}

Dense<float> filter_features(const Dense<float>& features, const MeanShiftOptions& options,
                             int n_threads) {
  const Planes<const float> planes = planes_of(features);
  const Grid grid = thinned(planes.grid, options.step);
  Dense<float> modes = new_planes(grid, planes.channels);
  const Planes<float> out{modes.mutable_data(), grid, planes.channels};
  run(n_threads, [&](const Context& context) { mean_shift_filter(planes, options, out, context); });
  return modes;
}

}  // namespace

void bind_image(py::module_& module) {
  py::native_enum<ColorSpace>(module, "ColorSpace", "enum.Enum")
      .value("raw", ColorSpace::raw)
      .value("lab", ColorSpace::lab)
      .value("luv", ColorSpace::luv)
      .finalize();
  py::class_<Recipe>(module, "Recipe", py::is_final())
      .def(py::init<std::vector<Index>, ColorSpace, double, std::vector<double>,
                    std::vector<double>>());
  const MeanShiftOptions usual;
  py::class_<MeanShiftOptions>(module, "MeanShiftOptions", py::is_final())
      .def(py::init<double, double, Spacing, bool, int, double, int, int>(),
           py::arg("spatial_radius"), py::arg("range_radius"), py::arg("spacing") = usual.spacing,
           py::arg("gaussian") = usual.gaussian, py::arg("max_iter") = usual.max_iter,
           py::arg("tol") = usual.tol, py::arg("samples") = usual.samples,
           py::arg("step") = usual.step);
  module.attr("max_picture_radius") = max_picture_radius;
  module.attr("max_volume_radius") = max_volume_radius;
  module.attr("travel_radii") = travel_radii;
  module.def("survey", &survey_image);
  module.def("to_features", &image_to_features);
  module.def("from_features", &features_to_image);
  module.def("mean_shift_filter", &filter_features);
}

}  // namespace fuzzyseg::bindings
