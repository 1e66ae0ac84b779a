// Disjoint sets in an array of parents. A set's root is its lowest member, so the result does not
// depend on the order of the unions.
#pragma once

#include <algorithm>

#include "fuzzyseg/views.hpp"

namespace fuzzyseg {

constexpr Label no_set = -1;

inline Label find_root(Label* parents, Label member) {
  while (parents[member] != member) member = parents[member] = parents[parents[member]];
  return member;
}

inline void unite(Label* parents, Label first, Label second) {
  first = find_root(parents, first);
  second = find_root(parents, second);
  parents[std::max(first, second)] = std::min(first, second);
}

// Replaces each parent by its set's number, 1..n by lowest member or 0 for no_set. Returns n.
inline Label number_sets(Label* parents, Index count) {
  Label n_sets = 0;
  for (Index member = 0; member < count; ++member) {
    const Label parent = parents[member];
    const bool is_root = parent == member;
    n_sets += is_root ? 1 : 0;
    const Label inherited = parent == no_set ? 0 : parents[parent];
    parents[member] = is_root ? n_sets : inherited;
  }
  return n_sets;
}

}  // namespace fuzzyseg
