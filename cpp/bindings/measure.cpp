#include "fuzzyseg/measure.hpp"

#include "rasters.hpp"

namespace fuzzyseg::bindings {
namespace {

Dense<RegionShape> shapes(const Dense<Label>& labels, Label count) {
  const Grid grid = grid_of(labels, 3);
  return array_of(run(1, [&](const Context& context) {
    return region_shapes(labels.data(), grid, count, context);
  }));
}

Dense<double> means(const py::array& image, const Mask& valid, const Dense<Label>& labels,
                    Label count, int n_threads) {
  const std::vector<double> found = with_pixel_type(image, [&]<class T>(T) {
    const Raster<const T> raster = raster_of(image, static_cast<const T*>(image.data()));
    const bool* mask = mask_for(raster.grid, valid);
    const Label* data = labels_for(raster, labels);
    return run(n_threads, [&](const Context& context) {
      return band_means(raster, mask, data, count, context);
    });
  });
  return Dense<double>({Index{count}, image.shape(3)}, found.data());
}

void paint_image(py::array image, const Mask& valid, const Dense<Label>& labels, Label count,
                 int n_threads) {
  with_pixel_type(image, [&]<class T>(T) {
    const Raster<T> raster = raster_of(image, static_cast<T*>(image.mutable_data()));
    const bool* mask = mask_for(raster.grid, valid);
    const Label* data = labels_for(raster, labels);
    run(n_threads, [&](const Context& context) { paint(raster, mask, data, count, context); });
  });
}

}  // namespace

void bind_measure(py::module_& module) {
  PYBIND11_NUMPY_DTYPE(RegionShape, size, center, covariance, touches_border);
  module.def("region_shapes", &shapes);
  module.def("band_means", &means);
  module.def("paint", &paint_image);
}

}  // namespace fuzzyseg::bindings
