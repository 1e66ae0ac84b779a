#include "fuzzyseg/tiles.hpp"

#include <tuple>

#include "fuzzyseg/regions.hpp"
#include "regions/absorb.hpp"
#include "regions/pixel_edges.hpp"
#include "require.hpp"

namespace fuzzyseg {
namespace {

using Rounds = std::vector<std::int32_t>;  // TileRegion::resume, by region
using PixelAbsorber = Absorber<PixelEnds>;

// A small region on a shared face may be part of a larger one, so it waits from the start.
Rounds waiting_on_faces(const PixelAbsorber& absorber, const Grid& grid, const Neighbors& neighbors,
                        const Label* labels) {
  Rounds resume(absorber.count() + 1);
  const auto on_face = [&](Index axis, Index place, Index length) {
    return (neighbors[axis][0] && place == 0) || (neighbors[axis][1] && place == length - 1);
  };
  for (Index row = 0; row < grid.rows(); ++row) {
    const bool whole =
        on_face(0, row / grid.height, grid.depth) || on_face(1, row % grid.height, grid.height);
    for (Index x = 0; x < grid.width; x += whole ? 1 : std::max<Index>(grid.width - 1, 1)) {
      const Label label = labels[row * grid.width + x];
      if (whole || on_face(2, x, grid.width)) resume[label] = absorber.is_small(label) ? 1 : 0;
    }
  }
  return resume;
}

// A waiting region may choose any of these, unknown to the tile.
std::vector<bool> beside_waiting(const PixelAbsorber& absorber, const Rounds& resume) {
  std::vector<bool> exposed(resume.size());
  for (const std::vector<EdgeKey>& edges : absorber.edges()) {
    for (const EdgeKey edge : edges) {
      const auto [first, second] = absorber.sides(edge);
      if (resume[first] > 0) exposed[second] = true;
      if (resume[second] > 0) exposed[first] = true;
    }
  }
  return exposed;
}

struct Promise {
  EdgeKey edge;
  std::int32_t round;
};

// Returns the choices that lead into waiting regions, which the tile cannot carry out.
std::vector<Promise> absorb_what_is_sure(PixelAbsorber& absorber, Rounds& resume,
                                         const Context& context) {
  std::vector<Promise> promises;
  for (std::int32_t round = 1;; ++round) {
    std::vector<EdgeKey> choices = absorber.choose(context);
    bool any = false;
    for (Index region = 1; region <= absorber.count(); ++region) {
      if (choices[region] == no_edge) continue;
      any = any || resume[region] == 0;
      const auto [first, second] = absorber.sides(choices[region]);
      if (resume[first] == 0 && resume[second] == 0) continue;
      if (resume[region] == 0) promises.push_back({choices[region], round});
      choices[region] = no_edge;
    }
    if (!any) return promises;
    const std::vector<bool> exposed = beside_waiting(absorber, resume);
    const std::vector<Label> merged = absorber.merge(choices, context);
    Rounds next(absorber.count() + 1);
    for (Index old = 1; old < std::ssize(merged); ++old) {
      if (exposed[old] && absorber.is_small(merged[old])) next[merged[old]] = round + 1;
      if (resume[old] > 0) next[merged[old]] = resume[old];
    }
    resume = std::move(next);
  }
}

// The strongest edge of a cycle is never the weakest way out of any set of regions.
std::vector<EdgeKey> spanning_edges(const PixelAbsorber& absorber) {
  std::vector<EdgeKey> sorted, kept;
  for (const auto& edges : absorber.edges())
    sorted.insert(sorted.end(), edges.begin(), edges.end());
  std::ranges::sort(sorted);
  std::vector<Label> parents(absorber.count() + 1);
  std::iota(parents.begin(), parents.end(), 0);
  for (const EdgeKey edge : sorted) {
    const auto [first, second] = absorber.sides(edge);
    if (find_root(parents.data(), first) == find_root(parents.data(), second)) continue;
    unite(parents.data(), first, second);
    kept.push_back(edge);
  }
  return kept;
}

}  // namespace

TileGraph label_tile(const Planes<const float>& modes, double tolerance, Index min_size,
                     const Neighbors& neighbors, Label* labels, const Context& context) {
  const Label count = label_modes(modes, tolerance, labels, context);
  PixelAbsorber absorber = pixel_absorber(
      modes, min_size, sizes_of(labels, modes.grid.size(), count, context), labels, context);
  Rounds resume = waiting_on_faces(absorber, modes.grid, neighbors, labels);
  std::vector<Promise> kept = absorb_what_is_sure(absorber, resume, context);
  for (const EdgeKey edge : spanning_edges(absorber)) kept.push_back({edge, 0});

  TileGraph graph;
  for (const auto [edge, round] : kept) {
    const auto [first, second] = absorber.sides(edge);
    const auto axis = static_cast<std::int32_t>(axis_of(edge));
    graph.edges.push_back({contrast2_of(edge), pixel_of(edge), axis, round, first, second});
  }
  relabel({labels, labels + modes.grid.size()}, absorber.regions(), labels, context);
  for (Index pixel = 0; pixel < modes.grid.size(); ++pixel) {
    const Label label = labels[pixel];
    if (label > std::ssize(graph.regions)) {
      graph.regions.push_back({pixel, absorber.size(label), resume[label]});
    }
  }
  return graph;
}

void seam_contrasts(const Planes<const float>& first, const Planes<const float>& second,
                    float* contrasts2) {
  require(first.grid == second.grid && first.channels == second.channels, "the faces differ");
  const Index size = first.grid.size();
  simd::kernels().contrast(first.data, second.data, first.channels, size, size, contrasts2);
}

std::vector<Label> stitch_tiles(std::span<const TileRegion> regions,
                                std::span<const TileEdge> edges, double tolerance, Index min_size,
                                const Context& context) {
  constexpr std::int32_t max_rounds = 33;  // a small region doubles in each
  require(std::ssize(regions) < std::numeric_limits<Label>::max(), "there are too many regions");
  std::vector<Label> sizes{0};
  Rounds resume{0};
  for (const TileRegion& region : regions) {
    sizes.push_back(region.size);
    resume.push_back(std::min(region.resume, max_rounds));
  }
  const auto is_label = [&](Label label) { return label >= 1 && label <= std::ssize(regions); };
  std::vector<TileEdge> ranked(edges.begin(), edges.end());
  require(std::ranges::all_of(ranked,
                              [&](const TileEdge& edge) {
                                return is_label(edge.first) && is_label(edge.second) &&
                                       edge.contrast2 >= 0 && edge.round >= 0 &&
                                       edge.round <= max_rounds;
                              }),
          "an edge is not between two regions");
  std::ranges::sort(ranked, {}, [](const TileEdge& edge) {
    return std::tuple(edge.contrast2, edge.pixel, edge.axis);
  });

  EdgeLists crossed(max_rounds + 1), open(1);
  std::int32_t last_round = std::ranges::max(resume);
  for (EdgeKey rank = 0; rank < ranked.size(); ++rank) {
    const TileEdge& edge = ranked[rank];
    const bool known = edge.round > 0 || edge.contrast2 <= squared_tolerance(tolerance);
    (known ? crossed[edge.round] : open[0]).push_back(rank);
    last_round = std::max(last_round, edge.round);
  }
  const auto ends = [&](EdgeKey rank) {
    return std::pair(ranked[rank].first, ranked[rank].second);
  };
  Absorber absorber(std::move(sizes), std::move(open), ends, min_size);
  for (std::int32_t round = 0; round <= max_rounds; ++round) {
    if (round > 0) {
      const std::vector<EdgeKey> choices = absorber.choose(context);
      for (Index region = 1; region <= absorber.count(); ++region) {
        if (choices[region] != no_edge && resume[region] <= round)
          crossed[round].push_back(choices[region]);
      }
      if (crossed[round].empty() && round >= last_round) break;
    }
    const std::vector<Label> merged = absorber.merge(crossed[round], context);
    Rounds next(absorber.count() + 1);
    for (Index old = 1; old < std::ssize(merged); ++old)
      next[merged[old]] = std::max(next[merged[old]], resume[old]);
    resume = std::move(next);
  }
  return {absorber.regions().begin(), absorber.regions().end()};
}

}  // namespace fuzzyseg
