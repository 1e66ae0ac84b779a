// One connected set of foreground pixels, in a box of its own with a margin.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "fuzzyseg/objects.hpp"
#include "objects/moments.hpp"
#include "parallel.hpp"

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

// The first of the cells [begin, end) that has the value, or `end`.
inline Index find_value(const Sides& sides, Index begin, Index end, std::uint8_t value) {
  const void* found = std::memchr(sides.data() + begin, value, end - begin);
  return found != nullptr ? static_cast<const std::uint8_t*>(found) - sides.data() : end;
}

// Pixels that follow each other in a row.
struct Run {
  Index pixel;  // the first one's index in the patch
  Index cell;
  Index length;
};

struct Patch {
  Patch(const Scene& whole, Pixels members, const Context& caller);

  const Scene& scene;
  const Context& context;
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
  std::vector<Run> runs;
  float max_depth = 0;

  [[nodiscard]] Index size() const { return std::ssize(pixels); }
  // Called between passes over the patch. Those of a small one are too short to matter.
  void poll() const {
    if (size() > 50'000) check_cancelled(context);
  }
  [[nodiscard]] Position position_of(Index cell) const;
  // The radius of the disc or ball of this many pixels.
  [[nodiscard]] double radius_of(double count) const;
  [[nodiscard]] std::vector<RimFace> rim() const;
  // One of the scene's planes, for each cell.
  [[nodiscard]] std::vector<float> plane(Index index) const;

  // Sides from a rule on each pixel's index.
  template <class IsFirst>
  [[nodiscard]] Sides sides_where(const IsFirst& is_first) const {
    poll();
    Sides sides(kinds.size());
    for (const auto [pixel, cell, length] : runs) {
      std::uint8_t* __restrict row = &sides[cell];
      for (Index i = 0; i < length; ++i) row[i] = is_first(pixel + i) ? 1 : 2;
    }
    return sides;
  }

  // Calls function(run, side) for each run of one side.
  template <class Function>
  void for_each_run(const Sides& sides, const Function& function) const {
    poll();
    for (Run rest : runs) {
      while (rest.length > 0) {
        const std::uint8_t side = sides[rest.cell];
        const Index length =
            find_value(sides, rest.cell, rest.cell + rest.length, 3 - side) - rest.cell;
        function(Run{rest.pixel, rest.cell, length}, side);
        rest = {rest.pixel + length, rest.cell + length, rest.length - length};
      }
    }
  }

  // Calls function(pixel, its cell, the next cell along some axis) where those two differ in side.
  template <class Function>
  void for_each_seam_face(const Sides& sides, const Function& function) const {
    for_each_run(sides, [&](const Run& run, std::uint8_t side) {
      for (const Index step : face_steps) {
        const Index end = run.cell + run.length + step;
        for (Index next = step == 1 ? end - 1 : run.cell + step;
             (next = find_value(sides, next, end, 3 - side)) < end; ++next) {
          function(run.pixel + next - step - run.cell, next - step, next);
        }
      }
    });
  }

  // Changes `from` to `to` in the cells that these steps reach from `start`. Returns their count.
  Index flood(Sides& sides, Index start, std::uint8_t from, std::uint8_t to, bool corners) const;

  // Leaves each side its largest piece and hands the rest over. False if a side is then empty.
  bool connect(Sides& sides) const;
};

}  // namespace fuzzyseg
