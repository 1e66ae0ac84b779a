// A multiscale eigensolver. The graph is halved until it is tiny and solved there. Each finer level
// refines the vector by LOBPCG (Knyazev 2001), with a multigrid cycle as the preconditioner.
// Time and memory are linear in the edges, and nothing is random.
#include "regions/fiedler.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>

#include "linalg.hpp"
#include "parallel.hpp"

namespace fuzzyseg {
namespace {

using Vector = std::vector<double>;

constexpr Index dense_size = 10;
constexpr int max_rounds = 100;
// A correction that is constant on each part falls short by a steady factor.
constexpr double overcorrection = 1.3;

// Joins each node to its strongest neighbour, preferring one that is still alone.
Partition pair_nodes(const Graph& graph) {
  Partition pairs{std::vector<Label>(graph.size(), -1)};
  for (Index node = 0; node < graph.size(); ++node) {
    if (pairs.parts[node] >= 0) continue;
    const auto appeal = [&](const Link& link) {
      return pairs.parts[link.to] < 0 ? 3 * link.weight : link.weight;
    };
    const Label partner = std::ranges::max(graph.links_of(node), {}, appeal).to;
    if (pairs.parts[partner] < 0) pairs.parts[partner] = pairs.count++;
    pairs.parts[node] = pairs.parts[partner];
  }
  return pairs;
}

double neighbor_sum(const Graph& graph, Index node, const Vector& values) {
  double sum = 0;
  for (const Link& link : graph.links_of(node)) sum += link.weight * values[link.to];
  return sum;
}

// (D - W) values, from differences, which lose nothing when the values are nearly equal.
void apply_laplacian(const Graph& graph, const Vector& values, Vector& result) {
  for (Index node = 0; node < graph.size(); ++node) {
    double sum = 0;
    for (const Link& link : graph.links_of(node))
      sum += link.weight * (values[node] - values[link.to]);
    result[node] = sum;
  }
}

Vector solve_densely(const Graph& graph) {
  Matrix normalized(graph.size());
  for (Index node = 0; node < graph.size(); ++node) {
    normalized(node, node) = graph.degrees[node] / graph.masses[node];
    for (const Link& link : graph.links_of(node)) {
      const double entry = link.weight / std::sqrt(graph.masses[node] * graph.masses[link.to]) / 2;
      normalized(node, link.to) -= entry;
      normalized(link.to, node) -= entry;
    }
  }
  Vector vector = eigenpairs(normalized)[1].vector;
  for (Index node = 0; node < graph.size(); ++node) vector[node] /= std::sqrt(graph.masses[node]);
  return vector;
}

class Multigrid {
 public:
  Multigrid(const Graph& finest, const Context& context) : context_(context) {
    levels_.push_back({&finest});
    while (levels_.back().graph->size() > 1) {
      Level& level = levels_.back();
      level.pairs = pair_nodes(*level.graph);
      check_cancelled(context);
      level.inverse_degrees = level.graph->degrees;
      for (double& degree : level.inverse_degrees) degree = 1 / degree;
      check_cancelled(context);
      levels_.push_back(
          {&coarse_graphs_.emplace_back(contract(*level.graph, level.pairs, context))});
    }
    for (Level& level : levels_) {
      check_cancelled(context);
      level.load = level.response = Vector(level.graph->size());
    }
  }

  [[nodiscard]] const Graph& graph(Index depth) const { return *levels_[depth].graph; }
  [[nodiscard]] const Partition& pairs(Index depth) const { return levels_[depth].pairs; }
  Vector& load(Index depth) { return levels_[depth].load; }

  // Roughly solves (D - W) response = load, by one symmetric V-cycle of Gauss-Seidel sweeps.
  Vector& solve(Index depth) {
    Level& level = levels_[depth];
    const Graph& nodes = *level.graph;
    Vector& response = level.response;
    std::ranges::fill(response, 0);
    if (nodes.size() == 1) return response;
    const auto relax = [&](Index node) {
      check_now_and_then(context_, node + 1);
      response[node] =
          (level.load[node] + neighbor_sum(nodes, node, response)) * level.inverse_degrees[node];
    };
    for (Index node = 0; node < nodes.size(); ++node) relax(node);
    Vector& coarse_load = load(depth + 1);
    std::ranges::fill(coarse_load, 0);
    for (Index node = 0; node < nodes.size(); ++node) {
      coarse_load[level.pairs.parts[node]] += level.load[node] +
                                              neighbor_sum(nodes, node, response) -
                                              nodes.degrees[node] * response[node];
    }
    const Vector& correction = solve(depth + 1);
    for (Index node = 0; node < nodes.size(); ++node) {
      response[node] += overcorrection * correction[level.pairs.parts[node]];
    }
    for (Index node = nodes.size() - 1; node >= 0; --node) relax(node);
    return response;
  }

 private:
  struct Level {
    const Graph* graph;
    Partition pairs = {};
    Vector inverse_degrees = {}, load = {}, response = {};
  };
  const Context& context_;
  std::deque<Graph> coarse_graphs_;
  std::vector<Level> levels_;
};

// The mix of a few vectors with the lowest Rayleigh quotient, given their products under D - W
// (stiffness) and D (mass). Vectors that depend on the others are ignored.
Eigenpair lowest_mix(const Matrix& stiffness, Matrix mass) {
  const Index size = mass.size();
  Vector scales(size);
  for (Index i = 0; i < size; ++i) scales[i] = mass(i, i) > 0 ? 1 / std::sqrt(mass(i, i)) : 0;
  for (Index i = 0; i < size; ++i) {
    for (Index j = 0; j < size; ++j) mass(i, j) *= scales[i] * scales[j];
  }
  std::vector<Vector> basis;
  for (auto& [value, vector] : eigenpairs(mass)) {
    if (value < 1e-9) continue;
    for (Index i = 0; i < size; ++i) vector[i] *= scales[i] / std::sqrt(value);
    basis.push_back(std::move(vector));
  }
  Matrix projected(std::ssize(basis));
  for (Index a = 0; a < projected.size(); ++a) {
    for (Index b = 0; b < projected.size(); ++b) {
      for (Index i = 0; i < size; ++i) {
        for (Index j = 0; j < size; ++j)
          projected(a, b) += basis[a][i] * stiffness(i, j) * basis[b][j];
      }
    }
  }
  const Eigenpair lowest = eigenpairs(projected).at(0);
  Eigenpair mix{lowest.value, Vector(size)};
  for (Index a = 0; a < projected.size(); ++a) {
    for (Index i = 0; i < size; ++i) mix.vector[i] += lowest.vector[a] * basis[a][i];
  }
  return mix;
}

// Takes out the first eigenvector, which is constant.
void remove_mean(const Graph& graph, Vector& values) {
  double sum = 0, total = 0;
  for (Index node = 0; node < graph.size(); ++node) {
    sum += graph.masses[node] * values[node];
    total += graph.masses[node];
  }
  const double mean = sum / total;
  for (double& value : values) value -= mean;
}

void refine(Multigrid& multigrid, Index depth, double tol, Vector& vector, const Context& context) {
  const Graph& graph = multigrid.graph(depth);
  const Index size = graph.size();
  // Each "bent" vector is D - W times its namesake.
  Vector bent, last_step, bent_last_step, bent_search;
  for (Vector* fresh : {&bent, &last_step, &bent_last_step, &bent_search}) {
    fresh->resize(size);
    check_cancelled(context);
  }
  remove_mean(graph, vector);
  apply_laplacian(graph, vector, bent);
  check_cancelled(context);
  double energy = 0, norm = 0;
  for (Index node = 0; node < size; ++node) {
    energy += vector[node] * bent[node];
    norm += vector[node] * graph.masses[node] * vector[node];
  }
  double value = energy / norm;
  for (int round = 0; round < max_rounds; ++round) {
    check_cancelled(context);
    Vector& residual = multigrid.load(depth);
    for (Index node = 0; node < size; ++node) {
      residual[node] = bent[node] - value * graph.masses[node] * vector[node];
    }
    Vector& search = multigrid.solve(depth);
    check_cancelled(context);
    remove_mean(graph, search);
    apply_laplacian(graph, search, bent_search);

    std::array<std::array<double, 3>, 3> energies{}, norms{};
    for (Index node = 0; node < size; ++node) {
      check_now_and_then(context, node);
      const std::array plain{vector[node], search[node], last_step[node]};
      const std::array bents{bent[node], bent_search[node], bent_last_step[node]};
      for (Index i = 0; i < 3; ++i) {
        for (Index j = 0; j <= i; ++j) {
          energies[i][j] += plain[i] * bents[j];
          norms[i][j] += plain[i] * graph.masses[node] * plain[j];
        }
      }
    }
    Matrix stiffness(3), mass(3);
    for (Index i = 0; i < 3; ++i) {
      for (Index j = 0; j <= i; ++j) {
        stiffness(i, j) = stiffness(j, i) = energies[i][j];
        mass(i, j) = mass(j, i) = norms[i][j];
      }
    }
    const auto [lowered, mix] = lowest_mix(stiffness, mass);
    for (Index node = 0; node < size; ++node) {
      last_step[node] = mix[1] * search[node] + mix[2] * last_step[node];
      bent_last_step[node] = mix[1] * bent_search[node] + mix[2] * bent_last_step[node];
      vector[node] = mix[0] * vector[node] + last_step[node];
      bent[node] = mix[0] * bent[node] + bent_last_step[node];
    }
    if (value - lowered <= tol * lowered) return;
    value = lowered;
  }
}

Vector solve_from(Multigrid& multigrid, Index depth, double tol, const Context& context) {
  const Graph& graph = multigrid.graph(depth);
  Vector vector(graph.size());
  const Partition& pairs = multigrid.pairs(depth);
  if (graph.size() <= dense_size) return solve_densely(graph);
  if (pairs.count > 1) {
    const Vector coarse = solve_from(multigrid, depth + 1, tol, context);
    for (Index node = 0; node < graph.size(); ++node) vector[node] = coarse[pairs.parts[node]];
  } else {
    // A star contracts to a point. Start from its most loosely held node.
    const auto hold = [&](Index node) { return graph.degrees[node] / graph.masses[node]; };
    Index loosest = 0;
    for (Index node = 1; node < graph.size(); ++node) {
      if (hold(node) < hold(loosest)) loosest = node;
    }
    vector[loosest] = 1;
  }
  refine(multigrid, depth, tol, vector, context);
  return vector;
}

}  // namespace

std::vector<double> fiedler_vector(const Graph& graph, double tol, const Context& context) {
  Multigrid multigrid(graph, context);
  Vector vector = solve_from(multigrid, 0, tol, context);
  if (vector.front() > 0) {
    for (double& value : vector) value = -value;
  }
  return vector;
}

}  // namespace fuzzyseg
