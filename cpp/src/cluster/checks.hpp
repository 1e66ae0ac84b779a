// Each throws std::invalid_argument.
#pragma once

#include "fuzzyseg/cluster.hpp"

namespace fuzzyseg {

void check_model(Model model, Index features);
void check_prototypes(const Prototypes& prototypes, Index features);
void check_stopping(Stopping stopping);

}  // namespace fuzzyseg
