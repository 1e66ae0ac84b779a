// One connected set of foreground pixels, in a box of its own with a margin.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "fuzzyseg/objects.hpp"
#include "objects/moments.hpp"

namespace fuzzyseg {

using Pixels = std::vector<Label>;  // places in the scene, in order

// For each cell of a box: 0 outside the patch, and else 1 or 2.
using Sides = std::vector<std::uint8_t>;

enum class Cell : std::uint8_t { background, inside, other_object, unseen };

// A face between the patch and what is around it.
struct RimFace {
  Label cell;  // inside
  Cell beyond;
  Position at;
  std::array<float, 2> fullness;  // the patch's share of a small and a large box around it
};

struct Patch {
  Patch(const Scene& whole, Pixels members);

  const Scene& scene;
  Pixels pixels;
  Index dimensions;
  Grid box;
  std::vector<Index> face_steps;                // to the next cell along each axis, from the last
  std::vector<Index> neighbors;                 // to every cell that shares a face or a corner
  std::array<std::vector<Index>, 2> row_steps;  // to the rows that share a face; or an edge too
  std::vector<Cell> kinds;
  std::vector<Label> cells;         // of each pixel
  std::vector<Position> positions;  // of each pixel
  std::vector<float> depths;        // of each cell: the distance to the rim
  float max_depth = 0;

  [[nodiscard]] Index size() const { return std::ssize(pixels); }
  [[nodiscard]] Position position_of(Index cell) const;
  // The radius of the disc or ball of this many pixels.
  [[nodiscard]] double radius_of(double count) const;
  [[nodiscard]] std::vector<RimFace> rim() const;
  // One of the scene's planes, for each cell.
  [[nodiscard]] std::vector<float> plane(Index index) const;

  // Sides from a rule on each pixel's index.
  template <class IsFirst>
  [[nodiscard]] Sides sides_where(const IsFirst& is_first) const {
    Sides sides(kinds.size());
    for (Index i = 0; i < size(); ++i) sides[cells[i]] = is_first(i) ? 1 : 2;
    return sides;
  }

  // Changes `from` to `to` in the cells that these steps reach from `start`. Returns their count.
  Index flood(Sides& sides, Index start, std::uint8_t from, std::uint8_t to, bool corners) const;

  // Leaves each side its largest piece and hands the rest over. False if a side is then empty.
  bool connect(Sides& sides) const;
};

}  // namespace fuzzyseg
