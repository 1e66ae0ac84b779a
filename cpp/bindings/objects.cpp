#include "fuzzyseg/objects.hpp"

#include "arrays.hpp"

namespace fuzzyseg::bindings {
namespace {

using SceneArrays = std::tuple<Dense<Label>, Label, Spacing, std::optional<Dense<float>>>;

Scene scene_of(const SceneArrays& arrays) {
  const auto& [clumps, count, spacing, image] = arrays;
  return {clumps.data(), count, grid_of(clumps, 3), spacing,
          image ? planes_of(*image) : Planes<const float>{}};
}

py::tuple split(const SceneArrays& arrays, const Layers& layers, Index n_objects, float threshold,
                Index min_size, int n_threads) {
  const Scene scene = scene_of(arrays);
  const Network network = network_of(layers);
  Dense<Label> labels = new_labels(scene.grid);
  Label* out = labels.mutable_data();
  const std::vector<Seam> seams = run(n_threads, [&](const Context& context) {
    return split_objects(scene, network, {n_objects, threshold, min_size}, out, context);
  });
  std::vector<Label> pairs;
  std::vector<float> confidences;
  for (const auto& [first, second, confidence] : seams) {
    pairs.insert(pairs.end(), {first, second});
    confidences.push_back(confidence);
  }
  return py::make_tuple(labels, Dense<Label>({std::ssize(seams), Index{2}}, pairs.data()),
                        array_of(confidences));
}

py::list propose(const SceneArrays& arrays, const Layers& layers,
                 const std::vector<Dense<Label>>& pieces) {
  std::vector<std::vector<Label>> pixels;
  pixels.reserve(pieces.size());
  for (const Dense<Label>& piece : pieces)
    pixels.emplace_back(piece.data(), piece.data() + piece.size());
  py::list results;
  for (const auto& [cues, sides] : propose_cuts(scene_of(arrays), network_of(layers), pixels)) {
    results.append(py::make_tuple(array_of(cues), array_of(sides)));
  }
  return results;
}

}  // namespace

void bind_objects(py::module_& module) {
  module.attr("n_cut_cues") = n_cut_cues;
  module.def("split_objects", &split);
  module.def("propose_cuts", &propose);
}

}  // namespace fuzzyseg::bindings
