#include "regions/cues.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "require.hpp"
#include "simd/kernels.hpp"

namespace fuzzyseg {
namespace {

constexpr Index first_trait = 2;  // after the area and the contact with the frame

// Rows that start with a size and go on with means, from `first_mean`.
void pool(float* kept, const float* other, Index first_mean, Index width) {
  const float share = other[0] / (kept[0] + other[0]);
  for (Index i = 0; i < first_mean; ++i) kept[i] += other[i];
  for (Index i = first_mean; i < width; ++i) kept[i] += share * (other[i] - kept[i]);
}

}  // namespace

Cues::Cues(const RegionEvidence& regions, const BorderEvidence& borders)
    : n_traits_(regions.n_traits),
      vectors_(regions.vectors),
      histograms_(regions.histograms),
      width_(first_trait + n_traits_ + std::reduce(vectors_.begin(), vectors_.end()) +
             std::ssize(vectors_) + std::reduce(histograms_.begin(), histograms_.end())),
      n_means_(borders.n_means),
      regions_(regions.rows.begin(), regions.rows.end()),
      borders_(borders.rows.begin(), borders.rows.end()) {
  const auto fills_vectors = [](Index bins) { return bins > 0 && bins % simd::max_lanes == 0; };
  require(n_traits_ >= 0 && std::ranges::all_of(vectors_, [](Index size) { return size >= 0; }) &&
              std::ranges::all_of(histograms_, fills_vectors) && std::ssize(regions_) % width_ == 0,
          "the regions' rows do not match their layout");
  const Index n_borders = std::ssize(borders.first);
  require(n_means_ >= 1 && std::ssize(borders.second) == n_borders &&
              std::ssize(borders_) == n_borders * (n_means_ + 1),
          "the borders' rows do not match their layout");
  rims_.resize(regions_.size() / width_);
  for (Index border = 0; border < n_borders; ++border) {
    const auto [low, high] = std::minmax(borders.first[border], borders.second[border]);
    require(low >= 0 && low < high && high < n_regions(), "a border must join two regions");
    const float* row = border_row(border);
    for (const Label side : {low, high}) {
      rims_[side].length += row[0];
      rims_[side].strength += static_cast<double>(row[0]) * row[1];
    }
  }
}

Index Cues::count() const {
  return 1 + n_means_ + 2 * (5 + n_traits_) + 3 * std::ssize(vectors_) +
         2 * std::ssize(histograms_);
}

void Cues::measure(Label first, Label second, Index border, float* cues, Index stride) const {
  if (area(first) > area(second)) std::swap(first, second);
  const auto put = [&](double cue) {
    *cues = cue > 0 ? static_cast<float>(cue) : 0;
    cues += stride;
  };
  const float* along = border_row(border);
  for (Index i = 0; i <= n_means_; ++i) put(along[i]);
  for (const Label region : {first, second}) {
    const float* row = region_row(region);
    const Rim& rim = rims_[region];
    put(row[0]);
    put(rim.length);
    put(row[1] / (rim.length + row[1]));
    put((rim.strength - 0.99 * along[0] * along[1]) / (rim.length - 0.99 * along[0]));  // elsewhere
    put(rim.level);
    for (Index i = 0; i < n_traits_; ++i) put(row[first_trait + i]);
  }
  const float* small = region_row(first) + first_trait + n_traits_;
  const float* large = region_row(second) + first_trait + n_traits_;
  for (const Index size : vectors_) {
    float distance2 = 0, small2 = 0, large2 = 0;
    for (Index i = 0; i < size; ++i) {
      distance2 += (small[i] - large[i]) * (small[i] - large[i]);
      small2 += small[i] * small[i];
      large2 += large[i] * large[i];
    }
    put(distance2);
    put(small[size] - small2);  // the variance
    put(large[size] - large2);
    small += size + 1;
    large += size + 1;
  }
  for (const Index bins : histograms_) {
    float results[2];
    simd::kernels().compare_histograms(small, large, bins, results);
    put(1 - results[0]);
    put(results[1]);
    small += bins;
    large += bins;
  }
}

void Cues::merge_regions(Label kept, Label other, Index border, float score) {
  pool(&regions_[kept * width_], region_row(other), first_trait, width_);
  const float* along = border_row(border);
  Rim& rim = rims_[kept];
  rim.length += rims_[other].length - 2.0 * along[0];
  rim.strength += rims_[other].strength - 2.0 * along[0] * along[1];
  rim.level = std::max({rim.level, rims_[other].level, score});
}

void Cues::merge_borders(Index kept, Index other) {
  pool(&borders_[kept * (n_means_ + 1)], border_row(other), 1, n_means_ + 1);
}

}  // namespace fuzzyseg
