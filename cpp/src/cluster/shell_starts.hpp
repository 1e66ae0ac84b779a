// Starts for rings and ellipses. The start decides their fit, so there are several kinds.
#pragma once

#include "cluster/random.hpp"
#include "cluster/rounds.hpp"

namespace fuzzyseg {

// Start number `index` for as many shells as there are FCM `centers`: 0 is the paper's eccentric
// start, 1 its concentric one, and the rest are random circles that pass through many points.
template <class T>
Prototypes start_shells(const PointSet<T>& points, const Extent& extent, Model model,
                        const Prototypes& centers, Index index, Random& random,
                        const Context& context);

// The shells, and more of those random circles up to `count`.
template <class T>
Prototypes completed(const PointSet<T>& points, const Extent& extent, const Prototypes& shells,
                     Index count, Random& random, const Context& context);

}  // namespace fuzzyseg
