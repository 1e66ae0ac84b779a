#include "objects/patch.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "regions/pixel_edges.hpp"

namespace fuzzyseg {
namespace {

using Triple = std::array<Index, 3>;

Triple place_of(Index index, const Grid& grid) {
  const auto flat = static_cast<std::uint32_t>(index);  // 32-bit division is the faster
  const auto row = flat / static_cast<std::uint32_t>(grid.width);
  const auto slice = row / static_cast<std::uint32_t>(grid.height);
  return {slice, row - slice * grid.height, flat - row * grid.width};
}

// Calls function(first cell, step, length) for each line of the box along an axis.
template <class Function>
void for_each_line(const Patch& patch, Index axis, const Function& function) {
  const Grid& box = patch.box;
  const Index length = std::array{box.depth, box.height, box.width}[axis];
  const Index step = axis_steps(box)[axis];
  for (Index block = 0; block < box.size(); block += step * length) {
    for (Index first = block; first < block + step; ++first) {
      patch.poll();
      function(first, step, length);
    }
  }
}

// Lowers each squared distance to the lower envelope of parabolas (Felzenszwalb and Huttenlocher).
void spread_distances(std::vector<float>& distances2, const Patch& patch, Index axis) {
  const double spacing = patch.scene.spacing[axis];
  std::vector<double> sites, heights, starts;
  for_each_line(patch, axis, [&](Index first, Index step, Index length) {
    sites.clear(), heights.clear(), starts.clear();
    for (Index i = 0; i < length; ++i) {
      const double site = static_cast<double>(i) * spacing;
      const double height = distances2[first + i * step] + site * site;
      if (std::isinf(height)) continue;
      const auto crossing = [&] { return (height - heights.back()) / (2 * (site - sites.back())); };
      while (!sites.empty() && crossing() <= starts.back()) {
        sites.pop_back(), heights.pop_back(), starts.pop_back();
      }
      starts.push_back(sites.empty() ? -std::numeric_limits<double>::infinity() : crossing());
      sites.push_back(site), heights.push_back(height);
    }
    for (Index i = 0, k = 0; i < length && !sites.empty(); ++i) {
      const double at = static_cast<double>(i) * spacing;
      while (k + 1 < std::ssize(sites) && starts[k + 1] < at) ++k;
      distances2[first + i * step] = static_cast<float>(heights[k] + at * (at - 2 * sites[k]));
    }
  });
}

// Counts the patch's cells in boxes.
class SummedArea {
 public:
  explicit SummedArea(const Patch& patch) : box_(patch.box), sums_(patch.kinds.size()) {
    for (const Label cell : patch.cells) sums_[cell] = 1;
    for (Index axis = 3 - patch.dimensions; axis < 3; ++axis) {
      for_each_line(patch, axis, [&](Index first, Index step, Index length) {
        for (Index i = 1; i < length; ++i) sums_[first + i * step] += sums_[first + (i - 1) * step];
      });
    }
  }

  // The share of the cells from `low` to `high`, inclusive.
  [[nodiscard]] float share(const Triple& low, const Triple& high) const {
    const auto clamped = [&](Index at, Index length) {
      return std::clamp<Index>(at, 0, length - 1);
    };
    const Index top = clamped(low[1] - 1, box_.height) * box_.width;
    const Index bottom = clamped(high[1], box_.height) * box_.width;
    const Index left = clamped(low[2] - 1, box_.width), right = clamped(high[2], box_.width);
    const auto up_to = [&](Index slice) {
      const Label* sums = &sums_[clamped(slice, box_.depth) * box_.height * box_.width];
      return sums[bottom + right] - sums[bottom + left] - sums[top + right] + sums[top + left];
    };
    const Index count = up_to(high[0]) - (box_.depth > 1 ? up_to(low[0] - 1) : 0);
    const Index all = (high[0] - low[0] + 1) * (high[1] - low[1] + 1) * (high[2] - low[2] + 1);
    return static_cast<float>(count) / static_cast<float>(all);
  }

 private:
  Grid box_;
  std::vector<Label> sums_;
};

// Sets the box, and what each of its cells holds.
void frame(Patch& patch) {
  const Grid& grid = patch.scene.grid;
  Triple low{grid.depth, grid.height, grid.width}, high{};
  for (Index first = 0; first < patch.size();) {
    const Triple place = place_of(patch.pixels[first], grid);
    const Index longest = std::min(grid.width - place[2], patch.size() - first);
    Index length = 1;
    while (length < longest && patch.pixels[first + length] == patch.pixels[first] + length)
      ++length;
    for (Index axis = 0; axis < 3; ++axis) {
      low[axis] = std::min(low[axis], place[axis]);
      high[axis] = std::max(high[axis], place[axis] + (axis == 2 ? length - 1 : 0));
    }
    patch.runs.push_back({first, 0, length});
    first += length;
  }
  for (Index axis = 3 - patch.dimensions; axis < 3; ++axis) --low[axis], ++high[axis];
  const Grid box = patch.box =
      checked({high[0] - low[0] + 1, high[1] - low[1] + 1, high[2] - low[2] + 1});
  patch.kinds.assign(box.size(), Cell::unseen);
  for (Index row = 0; row < box.rows(); ++row) {
    const Index z = low[0] + row / box.height, y = low[1] + row % box.height;
    if (z < 0 || z >= grid.depth || y < 0 || y >= grid.height) continue;
    const Label* clumps = patch.scene.clumps + (z * grid.height + y) * grid.width;
    for (Index x = std::max<Index>(low[2], 0); x <= std::min(high[2], grid.width - 1); ++x) {
      const Cell kind = clumps[x] > 0 ? Cell::other_object : Cell::background;
      patch.kinds[row * box.width + x - low[2]] = clumps[x] < 0 ? Cell::unseen : kind;
    }
  }
  patch.cells.resize(patch.size());
  patch.positions.resize(patch.size());
  for (auto& [pixel, cell, length] : patch.runs) {
    patch.poll();
    const auto [z, y, x] = place_of(patch.pixels[pixel], grid);
    cell = ((z - low[0]) * box.height + y - low[1]) * box.width + x - low[2];
    std::fill_n(&patch.kinds[cell], length, Cell::inside);
    Position at = patch.position_of(cell);
    for (Index i = 0; i < length; ++i) {
      at[2] = static_cast<float>(static_cast<double>(x - low[2] + i) * patch.scene.spacing[2]);
      patch.cells[pixel + i] = static_cast<Label>(cell + i);
      patch.positions[pixel + i] = at;
    }
  }
}

// The first cell after `cell` that differs from it. The margin has one.
Index end_of_run(const Sides& sides, Index cell) {
  const std::uint8_t value = sides[cell];
  const std::uint64_t eight = value * 0x0101010101010101U;
  while (cell + 8 <= std::ssize(sides) && std::memcmp(&sides[cell], &eight, 8) == 0) cell += 8;
  while (sides[cell] == value) ++cell;
  return cell;
}

}  // namespace

Patch::Patch(const Scene& whole, Pixels members, const Context& caller)
    : scene(whole),
      context(caller),
      pixels(std::move(members)),
      dimensions(whole.grid.depth > 1 ? 3 : 2) {
  frame(*this);
  face_steps = {1, box.width, box.height * box.width};
  face_steps.resize(dimensions);
  neighbors = {0};
  for (const Index step : face_steps) {
    for (const Index other : std::vector(neighbors))
      neighbors.insert(neighbors.end(), {other - step, other + step});
  }
  neighbors.erase(neighbors.begin());
  for (const Index step : neighbors) {
    if ((step + box.size()) % box.width != 0) continue;
    if (std::ranges::count(face_steps, std::abs(step)) > 0) row_steps[0].push_back(step);
    row_steps[1].push_back(step);
  }

  // An object goes on beyond what is seen, by about its own radius.
  const auto unseen2 = static_cast<float>(std::pow(radius_of(static_cast<double>(size())), 2));
  depths.resize(kinds.size());
  for (Index cell = 0; cell < box.size(); ++cell)
    depths[cell] = kinds[cell] == Cell::unseen ? unseen2 : 0;
  for (const Label cell : cells) depths[cell] = std::numeric_limits<float>::infinity();
  for (Index axis = 2; axis >= 3 - dimensions; --axis) spread_distances(depths, *this, axis);
  for (float& depth : depths) depth = std::sqrt(std::max(depth, 0.0F));
  for (const Label cell : cells) max_depth = std::max(max_depth, depths[cell]);
}

Position Patch::position_of(Index cell) const {
  const Triple place = place_of(cell, box);
  Position at;
  for (Index axis = 0; axis < 3; ++axis) {
    at[axis] = static_cast<float>(static_cast<double>(place[axis]) * scene.spacing[axis]);
  }
  return at;
}

double Patch::radius_of(double count) const {
  const double area = count * scene.spacing[1] * scene.spacing[2] / std::numbers::pi;
  return dimensions == 2 ? std::sqrt(area) : std::cbrt(0.75 * area * scene.spacing[0]);
}

std::vector<RimFace> Patch::rim() const {
  const SummedArea table(*this);
  std::array<Triple, 2> reaches{};
  for (Index axis = 3 - dimensions; axis < 3; ++axis) {
    reaches[0][axis] =
        std::lround(std::max(std::max(0.3 * max_depth, 2.0) / scene.spacing[axis], 1.0));
    reaches[1][axis] =
        std::lround(std::max(std::max(0.7 * max_depth, 4.0) / scene.spacing[axis], 1.0));
  }
  std::vector<RimFace> faces;
  const auto add_face = [&](Index pixel, Index axis, Index sign, Cell beyond) {
    RimFace& face = faces.emplace_back(RimFace{cells[pixel], beyond, positions[pixel], {}});
    face.at[axis] += static_cast<float>(static_cast<double>(sign) * scene.spacing[axis] / 2);
    for (Index scale = 0; scale < 2; ++scale) {
      Triple low = place_of(face.cell, box), high = low;
      for (Index i = 0; i < 3; ++i) low[i] -= reaches[scale][i], high[i] += reaches[scale][i];
      sign > 0 ? ++low[axis] : --high[axis];  // centres the box on the face
      face.fullness[scale] = table.share(low, high);
    }
  };
  for (Index pixel = 0; pixel < size(); ++pixel) {
    check_now_and_then(context, pixel + 1);
    for (Index i = 0; i < 2 * dimensions; ++i) {
      const Index sign = i % 2 == 0 ? 1 : -1;
      const Cell beyond = kinds[cells[pixel] + sign * face_steps[i / 2]];
      if (beyond != Cell::inside) add_face(pixel, 2 - i / 2, sign, beyond);
    }
  }
  return faces;
}

std::vector<float> Patch::plane(Index index) const {
  poll();
  std::vector<float> values(kinds.size());
  for (Index i = 0; i < size(); ++i) values[cells[i]] = scene.image.plane(index)[pixels[i]];
  return values;
}

Index Patch::flood(Sides& sides, Index start, std::uint8_t from, std::uint8_t to,
                   bool corners) const {
  // Run by run. The margin's zeros end every run.
  const std::vector<Index>& rows = row_steps[corners ? 1 : 0];
  const Index overhang = corners ? 1 : 0;
  Index count = 0;
  std::uint8_t* values = sides.data();
  for (std::vector<Index> stack{start}; !stack.empty();) {
    Index left = stack.back();
    stack.pop_back();
    if (values[left] != from) continue;
    while (values[left - 1] == from) --left;
    const Index right = end_of_run(sides, left) - 1;
    std::fill(values + left, values + right + 1, to);
    count += right - left + 1;
    for (const Index row : rows) {
      const Index end = right + row + overhang + 1;
      for (Index cell = left + row - overhang;
           cell < end && (cell = find_value(sides, cell, end, from)) < end;
           cell = end_of_run(sides, cell)) {
        stack.push_back(cell);
      }
    }
  }
  return count;
}

bool Patch::connect(Sides& sides) const {
  constexpr std::uint8_t seen = 3;
  for (const std::uint8_t side : {1, 2}) {
    Index largest = 0, start = 0, n_pieces = 0;
    for (Index next = 0; (next = find_value(sides, next, box.size(), side)) < box.size();
         ++n_pieces) {
      const Index count = flood(sides, next, side, seen, true);
      if (count > largest) largest = count, start = next;
    }
    if (n_pieces == 0) return false;
    if (n_pieces > 1) flood(sides, start, seen, side, true);
    const std::uint8_t rest = n_pieces > 1 ? 3 - side : side;
    for (std::uint8_t& value : sides) value = value == seen ? rest : value;
  }
  return true;
}

}  // namespace fuzzyseg
