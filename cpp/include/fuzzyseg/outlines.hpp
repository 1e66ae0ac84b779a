// Moves the outlines of regions to where the pixels say they are.
#pragma once

#include "fuzzyseg/context.hpp"
#include "fuzzyseg/views.hpp"

namespace fuzzyseg {

// Gives each fine pixel that has data the label that most of the coarse pixels around it have,
// counting those that are near it and like it the most. Colours `tolerance` apart count a quarter.
void enlarge_labels(const Planes<const float>& coarse, const Label* coarse_labels,
                    const Planes<const float>& fine, double tolerance, Label* labels,
                    const Context& context);

// Replaces each label by the median of those within `radius` pixels, weighted by likeness as above.
// Whatever range of labels holds most of the weight holds the median. So if labels are in the
// order of a tree's leaves, this straightens the outlines at every level of the tree at once.
// Labels are below 2^23, and pixels without data get 0.
void smooth_labels(const Planes<const float>& features, const Label* labels, double radius,
                   double tolerance, Label* smoothed, const Context& context);

}  // namespace fuzzyseg
