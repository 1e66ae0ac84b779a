#include "cluster/frame.hpp"

#include <algorithm>
#include <utility>

#include "parallel.hpp"

namespace fuzzyseg {
namespace {

double median(std::vector<double>& values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

// Calls function(value, its origin) for each number of each prototype. A length's origin is 0.
template <class Function>
Prototypes transformed(Prototypes prototypes, const std::vector<double>& origin,
                       Function function) {
  Model& model = prototypes.model;
  for (double* length : {&model.noise_distance, &model.min_size, &model.max_size}) {
    *length = function(*length, 0);
  }
  const Index n_coordinates = prototypes.positions() * prototypes.features;
  for (Index k = 0; k < prototypes.count(); ++k) {
    double* row = prototypes.row(k);
    for (Index i = 0; i < prototypes.measures(); ++i) {
      row[i] = function(row[i], i < n_coordinates ? origin[i % prototypes.features] : 0);
    }
  }
  return prototypes;
}

}  // namespace

double power_of_two_near(double size) {
  return size > 0 ? std::ldexp(1.0, std::clamp(std::ilogb(size), -1000, 1000)) : 1;
}

template <class T>
std::vector<double> typical_point(const Points<T>& points) {
  std::vector<Index> sample;
  const Index step = divide_up(points.count, 15);
  for (Index point = 0; point < points.count; ++point) {
    if (!is_used(points, point)) continue;
    sample.push_back(point);
    point += step - 1;
  }
  std::vector<double> typical(points.features);
  std::vector<double> values(sample.size());
  for (Index f = 0; f < points.features && !sample.empty(); ++f) {
    std::ranges::transform(sample, values.begin(),
                           [&](Index point) { return points.at(point, f); });
    typical[f] = median(values);
  }
  return typical;
}

template std::vector<double> typical_point(const Points<float>&);
template std::vector<double> typical_point(const Points<double>&);

Prototypes Frame::enter(Prototypes prototypes) const {
  return transformed(std::move(prototypes), origin,
                     [&](double value, double start) { return (value - start) / unit; });
}

Prototypes Frame::leave(Prototypes prototypes) const {
  return transformed(std::move(prototypes), origin,
                     [&](double value, double start) { return value * unit + start; });
}

Frame frame_of(const Prototypes& prototypes) {
  const Points<double> first_positions{prototypes.values.data(), prototypes.count(),
                                       prototypes.features, prototypes.width(), 1};
  Frame frame{typical_point(first_positions)};
  double size = 0;
  const Prototypes centered = frame.enter(prototypes);
  for (Index k = 0; k < prototypes.count(); ++k) {
    for (Index i = 0; i < prototypes.measures(); ++i)
      size = std::max(size, std::abs(centered.row(k)[i]));
  }
  if (size == 0) {
    for (const double value : frame.origin) size = std::max(size, std::abs(value));
  }
  frame.unit = power_of_two_near(size);
  return frame;
}

}  // namespace fuzzyseg
