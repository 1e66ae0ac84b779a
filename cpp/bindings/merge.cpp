#include "fuzzyseg/merge.hpp"

#include <tuple>

#include "arrays.hpp"
#include "fuzzyseg/boundaries.hpp"

namespace fuzzyseg::bindings {
namespace {

using Sizes = std::vector<Index>;
using Regions = std::tuple<Dense<float>, Index, Sizes, Sizes>;
using Borders = std::tuple<Dense<Label>, Dense<Label>, Dense<float>>;

RegionEvidence view_of(const Regions& regions) {
  const auto& [rows, n_traits, vectors, histograms] = regions;
  return {span_of(rows), n_traits, vectors, histograms};
}

BorderEvidence view_of(const Borders& borders) {
  const auto& [first, second, rows] = borders;
  check(rows.ndim() == 2, "the borders must be a table");
  return {span_of(first), span_of(second), span_of(rows), rows.shape(1) - 1};
}

py::tuple merge(const Regions& regions, const Borders& borders, const Layers& network,
                bool traced) {
  Trace trace;
  const Merges merges = run(1, [&](const Context& context) {
    return merge_regions(view_of(regions), view_of(borders), network_of(network),
                         traced ? &trace : nullptr, context);
  });
  return py::make_tuple(array_of(merges.first), array_of(merges.second), array_of(merges.scores),
                        array_of(trace.pairs), array_of(trace.cues));
}

py::tuple order(const Dense<Label>& first, const Dense<Label>& second, const Dense<double>& areas) {
  const LeafOrder found = run(1, [&](const Context&) {
    return order_leaves(span_of(first), span_of(second), span_of(areas));
  });
  return py::make_tuple(array_of(found.ranks), array_of(found.joins),
                        array_of(found.smaller_areas));
}

Dense<float> boundaries(const Dense<float>& picture, const Dense<float>& networks, int n_threads) {
  const Planes<const float> planes = planes_of(picture);
  Dense<float> logits =
      new_planes({1, (planes.grid.height + 1) / 2, (planes.grid.width + 1) / 2}, 1);
  float* out = logits.mutable_data();
  run(n_threads,
      [&](const Context& context) { find_boundaries(planes, span_of(networks), out, context); });
  return logits;
}

}  // namespace

void bind_merge(py::module_& module) {
  module.def("merge_regions", &merge);
  module.def("order_leaves", &order);
  module.def("find_boundaries", &boundaries);
}

}  // namespace fuzzyseg::bindings
