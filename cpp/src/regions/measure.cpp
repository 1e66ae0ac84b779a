#include "fuzzyseg/measure.hpp"

#include <cmath>

#include "image/pixel_types.hpp"
#include "image/rows.hpp"
#include "parallel.hpp"
#include "regions/labels.hpp"

namespace fuzzyseg {
namespace {

using Point = std::array<double, 3>;

// Joins a run of pixels along a row to a shape that holds scatter in place of covariance.
void add_run(RegionShape& shape, const Point& middle, Index length) {
  const auto added = static_cast<double>(length), before = static_cast<double>(shape.size);
  const double share = added / (before + added);
  Point offset;
  for (Index i = 0; i < 3; ++i) offset[i] = middle[i] - shape.center[i];
  for (Index i = 0; i < 3; ++i) {
    shape.center[i] += share * offset[i];
    for (Index j = 0; j < 3; ++j)
      shape.covariance[3 * i + j] += before * share * offset[i] * offset[j];
  }
  shape.covariance[8] += added * (added * added - 1) / 12;
  shape.size += length;
}

// Calls function(row, labels of the row), with 0 for the pixels that have no data.
template <class T, class Function>
void for_each_row(const Raster<const T>& image, const bool* valid, const Label* labels, Label count,
                  Index begin, Index end, const Function& function) {
  const Index width = image.grid.width;
  std::vector<float> gaps(width);
  std::vector<Label> kept(width);
  for (Index row = begin; row < end; ++row) {
    const Label* line = labels + row * width;
    check_labels(line, width, count);
    if (find_gaps(image, valid, row, gaps.data()) < width) {
      for (Index x = 0; x < width; ++x) kept[x] = gaps[x] == 0 ? line[x] : 0;
      line = kept.data();
    }
    function(row, line);
  }
}

}  // namespace

std::vector<RegionShape> region_shapes(const Label* labels, Grid grid, Label count,
                                       const Context& context) {
  check_labels(labels, grid.size(), count);
  std::vector<RegionShape> shapes(count);
  row_blocks(grid).run(serial(context), [&](Index, Index first_row, Index last_row) {
    for (Index row = first_row; row < last_row; ++row) {
      const Label* line = labels + row * grid.width;
      const Index z = row / grid.height, y = row % grid.height;
      for (Index begin = 0, end = 0; begin < grid.width; begin = end) {
        while (end < grid.width && line[end] == line[begin]) ++end;
        if (line[begin] == 0) continue;
        RegionShape& shape = shapes[line[begin] - 1];
        const double x = static_cast<double>(begin + end - 1) / 2;
        add_run(shape, {static_cast<double>(z), static_cast<double>(y), x}, end - begin);
        shape.touches_border[0] |= z == 0 || z == grid.depth - 1;
        shape.touches_border[1] |= y == 0 || y == grid.height - 1;
        shape.touches_border[2] |= begin == 0 || end == grid.width;
      }
    }
  });
  for (RegionShape& shape : shapes) {
    for (double& value : shape.covariance) value /= std::max(static_cast<double>(shape.size), 1.0);
  }
  return shapes;
}

template <class T>
std::vector<double> band_means(const Raster<const T>& image, const bool* valid, const Label* labels,
                               Label count, const Context& context) {
  require(count >= 0, "count must not be negative");
  constexpr double shrink = std::is_same_v<T, double> ? 0x1p-31 : 1;  // so that no sum overflows
  const Grid grid = checked(image.grid);
  const Blocks blocks{grid.rows(), divide_up(grid.rows(), blocks_for_regions(grid.size(), count))};
  std::vector<std::vector<double>> parts(blocks.number());
  blocks.run(context, [&](Index block, Index begin, Index end) {
    parts[block].resize((Index{count} + 1) * (image.channels + 1));
    with_known<1, 3>(image.channels, [&](auto channels) {
      for_each_row(image, valid, labels, count, begin, end, [&](Index row, const Label* line) {
        check_cancelled(context);
        const T* pixel = image.row(row, 0);
        for (Index x = 0; x < grid.width; ++x, pixel += image.strides[2]) {
          double* sums = &parts[block][line[x] * (channels + 1)];
          for (Index c = 0; c < channels; ++c) sums[c] += shrink * pixel[c * image.strides[3]];
          sums[channels] += 1;
        }
      });
    });
  });
  const std::vector<double> sums = total_of(std::move(parts));
  std::vector<double> means(count * image.channels);
  for (Index region = 0; region < count; ++region) {
    const double* own = &sums[(region + 1) * (image.channels + 1)];
    for (Index c = 0; c < image.channels; ++c) {
      require(std::isfinite(own[c]), "image must be finite, got infinity");
      means[region * image.channels + c] = own[c] / own[image.channels] / shrink;
    }
  }
  return means;
}

template <class T>
void paint(const Raster<T>& image, const bool* valid, const Label* labels, Label count,
           const Context& context) {
  const Raster<const T> source{image.data, image.grid, image.channels, image.strides};
  const std::vector<double> means = band_means(source, valid, labels, count, context);
  std::vector<T> colors(means.size());
  std::ranges::transform(means, colors.begin(), [](double mean) {
    if constexpr (std::is_integral_v<T>) mean = std::isnan(mean) ? 0 : std::rint(mean);
    return static_cast<T>(mean);
  });
  row_blocks(image.grid).run(context, [&](Index, Index begin, Index end) {
    with_known<1, 3>(image.channels, [&](auto channels) {
      for_each_row(source, valid, labels, count, begin, end, [&](Index row, const Label* line) {
        // Copies, since a store of bytes could change anything that is reached by reference.
        const Index width = image.grid.width, step = image.strides[2], apart = image.strides[3];
        const T* const table = colors.data();
        T* pixel = image.row(row, 0);
        for (Index x = 0; x < width; ++x, pixel += step) {
          if (line[x] == 0) continue;
          const T* color = table + (line[x] - 1) * channels;
          for (Index c = 0; c < channels; ++c) pixel[c * apart] = color[c];
        }
      });
    });
  });
}

#define FUZZYSEG_INSTANTIATE(T)                                                              \
  template std::vector<double> band_means(const Raster<const T>&, const bool*, const Label*, \
                                          Label, const Context&);                            \
  template void paint(const Raster<T>&, const bool*, const Label*, Label, const Context&);
FUZZYSEG_FOR_PIXEL_TYPES(FUZZYSEG_INSTANTIATE)

}  // namespace fuzzyseg
