#include "objects/cut_cues.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace fuzzyseg {
namespace {

struct Mean {
  double count = 0, sum = 0, squares = 0;

  void add(double value) { count += 1, sum += value, squares += value * value; }
  [[nodiscard]] double mean() const { return count > 0 ? sum / count : 0; }
  [[nodiscard]] double deviation() const {
    return count > 0 ? std::sqrt(std::max(squares / count - mean() * mean(), 0.0)) : 0;
  }
};

// How far from an ellipse the area is, and how long. No shape fills its moments' ellipse better.
std::array<double, 2> misfit_and_elongation(const Patch& patch, const Moments& area) {
  const std::vector<Eigenpair> axes = area.axes(patch.dimensions, patch.scene.spacing);
  double product = 1;
  for (const Eigenpair& axis : axes)
    product *= std::sqrt(static_cast<double>(patch.dimensions + 2) * axis.value);
  return {1 - std::pow(patch.radius_of(area.count), patch.dimensions) / product,
          std::sqrt(axes.back().value / axes.front().value)};
}

struct Side {
  float max_depth = 0;
  std::array<double, 3> colors{};
  Mean on_background;  // over its rim
};

struct SeamSums {
  Moments moments;
  float max_depth = 0;
  Mean brightness, slope;
  std::array<Mean, 2> fullness;  // where it meets the rim
  Mean ends_on_background, ends_unseen;
};

void sum_pixels(const Study& study, const Sides& sides, std::array<Side, 2>& parts,
                SeamSums& seam) {
  const Patch& patch = study.patch;
  const Index n_planes = std::min<Index>(std::ssize(study.planes), 3);
  patch.for_each_run(sides, [&](const Run& run, std::uint8_t side) {
    Side& part = parts[side - 1];
    // Depths are not negative, so their bits are in order, and those compare in vectors.
    auto deepest = std::bit_cast<std::int32_t>(part.max_depth);
    for (const float depth : std::span(&patch.depths[run.cell], run.length))
      deepest = std::max(deepest, std::bit_cast<std::int32_t>(depth));
    part.max_depth = std::bit_cast<float>(deepest);
    for (Index c = 0; c < n_planes; ++c) {
      const std::vector<double>& sums = study.running_sums[c];
      part.colors[c] += sums[run.pixel + run.length] - sums[run.pixel];
    }
  });
  patch.for_each_seam_face(sides, [&](Index pixel, Index cell, Index next) {
    seam.moments.add(patch.positions[pixel]);
    seam.max_depth = std::max(seam.max_depth, (patch.depths[cell] + patch.depths[next]) / 2);
    if (n_planes == 0) return;
    seam.brightness.add((study.planes[0][cell] + study.planes[0][next]) / 2);
    seam.slope.add((study.slopes[cell] + study.slopes[next]) / 2);
  });
}

void sum_rim(const Study& study, const Sides& sides, std::array<Side, 2>& parts, SeamSums& seam) {
  for (const RimFace& face : study.rim) {
    const std::uint8_t side = sides[face.cell];
    parts[side - 1].on_background.add(face.beyond == Cell::background ? 1 : 0);
    const auto is_across = [&](Index step) { return sides[face.cell + step] + side == 3; };
    if (std::ranges::none_of(study.patch.neighbors, is_across)) continue;
    for (Index scale = 0; scale < 2; ++scale) seam.fullness[scale].add(face.fullness[scale]);
    seam.ends_on_background.add(face.beyond == Cell::background ? 1 : 0);
    seam.ends_unseen.add(face.beyond == Cell::unseen ? 1 : 0);
  }
}

}  // namespace

CutMeter::CutMeter(const Study& study, double typical_depth)
    : study_(study), typical_depth_(typical_depth) {
  const Patch& patch = study.patch;
  const Sides one_side = patch.sides_where([](Index) { return true; });
  const Moments area = study.moments(one_side)[0];
  const auto [misfit, elongation] = misfit_and_elongation(patch, area);
  Mean unseen, brightness, slope, rim_brightness;
  float deepest_notch = 0;
  for (const RimFace& face : study.rim) {
    unseen.add(face.beyond == Cell::unseen ? 1 : 0);
    deepest_notch = std::max(deepest_notch, face.fullness[0] + face.fullness[1]);
    if (!study.planes.empty()) rim_brightness.add(study.planes[0][face.cell]);
  }
  for (Index i = 0; i < patch.size() && !study.planes.empty(); ++i) {
    brightness.add(study.planes[0][patch.cells[i]]);
    slope.add(study.slopes[patch.cells[i]]);
  }
  is_plain_ = misfit < 0.012 && deepest_notch < 1.0F && unseen.mean() == 0;
  of_whole_ = {misfit,
               elongation,
               study.outlines(one_side, {area, area})[0].misfit,
               unseen.mean(),
               deepest_notch,
               static_cast<double>(patch.dimensions),
               brightness.deviation(),
               slope.mean(),
               rim_brightness.mean()};
}

CutCues CutMeter::measure(const Sides& sides) const {
  const Patch& patch = study_.patch;
  const std::array<Moments, 2> areas = study_.moments(sides);
  const std::array<OutlineFit, 2> outlines = study_.outlines(sides, areas);
  std::array<Side, 2> parts;
  SeamSums seam;
  sum_pixels(study_, sides, parts, seam);
  sum_rim(study_, sides, parts, seam);

  CutCues cues{};
  Index n_cues = 0;
  const auto put = [&](std::initializer_list<double> values) {
    for (const double value : values)
      cues.at(n_cues++) = value > 0 ? static_cast<float>(std::min(value, 1e9)) : 0;
  };
  for (const double cue : of_whole_) put({cue});
  const Index small = areas[0].count <= areas[1].count ? 0 : 1;
  for (const Index side : {small, 1 - small}) {
    const auto [misfit, elongation] = misfit_and_elongation(patch, areas[side]);
    put({patch.radius_of(areas[side].count) / typical_depth_, misfit, elongation,
         outlines[side].misfit, 1.02 - seam.max_depth / parts[side].max_depth,
         parts[side].on_background.mean(), parts[side].colors[0] / areas[side].count});
  }
  double color_distance2 = 0;
  for (Index c = 0; c < 3; ++c) {
    color_distance2 +=
        std::pow(parts[0].colors[c] / areas[0].count - parts[1].colors[c] / areas[1].count, 2);
  }
  const double radius = patch.radius_of(areas[small].count);
  double thickness = 0, width = 0;
  if (seam.moments.count > 0) {
    const std::vector<Eigenpair> axes = seam.moments.axes(patch.dimensions, patch.scene.spacing);
    thickness = std::sqrt(axes.front().value), width = std::sqrt(axes.back().value);
  }
  const double brightness =
      (parts[0].colors[0] + parts[1].colors[0]) / static_cast<double>(patch.size());
  // The size in pixels tells how much of all this is the grid's own roughness.
  put({std::min(radius, 15.0), width / radius, thickness / radius, seam.fullness[0].mean(),
       seam.fullness[1].mean(), seam.fullness[0].deviation(), seam.fullness[1].deviation(),
       seam.ends_on_background.mean(), seam.ends_unseen.mean(), seam.brightness.mean(),
       brightness > 0 ? 1.1 - seam.brightness.mean() / brightness : 0, seam.slope.mean(),
       color_distance2});
  return cues;
}

}  // namespace fuzzyseg
