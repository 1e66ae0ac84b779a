#include "cluster/islands.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <optional>

#include "cluster/rounds.hpp"
#include "cluster/shells.hpp"
#include "fuzzyseg/regions.hpp"
#include "parallel.hpp"

namespace fuzzyseg {
namespace {

constexpr Index n_sectors = 36;
constexpr Index n_annuli = 10;
constexpr Index min_points = 50;

struct Box {
  std::array<double, 2> low{unbounded, unbounded}, high{-unbounded, -unbounded};

  template <class T>
  void add(const PointSet<T>& points, Index point) {
    for (Index f = 0; f < 2; ++f) {
      low[f] = std::min<double>(low[f], points.at(point, f));
      high[f] = std::max<double>(high[f], points.at(point, f));
    }
  }
  [[nodiscard]] double side(Index f) const { return high[f] - low[f]; }
};

// The usual distance from a point to the next.
template <class T>
double usual_gap(const PointSet<T>& points, const Context& context) {
  std::vector<double> gaps2(15, unbounded);
  for (Index i = 0; i < std::ssize(gaps2); ++i) {
    const Buffer<T> distances2 =
        nearest_distances2(points, {{}, 2, points.position(i * points.count() / 15)}, context);
    for (Index point = 0; point < points.count(); ++point) {
      if (distances2[point] < gaps2[i] && distances2[point] > 0) gaps2[i] = distances2[point];
    }
  }
  std::ranges::sort(gaps2);
  return std::sqrt(gaps2[gaps2.size() / 2]);
}

// The large sets of points that touch on a grid of this cell size.
template <class T>
std::vector<std::vector<Index>> connected_sets(const PointSet<T>& points, double cell,
                                               const Context& context) {
  Box box;
  for (Index point = 0; point < points.count(); ++point) box.add(points, point);
  const double height = box.side(0) / cell + 2, width = box.side(1) / cell + 2;
  if (height * width > std::min(400.0 * static_cast<double>(points.count()), 2e7)) return {};
  const Grid grid{1, static_cast<Index>(height), static_cast<Index>(width)};
  const auto cell_of = [&](Index point) {
    const auto along = [&](Index f) {
      return static_cast<Index>(std::floor((points.at(point, f) - box.low[f]) / cell + 0.5));
    };
    return along(0) * grid.width + along(1);
  };
  check_cancelled(context);
  std::vector<Label> occupied(grid.size()), labels(grid.size());
  std::vector<Label> cells(points.count());
  Blocks{points.count(), 65'536}.run(context, [&](Index, Index begin, Index end) {
    for (Index point = begin; point < end; ++point)
      cells[point] = static_cast<Label>(cell_of(point));
  });
  for (const Label place : cells) occupied[place] = 1;
  std::vector<std::vector<Index>> sets(
      label_pieces(occupied.data(), grid, true, labels.data(), context));
  for (Index point = 0; point < points.count(); ++point) {
    check_now_and_then(context, point);
    sets[labels[cells[point]] - 1].push_back(point);
  }
  std::erase_if(sets, [](const std::vector<Index>& set) { return std::ssize(set) < min_points; });
  return sets;
}

// Where a point is, with the shell as the unit circle.
template <class T>
std::array<double, 2> in_units(const Spheroid& shell, const PointSet<T>& points, Index point) {
  const double y = points.at(point, 0) - shell.center[0], x = points.at(point, 1) - shell.center[1];
  return {(y * shell.axis[0] + x * shell.axis[1]) / shell.major,
          (x * shell.axis[0] - y * shell.axis[1]) / shell.minor};
}

// The outermost point of each sector that has one.
template <class T>
std::vector<Index> envelope(const PointSet<T>& points, const std::vector<Index>& set,
                            const Spheroid& around) {
  std::vector<Index> outermost(n_sectors, -1);
  std::vector<double> levels(n_sectors);
  for (const Index point : set) {
    const auto [u, v] = in_units(around, points, point);
    const double turn =
        std::atan2(static_cast<float>(v), static_cast<float>(u)) / (2 * std::numbers::pi) + 1;
    const Index sector = static_cast<Index>(turn * n_sectors) % n_sectors;
    if (u * u + v * v > levels[sector]) levels[sector] = u * u + v * v, outermost[sector] = point;
  }
  std::erase(outermost, -1);
  return outermost;
}

// Whether the inside is covered about evenly, as it is not by further shells.
bool is_cluttered(const std::array<double, n_annuli>& annuli, double on_outline) {
  double total = 0;
  for (const double count : annuli) total += count;
  const auto n_filled =
      std::ranges::count_if(annuli, [&](double count) { return count > 0.35 * total / n_annuli; });
  return total > 0.4 * on_outline && n_filled >= n_annuli - 2;
}

template <class T>
std::optional<Island> island_of(const PointSet<T>& points, const std::vector<Index>& set,
                                Model model, double gap, const Context& context) {
  Box box;
  for (const Index point : set) box.add(points, point);
  const double radius = (box.side(0) + box.side(1)) / 4;
  if (std::min(box.side(0), box.side(1)) < 12 * gap) return {};
  Spheroid shell{
      {box.low[0] + box.side(0) / 2, box.low[1] + box.side(1) / 2}, {1, 0}, radius, radius};
  const PointSet<T> rim = points.subset(envelope(points, set, shell));
  Prototypes fitted{model, 2, shell.row(model.kind)};
  for (const double reach : {0.6, 0.15}) {
    fitted.model.noise_distance = reach * radius;
    fitted = run_rounds(rim, fitted, {20, 1e-3}, radius, {1}).prototypes;
  }
  shell = Spheroid::of(model.kind, fitted.values);
  const Buffer<T> to_rim2 = nearest_distances2(rim, fitted);
  std::vector<T> misses2(to_rim2.data(), to_rim2.data() + rim.count());
  std::ranges::sort(misses2);
  constexpr Index most = 3 * n_sectors / 4;
  if (rim.count() <= most || misses2[most] > std::pow(0.1 * shell.minor, 2)) return {};

  Island island{fitted.values, std::max(1.5 * std::sqrt(misses2[most]), gap), {}, {}};
  const Buffer<T> distances2 = nearest_distances2(points, fitted, context);
  const auto reach2 = static_cast<T>(std::pow(1.01 * shell.major, 2));
  std::array<double, n_annuli> annuli{};
  const double inner2 = std::pow(1 - 2 * island.band / shell.minor, 2);
  for (Index point = 0; point < points.count(); ++point) {
    if (distances2[point] > reach2) continue;
    const auto [u, v] = in_units(shell, points, point);
    if (distances2[point] < island.band * island.band) {
      island.outline.push_back(point);
    } else if (u * u + v * v < 1) {
      island.filling.push_back(point);
      if (u * u + v * v < inner2) ++annuli[static_cast<Index>((u * u + v * v) / inner2 * n_annuli)];
    }
  }
  // The fringe of a cloud is thinner than its inside, and an outline is not.
  const auto on_outline = static_cast<double>(island.outline.size());
  const bool is_line = on_outline / (4 * island.band) >
                       0.7 * static_cast<double>(island.filling.size()) / shell.minor;
  if (!is_line || !is_cluttered(annuli, on_outline)) return {};
  return island;
}

}  // namespace

template <class T>
std::vector<Island> find_islands(const PointSet<T>& points, Model model, const Context& context) {
  if (points.features() != 2 || points.count() < min_points) return {};
  const double gap = usual_gap(points, sized_for(context, points.count()));
  if (!(gap < unbounded)) return {};
  const std::vector<std::vector<Index>> sets = connected_sets(points, gap, context);
  std::vector<std::optional<Island>> found(sets.size());
  parallel_for(context, std::ssize(sets), [&](Index i) {
    found[i] = island_of(points, sets[i], model, gap, serial(context));
  });
  std::vector<Island> candidates, islands;
  for (std::optional<Island>& island : found) {
    if (island) candidates.push_back(std::move(*island));
  }
  // What lies inside an island is its clutter, however round.
  std::ranges::stable_sort(candidates, std::greater{},
                           [](const Island& island) { return island.filling.size(); });
  std::vector<bool> taken(points.count());
  for (Island& island : candidates) {
    if (2 * std::ranges::count_if(island.filling, [&](Index point) { return taken[point]; }) >
        std::ssize(island.filling))
      continue;
    for (const Index point : island.filling) taken[point] = true;
    islands.push_back(std::move(island));
  }
  return islands;
}

template std::vector<Island> find_islands(const PointSet<float>&, Model, const Context&);
template std::vector<Island> find_islands(const PointSet<double>&, Model, const Context&);

}  // namespace fuzzyseg
