// Checked views of NumPy arrays.
#pragma once

#include <pybind11/native_enum.h>
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include "fuzzyseg/network.hpp"
#include "fuzzyseg/views.hpp"
#include "gil.hpp"

namespace fuzzyseg::bindings {

namespace py = pybind11;

constexpr int aligned = py::detail::npy_api::NPY_ARRAY_ALIGNED_;

// Converted, if need be, to a contiguous and aligned array of T.
template <class T>
using Dense = py::array_t<T, py::array::c_style | aligned>;

void bind_capsule(py::module_& module);
void bind_cluster(py::module_& module);
void bind_image(py::module_& module);
void bind_measure(py::module_& module);
void bind_merge(py::module_& module);
void bind_objects(py::module_& module);
void bind_regions(py::module_& module);
void bind_resample(py::module_& module);
void bind_tiles(py::module_& module);

inline void check(bool holds, const char* rule) {
  if (!holds) throw py::value_error(rule);
}

// In elements.
inline Index stride_of(const py::array& array, Index axis) {
  check((array.flags() & aligned) != 0, "arrays must be aligned");
  return array.strides(axis) / array.itemsize();
}

// The grid of three axes of an array, from `first` onwards.
inline Grid grid_of(const py::array& array, Index ndim, Index first = 0) {
  check(array.ndim() == ndim && array.size() > 0, "an image is empty or has the wrong rank");
  return checked({array.shape(first), array.shape(first + 1), array.shape(first + 2)});
}

inline Planes<const float> planes_of(const Dense<float>& array) {
  return {array.data(), grid_of(array, 4, 1), array.shape(0)};
}

const Label* labels_for(const auto& image, const Dense<Label>& labels) {
  check(grid_of(labels, 3) == image.grid, "the labels do not match the image");
  return labels.data();
}

inline Dense<float> new_planes(const Grid& grid, Index channels) {
  return Dense<float>({channels, grid.depth, grid.height, grid.width});
}

inline Dense<Label> new_labels(const Grid& grid) {
  return Dense<Label>({grid.depth, grid.height, grid.width});
}

template <class T>
std::span<const T> span_of(const Dense<T>& array) {
  return {array.data(), static_cast<std::size_t>(array.size())};
}

template <class T>
Dense<T> array_of(const std::vector<T>& values) {
  return Dense<T>(std::ssize(values), values.data());
}

// Without a copy, which for a graph of pixels would hold the GIL for long.
template <class T>
Dense<T> array_owning(std::vector<T> values) {
  auto held = std::make_unique<std::vector<T>>(std::move(values));
  const py::capsule owner(held.get(), [](void* at) { delete static_cast<std::vector<T>*>(at); });
  const std::vector<T>& kept = *held.release();
  return Dense<T>(std::ssize(kept), kept.data(), owner);
}

using Layers = std::tuple<Dense<float>, std::vector<Index>, Dense<float>>;

inline Network network_of(const Layers& layers) {
  const auto& [floors, widths, weights] = layers;
  return {span_of(floors), widths, span_of(weights)};
}

// Calls function(T{}) for the one of Types that the array holds.
template <class T, class... Types, class Function>
auto with_dtype(const py::array& array, const Function& function) {
  if (py::isinstance<py::array_t<T>>(array)) return function(T{});
  if constexpr (sizeof...(Types) > 0) {
    return with_dtype<Types...>(array, function);
  } else {
    throw py::type_error("the array's dtype is not supported");
  }
}

}  // namespace fuzzyseg::bindings
