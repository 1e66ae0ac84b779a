#pragma once

#include <type_traits>

#include "fuzzyseg/views.hpp"

namespace fuzzyseg {

// Calls function(value), as a constant if it is one of the Usual. The compiler can then unroll a
// loop of that length, or use vectors at that stride.
template <Index... Usual, class Function>
void with_known(Index value, const Function& function) {
  if (!((value == Usual && (function(std::integral_constant<Index, Usual>{}), true)) || ...))
    function(value);
}

}  // namespace fuzzyseg
