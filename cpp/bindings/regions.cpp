#include "fuzzyseg/regions.hpp"

#include "arrays.hpp"
#include "fuzzyseg/matching.hpp"
#include "fuzzyseg/ncut.hpp"

namespace fuzzyseg::bindings {
namespace {

py::tuple pieces(const Dense<Label>& values, bool diagonal, int n_threads) {
  const Grid grid = grid_of(values, 3);
  Dense<Label> labels = new_labels(grid);
  Label* out = labels.mutable_data();
  const Label count = run(n_threads, [&](const Context& context) {
    return label_pieces(values.data(), grid, diagonal, out, context);
  });
  return py::make_tuple(labels, count);
}

py::tuple regions_of_modes(const Dense<float>& modes, double tolerance, Index min_size,
                           int n_threads) {
  const Planes<const float> planes = planes_of(modes);
  Dense<Label> labels = new_labels(planes.grid);
  Label* out = labels.mutable_data();
  const Label count = run(n_threads, [&](const Context& context) {
    return label_regions(planes, tolerance, min_size, out, context);
  });
  return py::make_tuple(labels, count);
}

py::tuple regions_of_samples(const Dense<float>& features, const Dense<float>& modes,
                             double tolerance, Index min_size, int n_threads) {
  const Planes<const float> image = planes_of(features), samples = planes_of(modes);
  Dense<Label> labels = new_labels(image.grid);
  Label* out = labels.mutable_data();
  const Label count = run(n_threads, [&](const Context& context) {
    return label_samples(image, samples, tolerance, min_size, out, context);
  });
  return py::make_tuple(labels, count);
}

Dense<Label> relabelled(const Dense<Label>& labels, const Dense<Label>& table, int n_threads) {
  Dense<Label> result(std::vector<Index>(labels.shape(), labels.shape() + labels.ndim()));
  Label* out = result.mutable_data();
  run(n_threads,
      [&](const Context& context) { relabel(span_of(labels), span_of(table), out, context); });
  return result;
}

py::tuple means(const Dense<float>& features, const Dense<Label>& labels, Label count,
                int n_threads) {
  const Planes<const float> planes = planes_of(features);
  const Label* data = labels_for(planes, labels);
  const RegionMeans found = run(n_threads, [&](const Context& context) {
    return region_means(planes, data, count, context);
  });
  return py::make_tuple(array_of(found.areas),
                        Dense<double>({planes.channels, Index{count}}, found.means.data()));
}

py::tuple borders(const Dense<float>& features, const std::optional<Dense<float>>& maps,
                  const Dense<Label>& labels, Label count, const Spacing& spacing, int n_threads) {
  const Planes<const float> planes = planes_of(features);
  const Planes<const float> map_planes = maps ? planes_of(*maps) : Planes<const float>{};
  const Label* data = labels_for(planes, labels);
  RegionBorders found = run(n_threads, [&](const Context& context) {
    return region_borders(planes, map_planes, data, count, spacing, context);
  });
  const std::array shape{std::ssize(found.first), 1 + map_planes.channels};
  return py::make_tuple(array_owning(std::move(found.first)), array_owning(std::move(found.second)),
                        array_owning(std::move(found.lengths)),
                        array_owning(std::move(found.means)).reshape(shape));
}

Dense<Index> matching(const Dense<Label>& rows, const Dense<Label>& columns,
                      const Dense<double>& gains) {
  return array_of(run(1, [&](const Context& context) {
    return best_matching(span_of(rows), span_of(columns), span_of(gains), context);
  }));
}

Dense<Label> cut(const Dense<Label>& first, const Dense<Label>& second,
                 const Dense<double>& weights, const Dense<double>& self_weights,
                 Index max_segments, double max_cost, int n_threads) {
  const EdgeList edges{span_of(first), span_of(second), span_of(weights), span_of(self_weights)};
  return array_of(run(n_threads, [&](const Context& context) {
    return normalized_cut(edges, {max_segments, max_cost}, context);
  }));
}

Dense<double> fiedler(const Dense<Label>& first, const Dense<Label>& second,
                      const Dense<double>& weights, const Dense<double>& self_weights) {
  const EdgeList edges{span_of(first), span_of(second), span_of(weights), span_of(self_weights)};
  return array_of(run(1, [&](const Context& context) { return fiedler_vector(edges, context); }));
}

}  // namespace

void bind_regions(py::module_& module) {
  module.def("label_pieces", &pieces);
  module.def("label_regions", &regions_of_modes);
  module.def("label_samples", &regions_of_samples);
  module.def("relabel", &relabelled);
  module.def("region_means", &means);
  module.def("region_borders", &borders);
  module.def("best_matching", &matching);
  module.def("normalized_cut", &cut);
  module.def("fiedler_vector", &fiedler);
}

}  // namespace fuzzyseg::bindings
