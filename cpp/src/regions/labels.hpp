#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "fuzzyseg/views.hpp"
#include "require.hpp"

namespace fuzzyseg {

inline void check_labels(const Label* labels, Index size, Label count) {
  std::uint32_t largest = 0;
  for (Index i = 0; i < size; ++i)
    largest = std::max(largest, static_cast<std::uint32_t>(labels[i]));
  require(std::cmp_less_equal(largest, count), "labels must be from 0 to count");
}

}  // namespace fuzzyseg
