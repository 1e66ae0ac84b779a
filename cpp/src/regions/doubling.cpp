// From the labels of every second pixel to those of all. Each pixel between two labelled ones joins
// the one that it is more like, first along the rows and then down the columns. So it touches its
// region, and two samples of one region stay joined.
#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <vector>

#include "fuzzyseg/regions.hpp"
#include "parallel.hpp"
#include "require.hpp"
#include "simd/kernels.hpp"

namespace fuzzyseg {
namespace {

// A label is negative while its region must keep its pixels, lest it fall under the least size.
Label choose(Label before, Label after, float to_before2, float to_after2) {
  return (Label{to_after2 < to_before2} & Label{before > 0}) != 0 ? after : before;
}

class Doubler {
 public:
  Doubler(const Planes<const float>& image, const Label* samples, const std::vector<Label>& signs)
      : image_(image),
        samples_(samples),
        signs_(signs),
        width_(image.grid.width),
        above_(width_),
        below_(width_),
        up2_(width_),
        down2_(width_) {}

  // Labels the row of the samples `line`, and keeps the one before.
  void advance(Index line) {
    std::swap(above_, below_);
    const Index half = width_ / 2;
    contrasts(2 * line * width_, 1, width_ - 1, up2_);
    Label label = signs_[samples_[line * half]];
    for (Index x = 0; x + 1 < half; ++x) {
      const Label next = signs_[samples_[line * half + x + 1]];
      below_[2 * x] = label;
      below_[2 * x + 1] = choose(label, next, up2_[2 * x], up2_[2 * x + 1]);
      label = next;
    }
    std::fill(below_.begin() + 2 * (half - 1), below_.end(), label);
  }

  void write_sampled_row(Label* out) const {
    std::ranges::transform(below_, out, [](Label label) { return std::abs(label); });
  }

  void write_row_between(Index row, Label* out) {
    contrasts((row - 1) * width_, width_, width_, up2_);
    contrasts(row * width_, width_, width_, down2_);
    for (Index x = 0, width = width_; x < width; ++x)
      out[x] = std::abs(choose(above_[x], below_[x], up2_[x], down2_[x]));
  }

 private:
  void contrasts(Index first, Index step, Index count, std::vector<float>& out) const {
    simd::kernels().contrast(image_.data + first, image_.data + first + step, image_.channels,
                             image_.grid.size(), count, out.data());
  }

  Planes<const float> image_;
  const Label* samples_;
  const std::vector<Label>& signs_;
  Index width_;
  std::vector<Label> above_, below_;
  std::vector<float> up2_, down2_;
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

}  // namespace

void double_labels(const Planes<const float>& image, const Label* samples, Label count,
                   Index min_size, Label* labels, const Context& context) {
  const Index width = image.grid.width, lines = image.grid.height / 2, half = width / 2;
  require(image.grid.depth == 1 && lines > 0 && half > 0, "the image must be a picture");
  std::vector<Label> sizes(count + 1), first_new(lines), signs(count + 1);
  Label seen = 0;
  for (Index line = 0; line < lines; ++line) {
    first_new[line] = seen + 1;
    for (const Label label : std::span(samples + line * half, half)) {
      require(label >= 1 && label <= std::min(seen + 1, count), "labels must run by first pixel");
      seen = std::max(seen, label);
      ++sizes[label];
    }
  }
  for (Label label = 1; label <= count; ++label)
    signs[label] = sizes[label] < min_size ? -label : label;

  std::vector<Index> starts(count + 1, image.grid.size());
  Blocks{lines, divide_up(32'768, width)}.run(context, [&](Index, Index begin, Index end) {
    Doubler doubler(image, samples, signs);
    if (begin > 0) doubler.advance(begin - 1);
    for (Index line = begin; line < end; ++line) {
      doubler.advance(line);
      if (line > 0) doubler.write_row_between(2 * line - 1, labels + (2 * line - 1) * width);
      doubler.write_sampled_row(labels + 2 * line * width);
      note_starts(labels, std::max<Index>(2 * line - 1, 0) * width, (2 * line + 1) * width,
                  first_new[line], starts.data());
    }
    for (Index row = 2 * lines - 1; end == lines && row < image.grid.height; ++row)
      doubler.write_sampled_row(labels + row * width);
  });
  std::vector<Label> order(count), table(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](Label region) { return starts[region + 1]; });
  for (Label place = 0; place < count; ++place) table[order[place]] = place + 1;
  relabel({labels, labels + image.grid.size()}, table, labels, context);
}

}  // namespace fuzzyseg
