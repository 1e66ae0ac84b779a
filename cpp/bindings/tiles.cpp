#include "fuzzyseg/tiles.hpp"

#include "arrays.hpp"

namespace fuzzyseg::bindings {
namespace {

py::tuple tile(const Dense<float>& modes, double tolerance, Index min_size,
               const Neighbors& neighbors, int n_threads) {
  const Planes<const float> planes = planes_of(modes);
  Dense<Label> labels = new_labels(planes.grid);
  Label* out = labels.mutable_data();
  const TileGraph graph = run(n_threads, [&](const Context& context) {
    return label_tile(planes, tolerance, min_size, neighbors, out, context);
  });
  return py::make_tuple(labels, array_of(graph.regions), array_of(graph.edges));
}

Dense<float> seam(const Dense<float>& first, const Dense<float>& second) {
  const Planes<const float> planes = planes_of(first);
  Dense<float> contrasts2(planes.grid.size());
  seam_contrasts(planes, planes_of(second), contrasts2.mutable_data());
  return contrasts2;
}

Dense<Label> stitch(const Dense<TileRegion>& regions, const Dense<TileEdge>& edges,
                    double tolerance, Index min_size) {
  return array_of(run(1, [&](const Context& context) {
    return stitch_tiles(span_of(regions), span_of(edges), tolerance, min_size, context);
  }));
}

}  // namespace

void bind_tiles(py::module_& module) {
  PYBIND11_NUMPY_DTYPE(TileRegion, first_pixel, size, resume);
  PYBIND11_NUMPY_DTYPE(TileEdge, contrast2, pixel, axis, round, first, second);
  module.def("label_tile", &tile);
  module.def("seam_contrasts", &seam);
  module.def("stitch_tiles", &stitch);
}

}  // namespace fuzzyseg::bindings
