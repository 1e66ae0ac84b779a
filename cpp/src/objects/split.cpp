// Clumps are divided in parallel. A given total is then met by the likeliest moves in any of them.
#include <algorithm>
#include <queue>
#include <tuple>

#include "buffer.hpp"
#include "objects/clump.hpp"
#include "parallel.hpp"

namespace fuzzyseg {
namespace {

// Cuts or joins objects until their count has changed by `change`, or no move is left.
void adjust_count(std::vector<Clump>& clumps, Index change) {
  const bool cutting = change > 0;
  std::priority_queue<std::tuple<float, Index, Clump::Pair>> moves;
  const auto offer_from = [&](Index index, Label first) {
    Clump& clump = clumps[index];
    for (Label object = first; object < clump.n_made(); ++object) {
      if (!clump.is_alive(object)) continue;
      if (!cutting) {
        for (const Clump::Pair& pair : clump.pairs_of(object))
          moves.emplace(-clump.union_score(pair), index, pair);
      } else if (clump.cut_score(object) >= 0) {
        moves.emplace(clump.cut_score(object), index, Clump::Pair(object, object));
      }
    }
  };
  for (Index index = 0; index < std::ssize(clumps); ++index) offer_from(index, 0);
  for (Index left = std::abs(change); left > 0 && !moves.empty();) {
    const auto [score, index, pair] = moves.top();
    moves.pop();
    Clump& clump = clumps[index];
    if (!clump.is_alive(pair.first) || !clump.is_alive(pair.second)) continue;
    const Label first_new = clump.n_made();
    cutting ? clump.cut(pair.first) : clump.join(pair);
    if (--left > 0) offer_from(index, first_new);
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
  std::vector<Pixels> pixels = clumps_of(scene);
  const Court court{scene, network, typical_depth(scene, pixels, context),
                    std::max<Index>(options.min_size, 1)};
  const Buffer<Label> owners(scene.grid.size());
  std::vector<Clump> clumps(pixels.size(), Clump(court, owners.data(), serial(context)));
  parallel_for(context, std::ssize(clumps),
               [&](Index i) { clumps[i].divide(std::move(pixels[i]), options.threshold); });
  const Index change = options.n_objects - std::ssize(living_objects(clumps));
  if (options.n_objects > 0 && change != 0) {
    adjust_count(clumps, change);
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
