// Shortest augmenting paths (Jonker and Volgenant 1987). Each search touches only the columns that
// it reaches, which for regions are a few nearby. SciPy's takes time for every column in each.
#include "fuzzyseg/matching.hpp"

#include <algorithm>
#include <limits>
#include <queue>
#include <utility>

#include "parallel.hpp"
#include "require.hpp"

namespace fuzzyseg {
namespace {

constexpr Index none = -1;
constexpr double far = std::numeric_limits<double>::infinity();

class Matcher {
 public:
  Matcher(std::span<const Label> rows, std::span<const Label> columns,
          std::span<const double> gains)
      : rows_(rows),
        columns_(columns),
        gains_(gains),
        state_(Index{std::ranges::max(columns)} + 1),
        chosen_(Index{rows.back()} + 1, none) {}

  // Gives the row a column, if that gains more than the rows that must then move lose.
  void add(Label row) {
    Queue queue;
    best_end_ = {0, row, none};
    reach_from(row, 0, queue);
    std::vector<Label> settled;
    while (!queue.empty() && queue.top().first < best_end_.distance) {
      const auto [distance, column] = queue.top();
      queue.pop();
      if (std::exchange(state_[column].settled, true)) continue;
      settled.push_back(column);
      const Index held = state_[column].owner;
      const double if_left_alone = distance + gains_[held] - state_[column].price;
      if (if_left_alone < best_end_.distance) best_end_ = {if_left_alone, rows_[held], none};
      reach_from(rows_[held], if_left_alone, queue);
    }
    for (const Label column : settled)
      state_[column].price += best_end_.distance - state_[column].distance;
    shift_along_path();
    for (const Label column : std::exchange(reached_, {}))
      state_[column].distance = far, state_[column].settled = false;
  }

  [[nodiscard]] std::vector<Index> entries() const {
    std::vector<Index> entries = chosen_;
    std::erase(entries, none);
    return entries;
  }

 private:
  using Queue = std::priority_queue<std::pair<double, Label>, std::vector<std::pair<double, Label>>,
                                    std::greater<>>;
  struct Column {
    Index owner = none;  // an entry
    double price = 0;
    double distance = far;
    Index via = none;
    bool settled = false;
  };
  // A path ends at a row that takes a free column, or none.
  struct End {
    double distance;
    Label row;
    Index entry;
  };

  void reach_from(Label row, double base, Queue& queue) {
    for (Index entry = std::ranges::lower_bound(rows_, row) - rows_.begin();
         entry < std::ssize(rows_) && rows_[entry] == row; ++entry) {
      Column& column = state_[columns_[entry]];
      const double distance = base - gains_[entry] + column.price;
      if (column.owner == none) {
        if (distance < best_end_.distance) best_end_ = {distance, row, entry};
      } else if (!column.settled && distance < column.distance) {
        column.distance = distance, column.via = entry;
        reached_.push_back(columns_[entry]);
        queue.emplace(distance, columns_[entry]);
      }
    }
  }

  void shift_along_path() {
    Label row = best_end_.row;
    for (Index entry = best_end_.entry;; row = rows_[entry]) {
      const Index given_up = std::exchange(chosen_[row], entry);
      if (entry != none) state_[columns_[entry]].owner = entry;
      if (given_up == none) return;
      entry = state_[columns_[given_up]].via;
    }
  }

  std::span<const Label> rows_, columns_;
  std::span<const double> gains_;
  std::vector<Column> state_;
  std::vector<Index> chosen_;  // each row's entry
  std::vector<Label> reached_;
  End best_end_{};
};

}  // namespace

std::vector<Index> best_matching(std::span<const Label> rows, std::span<const Label> columns,
                                 std::span<const double> gains, const Context& context) {
  require(columns.size() == rows.size() && gains.size() == rows.size(),
          "the lists differ in length");
  if (rows.empty()) return {};
  require(std::ranges::is_sorted(rows) && rows.front() >= 0 && std::ranges::min(columns) >= 0,
          "rows must be sorted, and indices not negative");
  Matcher matcher(rows, columns, gains);
  for (Index entry = 0; entry < std::ssize(rows); ++entry) {
    if (entry > 0 && rows[entry] == rows[entry - 1]) continue;
    check_cancelled(context);
    matcher.add(rows[entry]);
  }
  return matcher.entries();
}

}  // namespace fuzzyseg
