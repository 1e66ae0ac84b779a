#include "fuzzyseg/boundaries.hpp"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "buffer.hpp"
#include "fuzzyseg/resample.hpp"
#include "parallel.hpp"
#include "require.hpp"
#include "simd/kernels.hpp"

namespace fuzzyseg {
namespace {

using simd::layer_width;

constexpr std::array blocks_down{1, 1, 1, 2};
constexpr std::array blocks_up{1, 2, 1};
constexpr Index stem_size = layer_width * (3 * 4 * 4 + 1);
constexpr Index block_size = layer_width * (3 * 3 + 1 + layer_width);
constexpr Index network_size = stem_size + 9 * block_size + layer_width + 1;

Grid halved(const Grid& grid) { return {1, divide_up(grid.height, 2), divide_up(grid.width, 2)}; }

// Planes with rows of zeros between them, which stand for what is above and below the picture.
class Layer {
 public:
  explicit Layer(const Grid& grid)
      : grid_(grid),
        gap_(padded(grid.width + 1 + simd::max_lanes)),
        stride_(padded(grid.size()) + gap_),
        values_(layer_width * stride_ + gap_) {}

  [[nodiscard]] const Grid& grid() const { return grid_; }
  [[nodiscard]] float* plane(Index index) const { return &values_[gap_ + index * stride_]; }

  [[nodiscard]] Layer through(void (*kernel)(const simd::LayerTask&), const float* weights) const {
    std::fill_n(values_.data(), gap_, 0.0F);
    for (Index i = 0; i < layer_width; ++i)
      std::fill(plane(i) + grid_.size(), plane(i) + stride_, 0.0F);
    std::vector<float> has_left(stride_, 1);
    for (Index i = 0; i < stride_; i += grid_.width) has_left[i] = 0;
    Layer result(grid_);
    kernel(
        {plane(0), result.plane(0), stride_, grid_.size(), grid_.width, has_left.data(), weights});
    return result;
  }

  [[nodiscard]] Layer resampled(const Grid& grid) const {
    Layer result(grid);
    for (Index i = 0; i < layer_width; ++i)
      resample({plane(i), grid_, 1}, {result.plane(i), grid, 1}, {1});
    return result;
  }

 private:
  static Index padded(Index count) { return divide_up(count, simd::max_lanes) * simd::max_lanes; }

  Grid grid_;
  Index gap_;
  Index stride_;
  Buffer<float> values_;
};

// The four pixels of each 2 x 2 patch as planes. An odd side repeats its last pixel.
Layer patches_of(const Planes<const float>& picture) {
  const Grid& grid = picture.grid;
  Layer patches(halved(grid));
  for (Index plane = 0; plane < layer_width; ++plane) {
    float* out = patches.plane(plane);
    for (Index y = 0; y < patches.grid().height; ++y) {
      const float* row =
          picture.plane(plane / 4) + std::min(2 * y + plane / 2 % 2, grid.height - 1) * grid.width;
      for (Index x = 0; x < patches.grid().width; ++x)
        *out++ = row[std::min(2 * x + plane % 2, grid.width - 1)];
    }
  }
  return patches;
}

std::vector<float> run_network(const Planes<const float>& picture, const float* weights) {
  const auto next = [&](Index count) { return std::exchange(weights, weights + count); };
  const auto through_blocks = [&](Layer layer, int count) {
    for (int i = 0; i < count; ++i) layer = layer.through(simd::kernels().block, next(block_size));
    return layer;
  };
  std::vector<Layer> levels;
  for (const int count : blocks_down) {
    Layer layer = levels.empty()
                      ? patches_of(picture).through(simd::kernels().stem, next(stem_size))
                      : levels.back().resampled(halved(levels.back().grid()));
    levels.push_back(through_blocks(std::move(layer), count));
  }
  for (const int count : blocks_up) {
    Layer& finer = levels[levels.size() - 2];
    const Layer coarser = levels.back().resampled(finer.grid());
    for (Index plane = 0; plane < layer_width; ++plane) {
      std::transform(finer.plane(plane), finer.plane(plane) + finer.grid().size(),
                     coarser.plane(plane), finer.plane(plane),
                     [](float a, float b) { return (a + b) / 2; });
    }
    finer = through_blocks(std::move(finer), count);
    levels.pop_back();
  }
  std::vector<float> logits(levels[0].grid().size(), weights[layer_width]);
  for (Index plane = 0; plane < layer_width; ++plane) {
    const float* values = levels[0].plane(plane);
    for (Index i = 0; i < std::ssize(logits); ++i) logits[i] += weights[plane] * values[i];
  }
  return logits;
}

}  // namespace

void find_boundaries(const Planes<const float>& picture, std::span<const float> networks,
                     float* logits, const Context& context) {
  require(picture.channels == 3 && checked(picture.grid).depth == 1,
          "the picture must be three planes");
  require(!networks.empty() && std::ssize(networks) % network_size == 0, "a network lacks weights");
  std::vector<std::vector<float>> results(networks.size() / network_size);
  parallel_for(sized_for(context, 50 * picture.grid.size()), std::ssize(results),
               [&](Index i) { results[i] = run_network(picture, &networks[i * network_size]); });
  const Index size = halved(picture.grid).size();
  std::fill_n(logits, size, 0.0F);
  for (const std::vector<float>& result : results) {
    for (Index i = 0; i < size; ++i) logits[i] += result[i] / static_cast<float>(results.size());
  }
}

}  // namespace fuzzyseg
