#include <algorithm>
#include <limits>
#include <vector>

#include "fuzzyseg/features.hpp"
#include "image/pixel_types.hpp"
#include "image/rows.hpp"
#include "parallel.hpp"

namespace fuzzyseg {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr ChannelRange empty_range{infinity, -infinity, infinity, -infinity};

void widen(ChannelRange& range, const ChannelRange& other) {
  range = {std::min(range.min, other.min), std::max(range.max, other.max),
           std::min(range.patch_min, other.patch_min), std::max(range.patch_max, other.patch_max)};
}

// One channel's extremes, kept column by column so that the loops run in vectors.
// std::min and std::max keep their first argument when the second is NaN.
template <class Value>
class ColumnExtremes {
 public:
  explicit ColumnExtremes(Index width)
      : width_(width),
        min_(width, infinity),
        max_(width, -infinity),
        patch_min_(min_),
        patch_max_(max_) {}

  void add_row(const Value* row) {
    for (Index x = 0; x < width_; ++x) min_[x] = std::min(min_[x], row[x]);
    for (Index x = 0; x < width_; ++x) max_[x] = std::max(max_[x], row[x]);
  }

  void add_patches(const Value* above, const Value* row) {
    const Index right = width_ > 1 ? 1 : 0;
    const auto scan = [&](Value* extremes, auto within, auto across) {
      for (Index x = 0; x < width_ - right; ++x) {
        const Value a = above[x], b = above[x + right], c = row[x], d = row[x + right];
        const Value gap = 0 * a + 0 * b + 0 * c + 0 * d;  // NaN unless the patch is whole
        extremes[x] = across(extremes[x], within(within(a, b), within(c, d)) + gap);
      }
    };
    const auto lower = [](Value a, Value b) { return b < a ? b : a; };
    const auto higher = [](Value a, Value b) { return b > a ? b : a; };
    scan(patch_min_.data(), higher, lower);
    scan(patch_max_.data(), lower, higher);
  }

  [[nodiscard]] ChannelRange range() const {
    return {std::ranges::min(min_), std::ranges::max(max_), std::ranges::min(patch_min_),
            std::ranges::max(patch_max_)};
  }

 private:
  Index width_;
  std::vector<Value> min_, max_, patch_min_, patch_max_;
};

template <class T>
Survey survey_rows(const Raster<const T>& image, const bool* valid, Index begin, Index end) {
  using Value = std::conditional_t<std::is_same_v<T, double>, double, float>;
  const Index width = image.grid.width;
  std::vector<Value> gaps(width), above(image.channels * width), current(above.size());
  std::vector<ColumnExtremes<Value>> extremes(image.channels, ColumnExtremes<Value>(width));
  Survey result{0, image.channels >= 3, {}};
  for (Index row = std::max<Index>(begin - 1, 0); row < end; ++row) {
    std::swap(above, current);
    const Index n_valid = find_gaps(image, valid, row, gaps.data());
    for (Index c = 0; c < image.channels; ++c) {
      Value* values = &current[c * width];
      read_row(image, row, c, values, [](T value) { return static_cast<Value>(value); });
      for (Index x = 0; x < width && n_valid < width; ++x) values[x] += gaps[x];
    }
    if (row < begin) continue;
    result.n_valid += n_valid;
    for (Index c = 0; c < image.channels; ++c) {
      const Value* values = &current[c * width];
      extremes[c].add_row(values);
      if (image.grid.height == 1) extremes[c].add_patches(values, values);
      if (row % image.grid.height > 0) extremes[c].add_patches(&above[c * width], values);
    }
    if (!result.grey) continue;
    int n_equal = 0;
    for (Index x = 0; x < 2 * width; ++x) n_equal += current[x] == current[x + width] ? 1 : 0;
    result.grey = n_equal == 2 * n_valid;
  }
  for (const auto& channel : extremes) result.ranges.push_back(channel.range());
  return result;
}

}  // namespace

template <class T>
Survey survey(const Raster<const T>& image, const bool* valid, const Context& context) {
  const Blocks blocks{image.grid.rows(), std::max<Index>(row_blocks(image.grid).size, 64)};
  std::vector<Survey> parts(blocks.number());
  blocks.run(context, [&](Index block, Index begin, Index end) {
    parts[block] = survey_rows(image, valid, begin, end);
  });
  Survey whole{0, true, std::vector<ChannelRange>(image.channels, empty_range)};
  for (const Survey& part : parts) {
    whole.n_valid += part.n_valid;
    whole.grey = whole.grey && part.grey;
    for (Index c = 0; c < image.channels; ++c) widen(whole.ranges[c], part.ranges[c]);
  }
  return whole;
}

#define FUZZYSEG_INSTANTIATE(T) \
  template Survey survey(const Raster<const T>&, const bool*, const Context&);
FUZZYSEG_FOR_PIXEL_TYPES(FUZZYSEG_INSTANTIATE)

}  // namespace fuzzyseg
