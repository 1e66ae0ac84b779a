#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <cstdint>

#include "fuzzyseg/cluster.hpp"
#include "parallel.hpp"
#include "require.hpp"

namespace fuzzyseg {
namespace {

// Counts values in a table of open addresses.
class Tally {
 public:
  explicit Tally(Index limit)
      : limit_(limit), slots_(std::bit_ceil(static_cast<std::size_t>(2 * limit + 2))) {}

  // Returns false once there are more distinct values than the limit.
  bool add(float value, double count) {
    const auto hash = std::uint64_t{std::bit_cast<std::uint32_t>(value)} * 0x9E3779B97F4A7C15U;
    std::size_t place = hash >> 40 & (slots_.size() - 1);
    while (slots_[place].count > 0 && slots_[place].value != value)
      place = (place + 1) & (slots_.size() - 1);
    n_distinct_ += slots_[place].count == 0 ? 1 : 0;
    slots_[place] = {value, slots_[place].count + count};
    return n_distinct_ <= limit_;
  }

  [[nodiscard]] std::vector<CountedValue> sorted() const {
    std::vector<CountedValue> values = slots_;
    std::erase_if(values, [](const CountedValue& slot) { return slot.count == 0; });
    std::ranges::sort(values, {}, &CountedValue::value);
    return values;
  }

 private:
  Index limit_;
  Index n_distinct_ = 0;
  std::vector<CountedValue> slots_;
};

}  // namespace

std::vector<CountedValue> count_values(std::span<const float> values, Index limit,
                                       const Context& context) {
  require(limit >= 0 && limit <= 1 << 20, "the limit must be from 0 to 2^20");
  const Blocks blocks{std::ssize(values), std::max<Index>(1 << 20, 64 * limit)};
  std::vector<std::vector<CountedValue>> parts(blocks.number());
  std::atomic<bool> too_many = false;
  blocks.run(context, [&](Index block, Index begin, Index end) {
    Tally tally(limit);
    for (Index i = begin; i < end && !too_many.load(std::memory_order_relaxed); ++i) {
      while (i < end && std::isnan(values[i])) ++i;
      if (i < end && !tally.add(values[i] + 0.0F, 1)) too_many = true;  // adding 0 turns -0 into 0
    }
    parts[block] = tally.sorted();
  });
  Tally tally(limit);
  for (const auto& part : parts) {
    for (const auto [value, count] : part) {
      if (too_many || !tally.add(value, count)) return {};
    }
  }
  return tally.sorted();
}

}  // namespace fuzzyseg
