// Connected components: strips of rows in parallel, then the seams between them.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "fuzzyseg/regions.hpp"
#include "parallel.hpp"
#include "regions/labels.hpp"
#include "regions/pixel_edges.hpp"
#include "regions/union_find.hpp"
#include "simd/kernels.hpp"

namespace fuzzyseg {
namespace {

struct Neighbor {
  Index dz, dy, dx;
};

// The neighbours in earlier rows.
std::vector<Neighbor> earlier_neighbors(bool diagonal) {
  if (!diagonal) return {{0, -1, 0}, {-1, 0, 0}};
  std::vector<Neighbor> neighbors;
  for (const Index dx : {0, -1, 1}) {
    neighbors.insert(neighbors.end(), {{0, -1, dx}, {-1, -1, dx}, {-1, 0, dx}, {-1, 1, dx}});
  }
  return neighbors;
}

// A Rule tells whether a pixel has data, and which of two runs of pixels belong together.
template <class Rule>
class Connector {
 public:
  Connector(const Grid& grid, bool diagonal, Rule rule, Label* parents)
      : grid_(grid),
        neighbors_(earlier_neighbors(diagonal)),
        rule_(std::move(rule)),
        parents_(parents),
        joined_(grid.width),
        pending_(grid.width) {}

  // Points each pixel at the start of its run.
  void start_row(Index row) {
    const Index first = row * grid_.width;
    joined_[0] = 0;
    rule_.join(first + 1, first, grid_.width - 1, joined_.data() + 1);
    Label start = 0;
    for (Index x = 0; x < grid_.width; ++x) {
      start = std::max(start, static_cast<Label>(first + x) & (joined_[x] - 1));
      parents_[first + x] = rule_.has_data(first + x) ? start : no_set;
    }
  }

  // Links a row to its neighbours among the rows [from, to).
  void link_row(Index row, Index from, Index to) {
    for (const auto& [dz, dy, dx] : neighbors_) {
      const Index y = row % grid_.height + dy;
      const Index other_row = row + dz * grid_.height + dy;
      if (y < 0 || y >= grid_.height || other_row < from || other_row >= to) continue;
      const Index skipped = dx < 0 ? 1 : 0;
      link(row * grid_.width + skipped, other_row * grid_.width + skipped + dx,
           grid_.width - std::abs(dx));
    }
  }

 private:
  void link(Index first, Index other, Index count) {
    if (count == 0) return;
    rule_.join(first, other, count, joined_.data());
    const Label* here = parents_ + first;
    const Label* there = parents_ + other;
    // Most links only repeat the one to their left.
    for (Index x = count - 1; x > 0; --x) {
      joined_[x] &=
          ~(joined_[x - 1] & Label{here[x] == here[x - 1]} & Label{there[x] == there[x - 1]});
    }
    Index n_pending = 0;
    for (Index x = 0; x < count; ++x) {
      pending_[n_pending] = static_cast<Label>(x);
      n_pending += joined_[x];
    }
    for (Index i = 0; i < n_pending; ++i) unite(parents_, here[pending_[i]], there[pending_[i]]);
  }

  Grid grid_;
  std::vector<Neighbor> neighbors_;
  Rule rule_;
  Label* parents_;
  std::vector<Label> joined_;  // 0 or 1
  std::vector<Label> pending_;
};

template <class Rule>
Label connect(const Grid& grid, bool diagonal, const Rule& rule, Label* labels,
              const Context& context) {
  const Index reach = grid.depth > 1 ? grid.height + 1 : 1;  // in rows
  const Blocks strips{grid.rows(), std::max(row_blocks(grid).size, 16 * reach)};
  strips.run(context, [&](Index, Index begin, Index end) {
    Connector connector(grid, diagonal, rule, labels);
    for (Index row = begin; row < end; ++row) {
      if (row % 256 == 255) check_cancelled(context);
      connector.start_row(row);
      connector.link_row(row, begin, row);
    }
  });
  Connector connector(grid, diagonal, rule, labels);
  for (Index seam = strips.size; seam < grid.rows(); seam += strips.size) {
    for (Index row = seam; row < std::min(seam + reach, grid.rows()); ++row) {
      connector.link_row(row, 0, seam);
    }
  }
  return number_sets(labels, grid.size());
}

struct EqualValues {
  const Label* values;

  [[nodiscard]] bool has_data(Index pixel) const { return values[pixel] != 0; }
  void join(Index first, Index other, Index count, Label* joined) const {
    const Label* here = values + first;
    const Label* there = values + other;
    for (Index x = 0; x < count; ++x) joined[x] = Label{here[x] == there[x]} & Label{here[x] != 0};
  }
};

struct CloseModes {
  Planes<const float> modes;
  float tolerance2;
  std::vector<float> contrasts2;

  [[nodiscard]] bool has_data(Index pixel) const { return !std::isnan(modes.data[pixel]); }
  void join(Index first, Index other, Index count, Label* joined) {
    simd::kernels().contrast(modes.data + first, modes.data + other, modes.channels,
                             modes.grid.size(), count, contrasts2.data());
    for (Index x = 0; x < count; ++x) joined[x] = contrasts2[x] <= tolerance2 ? 1 : 0;
  }
};

}  // namespace

Label label_pieces(const Label* values, Grid grid, bool diagonal, Label* labels,
                   const Context& context) {
  return connect(grid, diagonal, EqualValues{values}, labels, context);
}

Label label_modes(const Planes<const float>& modes, double tolerance, Label* labels,
                  const Context& context) {
  require(tolerance >= 0, "the tolerance must be 0 or more");
  const CloseModes rule{modes, squared_tolerance(tolerance), std::vector<float>(modes.grid.width)};
  return connect(modes.grid, false, rule, labels, context);
}

void relabel(std::span<const Label> labels, std::span<const Label> table, Label* result,
             const Context& context) {
  std::vector<Label> with_zero(table.size() + 1);
  std::ranges::copy(table, with_zero.begin() + 1);
  Blocks{std::ssize(labels), 262'144}.run(context, [&](Index, Index begin, Index end) {
    check_labels(&labels[begin], end - begin, static_cast<Label>(table.size()));
    for (Index pixel = begin; pixel < end; ++pixel) result[pixel] = with_zero[labels[pixel]];
  });
}

}  // namespace fuzzyseg
