// One-to-one matching of two sets of labels.
#pragma once

#include <span>
#include <vector>

#include "fuzzyseg/context.hpp"
#include "fuzzyseg/views.hpp"

namespace fuzzyseg {

// The entries of a sparse table that pair rows with columns one to one, for the largest total gain.
// The entries are sorted by row.
std::vector<Index> best_matching(std::span<const Label> rows, std::span<const Label> columns,
                                 std::span<const double> gains, const Context& context);

}  // namespace fuzzyseg
