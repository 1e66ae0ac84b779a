#include <algorithm>
#include <cmath>
#include <iterator>
#include <numbers>
#include <optional>

#include "objects/proposals.hpp"

namespace fuzzyseg {
namespace {

constexpr Index max_notches = 6;
constexpr float min_fullness = 0.5F;  // that of a straight edge

struct Point {
  float y, x;  // in cells
};

float fullness(const RimFace& face) { return (face.fullness[0] + face.fullness[1]) / 2; }

// The most concave places of the rim, some way apart.
std::vector<RimFace> find_notches(const Study& study) {
  std::vector<RimFace> faces, notches;
  std::ranges::copy_if(study.rim, std::back_inserter(faces), [](const RimFace& face) {
    return face.beyond != Cell::unseen && fullness(face) > min_fullness;
  });
  std::ranges::stable_sort(faces, std::greater{}, fullness);
  const float apart = std::max(2.5F, 0.4F * study.patch.max_depth);
  for (const RimFace& face : faces) {
    const auto is_near = [&](const RimFace& other) {
      return std::hypot(face.at[1] - other.at[1], face.at[2] - other.at[2]) < apart;
    };
    if (std::ssize(notches) < max_notches && std::ranges::none_of(notches, is_near))
      notches.push_back(face);
  }
  return notches;
}

Point in_cells(const Patch& patch, const Position& at) {
  return {at[1] / static_cast<float>(patch.scene.spacing[1]),
          at[2] / static_cast<float>(patch.scene.spacing[2])};
}

// The cell at a point, if that is in the patch.
std::optional<Index> cell_at(const Patch& patch, Point at) {
  const auto y = static_cast<Index>(std::floor(at.y + 0.5F)),
             x = static_cast<Index>(std::floor(at.x + 0.5F));
  const Index cell = y * patch.box.width + x;
  if (y < 0 || y >= patch.box.height || x < 0 || x >= patch.box.width ||
      patch.kinds[cell] != Cell::inside)
    return {};
  return cell;
}

// The cells along a line, both ways from a point inside, until it leaves the patch.
std::vector<Index> cells_along(const Patch& patch, Point middle, Point direction) {
  const float unit = std::max(std::abs(direction.y), std::abs(direction.x));
  std::vector<Index> cells;
  for (const float sign : {1.0F, -1.0F}) {
    Point at = middle;
    while (const auto cell = cell_at(patch, at)) {
      cells.push_back(*cell);
      at = {at.y + sign * direction.y / unit, at.x + sign * direction.x / unit};
    }
  }
  return cells;
}

// Empty unless the chord through the point parts the patch.
Sides cut_along(const Patch& patch, Point middle, Point direction) {
  constexpr std::uint8_t wall = 3;
  if (direction.y == 0 && direction.x == 0) return {};
  const std::vector<Index> chord = cells_along(patch, middle, direction);
  const auto is_left = [&](Index cell) {
    const Point at = in_cells(patch, patch.position_of(cell));
    return (at.y - middle.y) * direction.x > (at.x - middle.x) * direction.y;
  };
  Sides sides = patch.sides_where([](Index) { return false; });
  for (const Index cell : chord) sides[cell] = wall;
  Index n_left = 0;
  for (const Index cell : chord) {
    for (const Index next : {cell - 1, cell + 1, cell - patch.box.width, cell + patch.box.width}) {
      if (sides[next] == 2 && is_left(next)) n_left += patch.flood(sides, next, 2, 1, false);
    }
  }
  if (n_left == 0 || n_left + std::ssize(chord) >= patch.size()) return {};
  for (const Index cell : chord) sides[cell] = is_left(cell) ? 1 : 2;
  return sides;
}

// Towards the middle of the patch's cells around a notch.
Point inwards(const Patch& patch, Point notch) {
  const float reach = std::max(3.0F, 0.5F * patch.max_depth);
  Point sum{0, 0};
  for (int turn = 0; turn < 48; ++turn) {
    const float angle = static_cast<float>(turn) * std::numbers::pi_v<float> / 24;
    const Point offset = in_cells(patch, {0, reach * std::cos(angle), reach * std::sin(angle)});
    if (cell_at(patch, {notch.y + offset.y, notch.x + offset.x}))
      sum = {sum.y + offset.y, sum.x + offset.x};
  }
  return sum;
}

}  // namespace

std::vector<Sides> chords(const Study& study) {
  const Patch& patch = study.patch;
  const std::vector<RimFace> notches = find_notches(study);
  std::vector<Sides> cuts;
  for (Index i = 0; i < std::ssize(notches); ++i) {
    const Point from = in_cells(patch, notches[i].at);
    cuts.push_back(cut_along(patch, in_cells(patch, patch.position_of(notches[i].cell)),
                             inwards(patch, from)));
    for (Index j = 0; j < i; ++j) {
      const Point to = in_cells(patch, notches[j].at);
      cuts.push_back(cut_along(patch, {(from.y + to.y) / 2, (from.x + to.x) / 2},
                               {to.y - from.y, to.x - from.x}));
    }
  }
  std::erase_if(cuts, [](const Sides& sides) { return sides.empty(); });
  return cuts;
}

}  // namespace fuzzyseg
