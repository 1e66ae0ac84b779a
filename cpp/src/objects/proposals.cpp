#include "objects/proposals.hpp"

#include <algorithm>
#include <cmath>
#include <queue>
#include <tuple>
#include <utility>

#include "objects/basins.hpp"

namespace fuzzyseg {
namespace {

void add_saddle_cuts(const Patch& patch, const std::vector<float>& relief, Index most,
                     std::vector<Sides>& cuts) {
  const Basins basins(patch, relief);
  for (Index rank = 0; rank < std::min(most, basins.count_deeper_than(0.01F)); ++rank) {
    const std::vector<Label> parts = basins.parts(rank, rank);
    cuts.push_back(patch.sides_where([&](Index i) { return parts[i] == 1; }));
  }
}

// Two Gaussians on a sample of the area, starting from halves along an axis.
Sides two_ellipses(const Patch& patch, const Position& middle, const std::vector<double>& axis,
                   int rounds) {
  std::array<Quadric, 2> costs{Quadric{middle}, Quadric{middle}};
  for (const auto& [term, along] : {std::pair(0, 1), std::pair(1, 2), std::pair(5, 0)}) {
    costs[0].coefficients[term] = static_cast<float>(axis[along]);
  }
  const auto is_first = [&](Index i) {
    return costs[0](patch.positions[i]) < costs[1](patch.positions[i]);
  };
  for (int round = 0; round < rounds; ++round) {
    std::array<Moments, 2> sides;
    for (Index i = 0; i < patch.size(); i += patch.size() / 300 | 1)
      sides[is_first(i) ? 0 : 1].add(patch.positions[i]);
    if (sides[0].count == 0 || sides[1].count == 0) break;
    for (Index side = 0; side < 2; ++side)
      costs[side] = gaussian_cost(sides[side], patch.dimensions, patch.scene.spacing);
  }
  return patch.sides_where(is_first);
}

constexpr std::uint8_t freed = 3;

template <class Function>
void around(const Patch& patch, Index cell, const Function& function) {
  for (const Index step : patch.face_steps) function(cell - step), function(cell + step);
}

// Frees the cells within `reach` steps of the seam, and returns those next to them.
std::vector<Index> free_seam(const Patch& patch, Sides& sides, int reach) {
  std::vector<Index> front;
  patch.for_each_seam_face(
      sides, [&](Index, Index cell, Index next) { front.insert(front.end(), {cell, next}); });
  std::ranges::sort(front);
  const auto is_free = [&](Index cell) { return sides[cell] == 0 || sides[cell] == freed; };
  for (int step = 0; step < reach; ++step) {
    patch.poll();
    for (const Index cell : std::exchange(front, {})) {
      if (is_free(cell)) continue;
      sides[cell] = freed;
      around(patch, cell, [&](Index next) { front.push_back(next); });
    }
  }
  std::erase_if(front, is_free);
  return front;
}

// Lets the sides flood the cells near the seam again, the lowest first. The seam then lies on the
// highest ridge.
template <class Height>
Sides settle(const Patch& patch, const Sides& before, int reach, const Height& height) {
  Sides sides = before;
  const std::vector<Index> front = free_seam(patch, sides, reach);
  using Entry = std::tuple<float, Index, Index>;  // height, arrival, cell
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
  Index arrivals = 0, steps = 0;
  for (const Index cell : front) queue.emplace(height(cell), arrivals++, cell);
  while (!queue.empty()) {
    check_now_and_then(patch.context, ++steps);
    const Index cell = std::get<2>(queue.top());
    queue.pop();
    around(patch, cell, [&](Index next) {
      if (sides[next] != freed) return;
      sides[next] = sides[cell];
      queue.emplace(height(next), arrivals++, next);
    });
  }
  for (const Label cell : patch.cells)
    sides[cell] = sides[cell] == freed ? before[cell] : sides[cell];
  return sides;
}

}  // namespace

Study::Study(const Patch& subject) : patch(subject), rim(subject.rim()) {
  for (Index index = 0; index < patch.scene.image.channels; ++index)
    planes.push_back(patch.plane(index));
  if (planes.empty()) return;
  for (const std::vector<float>& plane : planes) {
    std::vector<double>& sums = running_sums.emplace_back(patch.size() + 1);
    for (Index i = 0; i < patch.size(); ++i) sums[i + 1] = sums[i] + plane[patch.cells[i]];
  }
  slopes.resize(patch.kinds.size());
  for (Index done = 0; const Label cell : patch.cells) {
    check_now_and_then(patch.context, ++done);
    float sum = 0;
    for (const Index step : patch.face_steps) {
      const Index before = patch.kinds[cell - step] == Cell::inside ? cell - step : cell;
      const Index after = patch.kinds[cell + step] == Cell::inside ? cell + step : cell;
      for (const std::vector<float>& plane : planes)
        sum += (plane[after] - plane[before]) * (plane[after] - plane[before]);
    }
    slopes[cell] = std::sqrt(sum);
  }
}

std::array<Moments, 2> Study::moments(const Sides& sides) const {
  std::array<Moments, 2> areas;
  patch.for_each_run(sides, [&](const Run& run, std::uint8_t side) {
    areas[side - 1].add_row(patch.positions[run.pixel], run.length, patch.scene.spacing[2]);
  });
  return areas;
}

std::array<OutlineFit, 2> Study::outlines(const Sides& sides,
                                          const std::array<Moments, 2>& areas) const {
  std::array<std::vector<Position>, 2> points;
  for (const RimFace& face : rim) {
    if (face.beyond == Cell::background) points[sides[face.cell] - 1].push_back(face.at);
  }
  return {fit_outline(points[0], areas[0].mean(), patch.dimensions),
          fit_outline(points[1], areas[1].mean(), patch.dimensions)};
}

std::vector<Sides> first_proposals(const Study& study) {
  const Patch& patch = study.patch;
  std::vector<Sides> cuts = patch.dimensions == 2 ? chords(study) : std::vector<Sides>();
  add_saddle_cuts(patch, patch.depths, 4, cuts);
  if (!study.planes.empty()) {
    // Depth lifts the middles, so that a speck of light at the rim is no hill.
    std::vector<float> relief(patch.kinds.size());
    for (const Label cell : patch.cells) {
      relief[cell] = std::max(study.planes[0][cell], 0.05F) * std::sqrt(patch.depths[cell]);
    }
    add_saddle_cuts(patch, relief, 3, cuts);
  }
  Moments whole;
  for (const Run& run : patch.runs)
    whole.add_row(patch.positions[run.pixel], run.length, patch.scene.spacing[2]);
  const std::vector<Eigenpair> axes = whole.axes(patch.dimensions, patch.scene.spacing);
  cuts.push_back(two_ellipses(patch, whole.mean(), axes.back().vector, 0));
  for (const Eigenpair& axis : axes) {
    cuts.push_back(two_ellipses(patch, whole.mean(), axis.vector, 6));
  }
  return cuts;
}

std::vector<Sides> refinements(const Study& study, const Sides& sides) {
  const Patch& patch = study.patch;
  const std::array<Moments, 2> areas = study.moments(sides);
  const std::array<OutlineFit, 2> fits = study.outlines(sides, areas);
  std::vector<Sides> cuts{patch.sides_where([&](Index i) {
    return fits[0].level(patch.positions[i]) < fits[1].level(patch.positions[i]);
  })};
  if (study.planes.empty()) return cuts;
  const double radius = patch.radius_of(std::min(areas[0].count, areas[1].count));
  const int reach = 1 + static_cast<int>(0.4 * radius);
  cuts.push_back(settle(patch, sides, reach, [&](Index cell) { return -study.planes[0][cell]; }));
  cuts.push_back(settle(patch, sides, reach, [&](Index cell) { return study.slopes[cell]; }));
  return cuts;
}

}  // namespace fuzzyseg
