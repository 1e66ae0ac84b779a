#include "fuzzyseg/views.hpp"

#include <algorithm>
#include <limits>

#include "require.hpp"

namespace fuzzyseg {

Grid checked(const Grid& grid) {
  constexpr Index most = std::numeric_limits<Label>::max() - 1;
  require(std::min({grid.depth, grid.height, grid.width}) > 0, "an image is empty");
  require(grid.depth <= most / grid.height / grid.width, "an image has too many pixels");
  return grid;
}

}  // namespace fuzzyseg
