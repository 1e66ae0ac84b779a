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

// The extremes of rows of interleaved channels, kept column by column so that the loops run in
// vectors. std::min and std::max keep their first argument when the second is NaN.
template <class Value>
class ColumnExtremes {
 public:
  ColumnExtremes(Index width, Index channels)
      : channels_(channels),
        min_(width * channels, Limits::has_infinity ? Limits::infinity() : Limits::max()),
        max_(width * channels, Limits::has_infinity ? -Limits::infinity() : Limits::lowest()),
        patch_min_(min_),
        patch_max_(max_) {}

  // `above` is null in the first row of a slice.
  void add_row(const Value* above, const Value* row) {
    const Index length = std::ssize(min_), right = length > channels_ ? channels_ : 0;
    const auto scan = [=](Value* extremes, Value* of_patches, auto across, auto within) {
      for (Index x = 0; x < length; ++x) extremes[x] = across(extremes[x], row[x]);
      if (above == nullptr) return;
      for (Index x = 0; x < length - right; ++x) {
        const Value a = above[x], b = above[x + right], c = row[x], d = row[x + right];
        const Value gap = 0 * a + 0 * b + 0 * c + 0 * d;  // NaN unless the patch is whole
        of_patches[x] = across(of_patches[x], within(within(a, b), within(c, d)) + gap);
      }
    };
    const auto lower = [](Value a, Value b) { return b < a ? b : a; };
    const auto higher = [](Value a, Value b) { return b > a ? b : a; };
    scan(min_.data(), patch_min_.data(), lower, higher);
    scan(max_.data(), patch_max_.data(), higher, lower);
    has_patches_ = has_patches_ || above != nullptr;
  }

  [[nodiscard]] ChannelRange range(Index channel) const {
    ChannelRange range = empty_range;
    for (Index x = channel; x < std::ssize(min_); x += channels_)
      widen(range, {1.0 * min_[x], 1.0 * max_[x], 1.0 * patch_min_[x], 1.0 * patch_max_[x]});
    return has_patches_ ? range : ChannelRange{range.min, range.max, infinity, -infinity};
  }

 private:
  using Limits = std::numeric_limits<Value>;

  Index channels_;
  std::vector<Value> min_, max_, patch_min_, patch_max_;
  bool has_patches_ = false;
};

// The row that makes patches with this one, or null. A single row makes them with itself.
template <class Value>
const Value* partner(const Grid& grid, Index row, const Value* above, const Value* current) {
  if (grid.height == 1) return current;
  return row % grid.height > 0 ? above : nullptr;
}

// Whole pixels of integers, one after another and without a mask, are read where they are.
template <class T>
Survey survey_in_place(const Raster<const T>& image, Index begin, Index end) {
  const Index width = image.grid.width, channels = image.channels;
  ColumnExtremes<T> extremes(width, channels);
  Survey result{(end - begin) * width, channels >= 3, {}};
  for (Index row = begin; row < end; ++row) {
    const T* values = image.row(row, 0);
    extremes.add_row(partner(image.grid, row, image.row(std::max<Index>(row - 1, 0), 0), values),
                     values);
    for (Index x = 0; result.grey && x < width * channels; x += channels)
      result.grey = values[x] == values[x + 1] && values[x] == values[x + 2];
  }
  for (Index c = 0; c < channels; ++c) result.ranges.push_back(extremes.range(c));
  return result;
}

template <class T>
Survey survey_rows(const Raster<const T>& image, const bool* valid, Index begin, Index end) {
  using Value = std::conditional_t<std::is_same_v<T, double>, double, float>;
  const Index width = image.grid.width;
  std::vector<Value> gaps(width), above(image.channels * width), current(above.size());
  std::vector<ColumnExtremes<Value>> extremes(image.channels, ColumnExtremes<Value>(width, 1));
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
      extremes[c].add_row(partner<Value>(image.grid, row, &above[c * width], values), values);
    }
    if (!result.grey) continue;
    int n_equal = 0;
    for (Index x = 0; x < 2 * width; ++x) n_equal += current[x] == current[x + width] ? 1 : 0;
    result.grey = n_equal == 2 * n_valid;
  }
  for (const auto& channel : extremes) result.ranges.push_back(channel.range(0));
  return result;
}

}  // namespace

template <class T>
Survey survey(const Raster<const T>& image, const bool* valid, const Context& context) {
  const Blocks blocks{image.grid.rows(), std::max<Index>(row_blocks(image.grid).size, 64)};
  const bool is_plain = std::is_integral_v<T> && valid == nullptr &&
                        image.strides[2] == image.channels &&
                        (image.channels == 1 || image.strides[3] == 1);
  std::vector<Survey> parts(blocks.number());
  blocks.run(context, [&](Index block, Index begin, Index end) {
    parts[block] =
        is_plain ? survey_in_place(image, begin, end) : survey_rows(image, valid, begin, end);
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
