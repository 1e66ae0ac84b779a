#pragma once

#include <vector>

#include "regions/graph.hpp"

namespace fuzzyseg {

// The second eigenvector of (D - W) y = lambda D y, for a connected graph of two nodes or more.
// It is found once a round lowers lambda by less than the share `tol`. Its first entry is not
// positive.
std::vector<double> fiedler_vector(const Graph& graph, double tol, const Context& context);

}  // namespace fuzzyseg
