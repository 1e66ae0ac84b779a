#include "fuzzyseg/merge.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <queue>
#include <tuple>
#include <utility>

#include "parallel.hpp"
#include "regions/cues.hpp"
#include "scorer.hpp"

namespace fuzzyseg {
namespace {

// A region's borders are all scored again once it has grown by this factor. Doing so after every
// merge would be quadratic, as a background swallows thousands of specks.
constexpr float regrowth = 1.1F;

class Merger {
 public:
  Merger(const RegionEvidence& regions, const BorderEvidence& borders, const Network& network,
         Trace* trace)
      : cues_(regions, borders),
        scorer_(network, cues_.count()),
        leaves_(borders),
        trace_(trace),
        regions_(cues_.n_regions()) {
    for (Label i = 0; i < cues_.n_regions(); ++i) regions_[i] = {{}, cues_.area(i), i};
    for (Label i = 0; i < std::ssize(borders.first); ++i) {
      borders_.push_back({{borders.first[i], borders.second[i]}, i});
      for (const Label side : borders_.back().sides) regions_[side].borders.push_back(i);
      stale_.push_back(i);
    }
  }

  Merges run(const Context& context) {
    Merges merges;
    for (rescore(); !queue_.empty(); rescore()) {
      const auto [score, index, version] = queue_.top();
      queue_.pop();
      const Border& border = borders_[index];
      if (border.version != version) continue;
      if (merges.scores.size() % 256 == 0) check_cancelled(context);
      merges.first.push_back(leaves_.first[border.weakest_part]);
      merges.second.push_back(leaves_.second[border.weakest_part]);
      merges.scores.push_back(score);
      merge(index, score, static_cast<Label>(cues_.n_regions() + std::ssize(merges.scores) - 1));
    }
    return merges;
  }

 private:
  static constexpr int gone = -1;

  struct Region {
    std::vector<Label> borders;  // some of which may be gone
    float scored_area = 0;
    Label node = 0;
  };
  struct Border {
    std::array<Label, 2> sides;
    Label weakest_part;  // of the borders between leaves that it is made of
    int version = 0;

    [[nodiscard]] Label across_from(Label region) const {
      return sides[sides[0] == region ? 1 : 0];
    }
  };

  void merge(Label index, float score, Label node) {
    auto [kept, other] = borders_[index].sides;
    if (regions_[kept].borders.size() < regions_[other].borders.size()) std::swap(kept, other);
    cues_.merge_regions(kept, other, index, score);
    borders_[index].version = gone;
    Region& region = regions_[kept];
    region.node = node;
    for (const Label moved : std::exchange(regions_[other].borders, {})) {
      if (borders_[moved].version != gone) hand_over(moved, other, kept);
    }
    if (cues_.area(kept) > regrowth * region.scored_area) {
      std::erase_if(region.borders, [&](Label border) { return borders_[border].version == gone; });
      stale_ = region.borders;
      region.scored_area = cues_.area(kept);
    }
  }

  void hand_over(Label moved, Label from, Label to) {
    const Label neighbor = borders_[moved].across_from(from);
    const auto& shorter =
        std::min(regions_[neighbor].borders, regions_[to].borders,
                 [](const auto& a, const auto& b) { return a.size() < b.size(); });
    const auto twin = std::ranges::find_if(shorter, [&](Label index) {
      const auto [a, b] = borders_[index].sides;
      return borders_[index].version != gone && std::minmax(a, b) == std::minmax(neighbor, to);
    });
    if (twin == shorter.end()) {
      borders_[moved].sides = {to, neighbor};
      regions_[to].borders.push_back(moved);
      stale_.push_back(moved);
      return;
    }
    const auto strength = [&](Label part) {
      return leaves_.rows[part * (leaves_.n_means + 1) + 1];
    };
    Label& weakest = borders_[*twin].weakest_part;
    weakest = std::ranges::min(weakest, borders_[moved].weakest_part, {}, strength);
    cues_.merge_borders(*twin, moved);
    borders_[moved].version = gone;
    stale_.push_back(*twin);
  }

  void rescore() {
    for (Index first = 0; first < std::ssize(stale_); first += Scorer::batch) {
      const Index count = std::min(Scorer::batch, std::ssize(stale_) - first);
      for (Index i = 0; i < count; ++i) {
        const auto [a, b] = borders_[stale_[first + i]].sides;
        cues_.measure(a, b, stale_[first + i], scorer_.cues(i), Scorer::batch);
        if (trace_ != nullptr) record(a, b, scorer_.cues(i));
      }
      const float* scores = scorer_.scores(count);
      for (Index i = 0; i < count; ++i) {
        const Label index = stale_[first + i];
        queue_.emplace(scores[i] >= 0 ? scores[i] : 1, index, ++borders_[index].version);
      }
    }
    stale_.clear();
  }

  void record(Label first, Label second, const float* cues) {
    trace_->pairs.insert(trace_->pairs.end(), {regions_[first].node, regions_[second].node});
    for (Index i = 0; i < cues_.count(); ++i) trace_->cues.push_back(cues[i * Scorer::batch]);
  }

  using Entry = std::tuple<float, Label, int>;  // score, border, version

  Cues cues_;
  Scorer scorer_;
  BorderEvidence leaves_;
  Trace* trace_;
  std::vector<Region> regions_;
  std::vector<Border> borders_;
  std::vector<Label> stale_;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue_;
};

}  // namespace

Merges merge_regions(const RegionEvidence& regions, const BorderEvidence& borders,
                     const Network& network, Trace* trace, const Context& context) {
  return Merger(regions, borders, network, trace).run(context);
}

}  // namespace fuzzyseg
