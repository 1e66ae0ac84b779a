#include "cluster/detect.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "cluster/grow.hpp"
#include "cluster/islands.hpp"
#include "cluster/shells.hpp"
#include "parallel.hpp"

namespace fuzzyseg {
namespace {

constexpr Index batch = 24;  // seeds between looks at what has been explained
constexpr Index points_per_seed = 24;
constexpr double straight = 0.03;  // an arc with less coverage is a line
constexpr Index many = 12;         // whole shells, beside which an arc among clutter is a scrap
constexpr double most = 0.6;       // and one with more is no scrap
constexpr Index min_seeds = 120;
// In bands. Among many points, a shell's scatter beyond its band would pass for further shells.
constexpr double fringe = 2.5;

template <class T>
double neighbor_spacing(const Cells<T>& cells, double spread, Random& random) {
  const PointSet<T>& points = cells.points();
  std::vector<double> radii(15, 1e-9 * spread);
  for (double& radius : radii) {
    const std::vector<double> origin = points.position(random.below(points.count()));
    while (radius < spread && std::ssize(cells.within(origin, radius)) < 5 * points.features())
      radius *= 1.5;
  }
  std::ranges::sort(radii);
  return radii[radii.size() / 2];
}

// Grows shells from random points. The points of a thin, whole shell are taken out, which clears
// the way for those that cross it.
template <class T>
class Search {
 public:
  Search(const Cells<T>& cells, Model model, double spread, Random& random)
      : explained_(cells.points().count()),
        left_(explained_.size()),
        random_(random),
        ground_{cells, explained_, model, spread, neighbor_spacing(cells, spread, random), 0, 0} {
    std::iota(left_.begin(), left_.end(), 0);
  }

  // Thin curves come first: from afar, a row of them would pass for one thick curve.
  std::vector<GrownShell> run(const Context& context) {
    ground_.widest_view = 2 * ground_.spacing;
    ground_.widest_band = 0.45 * ground_.spacing;
    grow_until_fruitless(context);
    if (n_whole_ > 4 || 4 * std::ssize(left_) < std::ssize(explained_))
      return std::move(candidates_);
    ground_.widest_view = std::max(ground_.spread / 2, ground_.widest_view);
    ground_.widest_band = ground_.spread;
    grow_until_fruitless(context);
    return std::move(candidates_);
  }

 private:
  void grow_until_fruitless(const Context& context) {
    // An ellipse grows true from fewer of its points.
    const Index effort = is_ring(ground_.model.kind) ? 1 : 3;
    const auto patience = [&] {
      return effort * std::max(std::ssize(left_) / points_per_seed, min_seeds);
    };
    for (Index misses = 0; misses < patience() && !left_.empty(); misses += batch) {
      const std::uint64_t seed = random_.bits();
      std::vector<std::optional<GrownShell>> grown(batch);
      parallel_for(context, batch, [&](Index i) {
        Random own(seed, i);
        grown[i] = grow_shell(ground_, left_[own.below(std::ssize(left_))], own);
      });
      for (std::optional<GrownShell>& shell : grown) {
        if (shell && admit(std::move(*shell))) misses = 0;
      }
    }
  }

  // Returns whether it explains points that were left.
  bool admit(GrownShell grown) {
    const GrownShell& shell = candidates_.emplace_back(std::move(grown));
    const auto is_explained = [&](Index point) { return explained_[point] != 0; };
    const bool thin = shell.band < 0.12 * Spheroid::of(ground_.model.kind, shell.row).minor;
    const bool is_new =
        2 * std::ranges::count_if(shell.members, is_explained) < std::ssize(shell.members);
    const bool sharp = shell.evidence > 0.4 * static_cast<double>(shell.members.size());
    if (!thin || !sharp || !is_new || shell.coverage <= 0.95) return false;
    for (const Index member : shell.members) explained_[member] = 1;
    std::erase_if(left_, is_explained);
    ++n_whole_;
    return true;
  }

  std::vector<std::uint8_t> explained_;
  std::vector<Index> left_;
  Random& random_;
  Ground<T> ground_;
  std::vector<GrownShell> candidates_;
  Index n_whole_ = 0;
};

// The surest first, and each only if most of its points are its own.
std::vector<GrownShell> distinct(std::vector<GrownShell> candidates, Index n_points) {
  std::ranges::stable_sort(candidates, std::greater{}, [](const GrownShell& shell) {
    const double sharpness = shell.evidence / static_cast<double>(shell.members.size());
    return shell.evidence * (0.2 + shell.coverage) * sharpness * sharpness;
  });
  std::vector<bool> claimed(n_points);
  std::vector<GrownShell> chosen;
  for (GrownShell& shell : candidates) {
    const Index shared =
        std::ranges::count_if(shell.members, [&](Index point) { return claimed[point]; });
    if (2 * shared > std::ssize(shell.members)) continue;
    for (const Index member : shell.members) claimed[member] = true;
    chosen.push_back(std::move(shell));
  }
  return chosen;
}

bool lies_inside(const Spheroid& inner, const Prototypes& shells) {
  for (Index k = 0; k < shells.count(); ++k) {
    const Spheroid outer = Spheroid::of(shells.model.kind, {shells.row(k), shells.row(k + 1)});
    double apart2 = 0;
    for (Index f = 0; f < shells.features; ++f)
      apart2 += std::pow(inner.center[f] - outer.center[f], 2);
    if (std::sqrt(apart2) < std::max(1.1 * outer.major - inner.minor, 0.5 * outer.minor))
      return true;
  }
  return false;
}

template <class T>
std::vector<GrownShell> find_shells(const PointSet<T>& points, Model model, Random& random,
                                    const Context& context) {
  const double spread = extent_of(points, context).spread;
  if (spread == 0) return {};
  const double cells_across =
      std::pow(static_cast<double>(points.n_tiles()), 1 / static_cast<double>(points.features()));
  const Cells<T> cells(points, 2.5 * spread / cells_across, 1, context);
  return distinct(Search(cells, model, spread, random).run(context), points.count());
}

// Shells grow free of the bounds on size, or a line would pass for arcs of the largest.
Model growing_model(const Model& model) {
  return {is_ring(model.kind) ? Kind::geometric_ring : Kind::geometric_ellipse, 1};
}

// Returns false if the shell's size is out of bounds.
bool add(Detection& detection, const std::vector<double>& found, double band) {
  const Model& model = detection.shells.model;
  const Spheroid shape = Spheroid::of(growing_model(model).kind, found);
  if (shape.minor < 0.9 * model.min_size || shape.major > 1.1 * model.max_size) return false;
  const std::vector<double> row = shape.row(model.kind);
  detection.shells.values.insert(detection.shells.values.end(), row.begin(), row.end());
  detection.bands.push_back(band);
  return true;
}

// Returns the points that no island explains.
template <class T>
std::vector<Index> add_islands(Detection& detection, const PointSet<T>& points,
                               const Context& context) {
  std::vector<bool> explained(points.count());
  for (const Island& island :
       find_islands(points, growing_model(detection.shells.model), context)) {
    if (!add(detection, island.row, island.band)) continue;
    for (const Index point : island.outline) explained[point] = true;
    for (const Index point : island.filling) explained[point] = true;
    detection.clutter.insert(detection.clutter.end(), island.filling.begin(), island.filling.end());
  }
  std::vector<Index> left;
  left.reserve(points.count());
  for (Index point = 0; point < points.count(); ++point) {
    check_now_and_then(context, point);
    if (!explained[point]) left.push_back(point);
  }
  return left;
}

// Marks the points in a shell's fringe, unless its own are mostly in that of others.
template <class T>
bool claim(std::vector<std::uint8_t>& in_fringe, const T* distances2, double band) {
  Index n_own = 0, n_echoes = 0;
  for (Index point = 0; point < std::ssize(in_fringe); ++point) {
    if (distances2[point] < band * band) ++(in_fringe[point] != 0 ? n_echoes : n_own);
  }
  if (n_echoes > 3 * n_own) return false;
  for (Index point = 0; point < std::ssize(in_fringe); ++point) {
    if (distances2[point] < std::pow(fringe * band, 2)) in_fringe[point] = 1;
  }
  return true;
}

template <class T>
std::vector<Index> points_within(double band, const T* distances2, Index count) {
  std::vector<Index> points;
  for (Index point = 0; point < count; ++point) {
    if (distances2[point] < band * band) points.push_back(point);
  }
  return points;
}

// Drops each shell whose points nearly all lie on others, as those of a tangent to two rings do.
// `members` has the points of the last few shells.
void drop_borrowers(Detection& detection, const std::vector<std::vector<Index>>& members,
                    Index n_points) {
  std::vector<int> holders(n_points);
  for (const std::vector<Index>& own : members) {
    for (const Index point : own) ++holders[point];
  }
  const Index first = detection.shells.count() - std::ssize(members),
              width = detection.shells.width();
  for (Index i = std::ssize(members) - 1; i >= 0; --i) {
    const Index alone =
        std::ranges::count_if(members[i], [&](Index point) { return holders[point] == 1; });
    if (6 * alone >= std::ssize(members[i])) continue;
    for (const Index point : members[i]) --holders[point];
    const auto row = detection.shells.values.begin() + (first + i) * width;
    detection.shells.values.erase(row, row + width);
    detection.bands.erase(detection.bands.begin() + first + i);
  }
}

template <class T>
void add_grown(Detection& detection, const PointSet<T>& points, Random& random,
               const Context& context) {
  const Model growing = growing_model(detection.shells.model);
  const bool cluttered = detection.shells.model.noise_distance != unbounded;
  std::vector<Index> left(points.count());
  std::iota(left.begin(), left.end(), 0);
  std::vector<std::uint8_t> in_fringe(points.count());
  std::vector<std::vector<Index>> members;
  double min_coverage = straight;
  Index n_whole = detection.shells.count();
  // With no clutter, many points far from every shell must be one that others have crowded out.
  const Index most_left = cluttered ? points.count() - 1 : points.count() / 8;
  for (Index before = 0; std::ssize(left) > most_left && std::ssize(left) != before;) {
    before = std::ssize(left);
    for (const GrownShell& shell : find_shells(points.subset(left), growing, random, context)) {
      if (cluttered && n_whole >= many) min_coverage = most;
      // Among clutter, an arc inside another shape is part of its design, as on a coin.
      const bool whole = shell.coverage > 0.9;
      const bool is_design = cluttered && !whole &&
                             lies_inside(Spheroid::of(growing.kind, shell.row), detection.shells);
      if (shell.coverage < min_coverage || is_design) continue;
      const Buffer<T> distances2 =
          nearest_distances2(points, {growing, points.features(), shell.row});
      if (!claim(in_fringe, distances2.data(), shell.band)) continue;
      std::erase_if(left, [&](Index point) { return distances2[point] < shell.band * shell.band; });
      if (add(detection, shell.row, shell.band))
        members.push_back(points_within(shell.band, distances2.data(), points.count()));
      n_whole += Index{whole};
    }
    min_coverage = most;  // what the shells leave has edges of its own
  }
  drop_borrowers(detection, members, points.count());
}

}  // namespace

template <class T>
Detection detect_shells(const PointSet<T>& points, Model model, Index max_points,
                        std::uint64_t seed, const Context& context) {
  Detection detection{{model, points.features(), {}}, {}, {}};
  std::vector<Index> left = add_islands(detection, points, context);
  Random random(seed, -1);
  const double share = static_cast<double>(max_points) / static_cast<double>(left.size() + 1);
  if (share < 1) std::erase_if(left, [&](Index) { return random.uniform() >= share; });
  if (!left.empty()) add_grown(detection, points.subset(left), random, context);
  return detection;
}

template Detection detect_shells(const PointSet<float>&, Model, Index, std::uint64_t,
                                 const Context&);
template Detection detect_shells(const PointSet<double>&, Model, Index, std::uint64_t,
                                 const Context&);

}  // namespace fuzzyseg
