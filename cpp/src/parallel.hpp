// The one place where threads start.
#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <vector>

#include "fuzzyseg/context.hpp"
#include "fuzzyseg/views.hpp"

namespace fuzzyseg {

constexpr Index divide_up(Index count, Index size) { return (count + size - 1) / size; }

void check_cancelled(const Context& context);

// For each step of a long serial loop.
inline void check_now_and_then(const Context& context, Index step) {
  if (step % 65'536 == 0) check_cancelled(context);
}

// The order `less`, for a long sort that can be cancelled. `steps` outlives the sort's copies of
// it.
template <class Less>
auto polling(const Context& context, Index& steps, Less less) {
  return [&context, &steps, less](const auto& first, const auto& second) {
    check_now_and_then(context, ++steps);
    return less(first, second);
  };
}

// The same context on one thread, for work inside a task.
inline Context serial(const Context& context) { return {1, context.cancelled}; }

// The context for a job of about this many scalar operations: a small job would spend longer
// waking a thread than working.
inline Context sized_for(const Context& context, Index operations) {
  return operations < 200'000 ? serial(context) : context;
}

// Runs task(0) to task(count - 1) in any order, then rethrows the first exception of any.
void parallel_for(const Context& context, Index count, const std::function<void(Index)>& task);

// Consecutive pieces of [0, count). They do not depend on the thread count, so neither do sums
// that are made per block and added in block order.
struct Blocks {
  Index count;
  Index size;

  [[nodiscard]] Index number() const { return divide_up(count, size); }

  // Calls task(block, begin, end) for each block.
  template <class Task>
  void run(const Context& context, const Task& task) const {
    parallel_for(context, number(), [&](Index block) {
      task(block, block * size, std::min(count, (block + 1) * size));
    });
  }
};

// For sums over a grid's regions. Each block has its own, so many regions get few blocks.
inline Index blocks_for_regions(Index pixels, Label regions) {
  return std::clamp<Index>(pixels / (8 * Index{regions} + 32'768), 1, 8);
}

// Adds the blocks' sums in order.
template <class T>
std::vector<T> total_of(std::vector<std::vector<T>> parts) {
  for (const std::vector<T>& part : std::span(parts).subspan(1))
    std::ranges::transform(parts[0], part, parts[0].begin(), std::plus{});
  return std::move(parts[0]);
}

// Whole rows, about 32,768 pixels a block.
inline Blocks row_blocks(const Grid& grid) {
  return {checked(grid).rows(), divide_up(32'768, grid.width)};
}

}  // namespace fuzzyseg
