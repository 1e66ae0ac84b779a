// From the labels of every second pixel to those of all. Each pixel between two labelled ones joins
// the one that it is more like, first along the rows and then down the columns. So it touches its
// region, and two samples of one region stay joined.
#include <algorithm>
#include <numeric>
#include <vector>

#include "buffer.hpp"
#include "fuzzyseg/mean_shift.hpp"
#include "fuzzyseg/regions.hpp"
#include "parallel.hpp"
#include "regions/absorb.hpp"
#include "require.hpp"
#include "simd/kernels.hpp"

namespace fuzzyseg {
namespace {

class Doubler {
 public:
  Doubler(const Planes<const float>& image, const Label* samples)
      : image_(image),
        samples_(samples),
        width_(image.grid.width),
        first2_(width_),
        second2_(width_) {}

  void fill_sampled_row(Index line, Label* out) {
    const Index half = divide_up(width_, 2);
    const Label* samples = samples_ + line * half;
    contrasts(2 * line * width_, 1, width_ - 1, first2_);
    for (Index x = 0; x + 1 < half; ++x) {
      const Label left = samples[x], right = samples[x + 1];
      out[2 * x] = left;
      out[2 * x + 1] = first2_[2 * x + 1] < first2_[2 * x] ? right : left;
    }
    std::fill(out + 2 * (half - 1), out + width_, samples[half - 1]);
  }

  void fill_row_between(Index row, const Label* above, const Label* below, Label* out) {
    contrasts((row - 1) * width_, width_, width_, first2_);
    contrasts(row * width_, width_, width_, second2_);
    for (Index x = 0, width = width_; x < width; ++x) {
      const Label up = above[x], down = below[x];
      out[x] = second2_[x] < first2_[x] ? down : up;
    }
  }

 private:
  void contrasts(Index first, Index step, Index count, std::vector<float>& out) const {
    simd::kernels().contrast(image_.data + first, image_.data + first + step, image_.channels,
                             image_.grid.size(), count, out.data());
  }

  Planes<const float> image_;
  const Label* samples_;
  Index width_;
  std::vector<float> first2_, second2_;
};

// Notes where the regions from `first_new` onwards begin, among the pixels [begin, end).
void note_starts(const Label* labels, Index begin, Index end, Label first_new, Index* starts) {
  constexpr Index run = 32;  // most runs have no new region, which vectors see quickly
  for (; begin < end; begin += run) {
    const Index stop = std::min(begin + run, end);
    int n_new = 0;
    for (Index pixel = begin; pixel < stop; ++pixel) n_new += int{labels[pixel] >= first_new};
    for (Index pixel = begin; n_new > 0 && pixel < stop; ++pixel) {
      if (labels[pixel] >= first_new)
        starts[labels[pixel]] = std::min(starts[labels[pixel]], pixel);
    }
  }
}

// Returns each region's first pixel.
std::vector<Index> fill_in(const Planes<const float>& image, const Grid& coarse,
                           const Label* samples, Label count, Label* labels,
                           const Context& context) {
  const Index width = image.grid.width;
  std::vector<Label> first_new(coarse.height + 1, 1);
  row_blocks(coarse).run(context, [&](Index, Index begin, Index end) {
    for (Index line = begin; line < end; ++line) {
      Label lowest = count, highest = 0;
      for (const Label label : std::span(samples + line * coarse.width, coarse.width))
        lowest = std::min(lowest, label), highest = std::max(highest, label);
      require(lowest > 0, "the picture must have no gaps");
      first_new[line + 1] = highest + 1;
    }
  });
  std::partial_sum(first_new.begin(), first_new.end(), first_new.begin(), std::ranges::max);
  std::vector<Index> starts(count + 1, image.grid.size());
  Blocks{coarse.height, divide_up(32'768, width)}.run(context, [&](Index, Index begin, Index end) {
    Doubler doubler(image, samples);
    std::vector<Label> before(width);  // that row is another block's to write
    if (begin > 0) doubler.fill_sampled_row(begin - 1, before.data());
    for (Index line = begin; line < end; ++line) {
      Label* row = labels + 2 * line * width;
      doubler.fill_sampled_row(line, row);
      if (line > 0)
        doubler.fill_row_between(2 * line - 1, line > begin ? row - 2 * width : before.data(), row,
                                 row - width);
      if (2 * line + 2 == image.grid.height) std::copy_n(row, width, row + width);
      note_starts(labels, std::max<Index>(2 * line - 1, 0) * width, (2 * line + 1) * width,
                  first_new[line], starts.data());
    }
  });
  return starts;
}

}  // namespace

Label label_samples(const Planes<const float>& image, const Planes<const float>& modes,
                    double tolerance, Index min_size, Label* labels, const Context& context) {
  const Grid coarse = thinned(image.grid, 2);
  require(image.grid.depth == 1 && modes.grid == coarse, "the samples do not match the picture");
  // A sample stands for about four pixels. The true sizes then settle the close calls.
  const Buffer<Label> samples(coarse.size());
  const Label count = label_regions(modes, tolerance, min_size / 5, samples.data(), context);
  const std::vector<Index> starts = fill_in(image, coarse, samples.data(), count, labels, context);
  Absorber absorber =
      pixel_absorber(modes, min_size, sizes_of(labels, image.grid.size(), count, context),
                     samples.data(), context);
  absorber.finish(context);

  std::vector<Label> order(count), numbers(absorber.count() + 1), table(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](Label region) { return starts[region + 1]; });
  for (Label next = 1; const Label region : order) {
    Label& number = numbers[absorber.regions()[region]];
    table[region] = number = number > 0 ? number : next++;
  }
  relabel({labels, labels + image.grid.size()}, table, labels, context);
  return absorber.count();
}

}  // namespace fuzzyseg
