#include "objects/clump.hpp"

#include <algorithm>

#include "objects/basins.hpp"
#include "parallel.hpp"

namespace fuzzyseg {
namespace {

// A clump with more hills than this starts from them. Cutting off one object at a time would be
// quadratic, and no single chord parts a ring of objects.
constexpr Index max_hills = 5;
constexpr float hill_prominence = 0.15F;
constexpr float improvement = 0.03F;  // for which a seam is moved
constexpr float sure = 0.85F;         // a seam that scores this stays where it is
constexpr float doubtful = 0.015F;
constexpr int reviews = 3;

Pixels merged(const Pixels& first, const Pixels& second) {
  Pixels both(first.size() + second.size());
  std::ranges::merge(first, second, both.begin());
  return both;
}

std::vector<Pixels> starting_parts(const Court& court, Pixels pixels) {
  const Patch patch(court.scene, std::move(pixels), court.context);
  const Basins basins(patch, patch.depths);
  const Index n_saddles = basins.count_deeper_than(hill_prominence);
  if (n_saddles < max_hills) return {patch.pixels};
  const std::vector<Label> parts = basins.parts(0, n_saddles - 1);
  std::vector<Pixels> result(std::ranges::max(parts));
  for (Index i = 0; i < patch.size(); ++i) result[parts[i] - 1].push_back(patch.pixels[i]);
  return result;
}

}  // namespace

void Clump::divide(Pixels pixels, float threshold) {
  for (Pixels& part : starting_parts(court_, std::move(pixels))) add(std::move(part));
  for (Label object = 0; object < n_made(); ++object) {
    if (cut_score(object) > threshold || opens_up(object)) cut(object);
  }
  review(threshold);
}

std::vector<Clump::Pair> Clump::pairs_of(Label object) const {
  const Scene& scene = court_.scene;
  const Grid& grid = scene.grid;
  const Label clump = scene.clumps[pixels(object).front()];
  std::vector<Pair> pairs;
  for (Index done = 0; const Label pixel : pixels(object)) {
    check_now_and_then(court_.context, ++done);
    const Index x = pixel % grid.width, y = pixel / grid.width % grid.height,
                z = pixel / grid.width / grid.height;
    for (Index k = std::max<Index>(z - 1, 0); k <= std::min(z + 1, grid.depth - 1); ++k) {
      for (Index j = std::max<Index>(y - 1, 0); j <= std::min(y + 1, grid.height - 1); ++j) {
        const Index row = (k * grid.height + j) * grid.width;
        for (Index next = row + std::max<Index>(x - 1, 0);
             next <= row + std::min(x + 1, grid.width - 1); ++next) {
          if (scene.clumps[next] == clump && owners_[next] < object)
            pairs.emplace_back(owners_[next], object);
        }
      }
    }
  }
  std::ranges::sort(pairs);
  pairs.erase(std::ranges::unique(pairs).begin(), pairs.end());
  return pairs;
}

float Clump::cut_score(Label object) {
  check_cancelled(court_.context);
  Object& subject = objects_[object];
  if (!std::exchange(subject.heard, true)) subject.best = best_cut(Judge(court_, subject.pixels));
  return subject.best.score;
}

void Clump::cut(Label object) {
  cut_score(object);
  add_sides(std::exchange(objects_[object], {}).best);
}

void Clump::join(const std::vector<Label>& group) { add(retire(group)); }

Clump::Cut Clump::best_cut(const Judge& judge) {
  const std::vector<ScoredCut> cuts = judge.hear();
  if (cuts.empty()) return {};
  Cut cut{{}, cuts[0].score};
  const Patch& patch = judge.patch();
  for (Index i = 0; i < patch.size(); ++i)
    cut.sides[cuts[0].sides[patch.cells[i]] - 1].push_back(patch.pixels[i]);
  return cut;
}

Label Clump::add(Pixels pixels) {
  for (const Label pixel : pixels) owners_[pixel] = n_made();
  objects_.push_back({std::move(pixels)});
  return n_made() - 1;
}

void Clump::add_sides(Cut cut) {
  const Label first = add(std::move(cut.sides[0]));
  const Label second = add(std::move(cut.sides[1]));
  seams_[{first, second}] = {cut.score, {}};
}

Pixels Clump::retire(std::span<const Label> group) {
  if (group.size() == 1) return std::exchange(objects_[group[0]], {}).pixels;
  check_cancelled(court_.context);
  return merged(retire(group.first(group.size() / 2)), retire(group.subspan(group.size() / 2)));
}

Clump::Verdict& Clump::seam(Pair pair) {
  if (const auto known = seams_.find(pair); known != seams_.end()) return known->second;
  check_cancelled(court_.context);
  const Judge judge(court_, merged(pixels(pair.first), pixels(pair.second)));
  const Patch& patch = judge.patch();
  const Index smaller = std::min(std::ssize(pixels(pair.first)), std::ssize(pixels(pair.second)));
  const Sides sides =
      patch.sides_where([&](Index i) { return owners_[patch.pixels[i]] == pair.first; });
  const float present = smaller < court_.min_size ? 0 : judge.score(sides).score;
  Verdict verdict{present, present < sure ? best_cut(judge) : Cut{}};
  if (verdict.best.score < verdict.present + improvement) verdict.best = {};
  return seams_[pair] = std::move(verdict);
}

// The first cut through a tight huddle is doubtful, since neither side is an object yet. It is made
// if both sides then have sure cuts, or if it is nearly sure itself and one has.
bool Clump::opens_up(Label object) {
  const Cut& first = objects_[object].best;
  if (first.score < doubtful) return false;
  const auto next = [&](Index side) { return best_cut(Judge(court_, first.sides[side])).score; };
  const auto [lower, higher] = std::minmax({next(0), next(1)});
  return lower > 0.7F || (first.score > 0.25F && higher > 0.8F);
}

void Clump::cut_while_above(float threshold) {
  for (Label object = 0; object < n_made(); ++object) {
    if (is_alive(object) && cut_score(object) > threshold) cut(object);
  }
}

// Without a threshold, it keeps the count.
void Clump::review(std::optional<float> threshold) {
  for (Label sweep = 0, first = 1; sweep < reviews && first < n_made(); ++sweep) {
    for (Label end = n_made(); first < end; ++first) {
      for (const Pair& pair : is_alive(first) ? pairs_of(first) : std::vector<Pair>()) {
        if (threshold && union_score(pair) <= *threshold) {
          join({pair.first, pair.second});
          ++end;  // joins are finite, so they need not count towards the sweeps
        } else if (seam(pair).best.score >= 0) {
          Cut better = std::move(seam(pair).best);
          objects_[pair.first] = objects_[pair.second] = {};
          add_sides(std::move(better));
        }
        if (!is_alive(first)) break;
      }
    }
    if (threshold) cut_while_above(*threshold);
  }
}

}  // namespace fuzzyseg
