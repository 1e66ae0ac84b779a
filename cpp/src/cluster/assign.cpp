// Labels and memberships, a block at a time, so that memory does not grow with the points.
#include <algorithm>
#include <numeric>

#include "cluster/checks.hpp"
#include "cluster/point_set.hpp"
#include "parallel.hpp"
#include "require.hpp"

namespace fuzzyseg {

template <class T>
double assign(const Points<T>& points, const Prototypes& prototypes, Label* labels, T* memberships,
              const Context& context) {
  check_prototypes(prototypes, points.features);
  require(prototypes.model.m > 1 || memberships == nullptr, "hard clusters have no memberships");
  const Frame frame = frame_of(prototypes);
  const KernelPrototypes<T> rows(frame.enter(prototypes));
  const Index count = prototypes.count();
  const Blocks blocks{points.count, 64 * tile_size};
  std::vector<double> objectives(blocks.number());
  const Context threads = sized_for(context, points.count * points.features * (count + 4));
  blocks.run(threads, [&](Index block, Index begin, Index end) {
    PointSet<T> tiles(end - begin, points.features);
    tiles.fill(0, points, begin, end - begin, frame);
    const Buffer<T> scratch((count + 1) * tile_size), tile_labels(tile_size);
    const Buffer<T> tile_memberships(count * tile_size);
    double objective = 0;
    for (Index first = begin; first < end; first += tile_size) {
      const auto task = rows.task(tiles.tile((first - begin) / tile_size), 1);
      objective += cluster_kernels<T>().assign(task, scratch.data(), tile_labels.data(),
                                               memberships ? tile_memberships.data() : nullptr);
      const Index length = std::min(tile_size, end - first);
      for (Index i = 0; i < length; ++i) labels[first + i] = static_cast<Label>(tile_labels[i]);
      for (Index k = 0; k < count && memberships; ++k) {
        std::copy_n(&tile_memberships[k * tile_size], length,
                    memberships + k * points.count + first);
      }
    }
    objectives[block] = objective;
  });
  return std::accumulate(objectives.begin(), objectives.end(), 0.0) * frame.unit * frame.unit;
}

template double assign(const Points<float>&, const Prototypes&, Label*, float*, const Context&);
template double assign(const Points<double>&, const Prototypes&, Label*, double*, const Context&);

}  // namespace fuzzyseg
