#pragma once

#include <stdexcept>

namespace fuzzyseg {

inline void require(bool holds, const char* rule) {
  if (!holds) throw std::invalid_argument(rule);
}

}  // namespace fuzzyseg
