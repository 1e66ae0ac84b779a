// Clumps are divided in parallel. A given total is then met by the likeliest moves in any of them.
#include <algorithm>
#include <numeric>
#include <queue>
#include <tuple>

#include "buffer.hpp"
#include "objects/clump.hpp"
#include "objects/scene.hpp"
#include "parallel.hpp"
#include "regions/union_find.hpp"
#include "require.hpp"

namespace fuzzyseg {
namespace {

// Makes the likeliest cuts in any clump, until `count` are made or none is left.
void cut_more(std::vector<Clump>& clumps, Index count) {
  std::priority_queue<std::tuple<float, Index, Label>> cuts;
  const auto offer_from = [&](Index index, Label first) {
    Clump& clump = clumps[index];
    for (Label object = first; object < clump.n_made(); ++object) {
      if (clump.is_alive(object) && clump.cut_score(object) >= 0)
        cuts.emplace(clump.cut_score(object), index, object);
    }
  };
  for (Index index = 0; index < std::ssize(clumps); ++index) offer_from(index, 0);
  while (count > 0 && !cuts.empty()) {
    const auto [score, index, object] = cuts.top();
    cuts.pop();
    const Label first_new = clumps[index].n_made();
    clumps[index].cut(object);
    if (--count > 0) offer_from(index, first_new);
  }
}

// Joins across the weakest seams in any clump. Judging each union anew would take cubic time.
void join_some(std::vector<Clump>& clumps, Index count) {
  std::vector<std::tuple<float, Index, Clump::Pair>> seams;
  std::vector<std::vector<Label>> parents(clumps.size());
  for (Index index = 0; index < std::ssize(clumps); ++index) {
    Clump& clump = clumps[index];
    for (Label object = 0; object < clump.n_made(); ++object) {
      parents[index].push_back(object);
      if (!clump.is_alive(object)) continue;
      for (const Clump::Pair& pair : clump.pairs_of(object))
        seams.emplace_back(clump.union_score(pair), index, pair);
    }
  }
  std::ranges::sort(seams);
  for (const auto& [score, index, pair] : seams) {
    Label* sets = parents[index].data();
    if (count == 0 || find_root(sets, pair.first) == find_root(sets, pair.second)) continue;
    unite(sets, pair.first, pair.second);
    --count;
  }
  for (Index index = 0; index < std::ssize(clumps); ++index) {
    std::vector<std::vector<Label>> groups(parents[index].size());
    for (Label object = 0; object < std::ssize(groups); ++object) {
      groups[find_root(parents[index].data(), object)].push_back(object);
    }
    for (const std::vector<Label>& group : groups) {
      if (group.size() > 1) clumps[index].join(group);
    }
  }
}

struct Found {
  Label first_pixel;
  Index clump;
  Label object;
  auto operator<=>(const Found&) const = default;
};

std::vector<Found> living_objects(const std::vector<Clump>& clumps) {
  std::vector<Found> objects;
  for (Index index = 0; index < std::ssize(clumps); ++index) {
    for (Label object = 0; object < clumps[index].n_made(); ++object) {
      if (clumps[index].is_alive(object))
        objects.push_back({clumps[index].pixels(object).front(), index, object});
    }
  }
  std::ranges::sort(objects);
  return objects;
}

}  // namespace

std::vector<Seam> split_objects(const Scene& scene, const Network& network,
                                const SplitOptions& options, Label* labels,
                                const Context& context) {
  require(options.threshold >= 0, "threshold must be 0 or more");
  std::vector<Pixels> pixels = clumps_of(scene);
  const Court court{scene,
                    network,
                    typical_depth(scene, pixels, context),
                    std::max<Index>(options.min_size, 1),
                    options.n_objects > 0,
                    serial(context)};
  const Buffer<Label> owners(scene.grid.size());
  std::vector<Clump> clumps(pixels.size(), Clump(court, owners.data()));
  std::vector<Index> order(pixels.size());  // the largest first, so that threads end together
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater{}, [&](Index i) { return pixels[i].size(); });
  parallel_for(context, std::ssize(clumps), [&](Index i) {
    clumps[order[i]].divide(std::move(pixels[order[i]]), options.threshold);
  });
  const Index change = options.n_objects - std::ssize(living_objects(clumps));
  if (options.n_objects > 0 && change != 0) {
    change > 0 ? cut_more(clumps, change) : join_some(clumps, -change);
    parallel_for(context, std::ssize(clumps), [&](Index i) { clumps[i].polish(); });
  }

  std::fill_n(labels, scene.grid.size(), 0);
  const std::vector<Found> objects = living_objects(clumps);
  for (Label i = 0; i < std::ssize(objects); ++i) {
    for (const Label pixel : clumps[objects[i].clump].pixels(objects[i].object))
      labels[pixel] = i + 1;
  }
  std::vector<Seam> seams;
  for (const auto& [first_pixel, index, object] : objects) {
    Clump& clump = clumps[index];
    for (const Clump::Pair& pair :
         object > 0 ? clump.pairs_of(object) : std::vector<Clump::Pair>()) {
      const auto [first, second] =
          std::minmax(labels[clump.pixels(pair.first).front()], labels[first_pixel]);
      seams.push_back({first, second, clump.seam_score(pair)});
    }
  }
  std::ranges::sort(seams, {}, [](const Seam& seam) { return std::pair(seam.first, seam.second); });
  return seams;
}

}  // namespace fuzzyseg
