#include "fuzzyseg/cluster.hpp"

#include <algorithm>

#include "arrays.hpp"

namespace fuzzyseg::bindings {
namespace {

using Weights = std::optional<py::array>;

using ModelTuple = std::tuple<Kind, double, double, double, double>;

Model model_of(const ModelTuple& model) {
  return std::apply([](auto... fields) { return Model{fields...}; }, model);
}

// Calls function(points) for a table of float32 or float64.
template <class Function>
auto with_points(const py::array& table, const Weights& weights, const Function& function) {
  check(table.ndim() == 2, "points must be a table");
  return with_dtype<float, double>(table, [&]<class T>(T) {
    Points<T> points{static_cast<const T*>(table.data()), table.shape(0), table.shape(1),
                     stride_of(table, 0), stride_of(table, 1)};
    Dense<T> dense_weights;
    if (weights) {
      dense_weights = Dense<T>(*weights);
      check(dense_weights.size() == points.count, "there must be a weight for each point");
      points.weights = dense_weights.data();
    }
    return function(points);
  });
}

Prototypes prototypes_of(Model model, Index features, const Dense<double>& rows) {
  const Prototypes prototypes{model, features, {rows.data(), rows.data() + rows.size()}};
  check(rows.ndim() == 2 && rows.shape(1) == prototypes.width(), "prototypes have the wrong shape");
  return prototypes;
}

Dense<double> rows_of(const Prototypes& prototypes) {
  return Dense<double>({prototypes.count(), prototypes.width()}, prototypes.values.data());
}

py::tuple tuple_of(const Fit& fit) {
  return py::make_tuple(rows_of(fit.prototypes), fit.prototypes.model.noise_distance, fit.n_iter,
                        fit.converged, array_of(fit.history));
}

py::tuple fit_points(const py::array& table, const Weights& weights, const ModelTuple& model,
                     Index n_clusters, int n_init, std::uint64_t seed, int max_iter, double tol,
                     int n_threads) {
  return tuple_of(with_points(table, weights, [&](const auto& points) {
    return run(n_threads, [&](const Context& context) {
      return fit(points, model_of(model), n_clusters, {n_init, seed}, {max_iter, tol, true},
                 context);
    });
  }));
}

py::tuple fit_points_from(const py::array& table, const Weights& weights, const ModelTuple& model,
                          const Dense<double>& rows, bool momentum, int max_iter, double tol,
                          int n_threads) {
  return tuple_of(with_points(table, weights, [&](const auto& points) {
    const Prototypes start = prototypes_of(model_of(model), points.features, rows);
    return run(n_threads, [&](const Context& context) {
      return fit_from(points, start, {max_iter, tol, momentum}, context);
    });
  }));
}

py::tuple assign_points(const py::array& table, const Weights& weights, const ModelTuple& model,
                        const Dense<double>& rows, bool with_memberships, int n_threads) {
  return with_points(table, weights, [&]<class T>(const Points<T>& points) -> py::tuple {
    const Prototypes prototypes = prototypes_of(model_of(model), points.features, rows);
    Dense<Label> labels(points.count);
    Dense<T> memberships({with_memberships ? prototypes.count() : 0, points.count});
    Label* label_data = labels.mutable_data();
    T* membership_data = with_memberships ? memberships.mutable_data() : nullptr;
    const double objective = run(n_threads, [&](const Context& context) {
      return assign(points, prototypes, label_data, membership_data, context);
    });
    return py::make_tuple(labels, memberships, objective);
  });
}

Dense<double> accumulate_points(const py::array& table, const Weights& weights,
                                const ModelTuple& model, const Dense<double>& rows, int n_threads) {
  return array_of(with_points(table, weights, [&](const auto& points) {
    const Prototypes prototypes = prototypes_of(model_of(model), points.features, rows);
    return run(n_threads,
               [&](const Context& context) { return accumulate(points, prototypes, context); });
  }));
}

Dense<double> update_rows(const ModelTuple& model, Index features, const Dense<double>& rows,
                          const Dense<double>& sums) {
  return rows_of(update(prototypes_of(model_of(model), features, rows), span_of(sums)));
}

py::tuple describe(const py::array& table, const ModelTuple& model, const Dense<double>& rows,
                   int n_threads) {
  const ShellQuality quality = with_points(table, {}, [&](const auto& points) {
    const Prototypes shells = prototypes_of(model_of(model), points.features, rows);
    return run(n_threads,
               [&](const Context& context) { return describe_shells(points, shells, context); });
  });
  return py::make_tuple(array_of(quality.residuals), array_of(quality.coverages));
}

py::tuple counted(const Dense<float>& values, Index limit, int n_threads) {
  std::vector<float> distinct, counts;
  for (const auto [value, count] : run(n_threads, [&](const Context& context) {
         return count_values(span_of(values), limit, context);
       })) {
    distinct.push_back(value);
    counts.push_back(static_cast<float>(count));
  }
  return py::make_tuple(array_of(distinct), array_of(counts));
}

py::tuple modes_of_points(const py::array& table, double bandwidth, int max_iter, double tol,
                          int n_threads) {
  return tuple_of(with_points(table, {}, [&](const auto& points) {
    return run(n_threads, [&](const Context& context) {
      return find_modes(points, bandwidth, {max_iter, tol}, context);
    });
  }));
}

}  // namespace

void bind_cluster(py::module_& module) {
  py::native_enum<Kind>(module, "Kind", "enum.Enum")
      .value("center", Kind::center)
      .value("paper_ring", Kind::paper_ring)
      .value("paper_ellipse", Kind::paper_ellipse)
      .value("geometric_ring", Kind::geometric_ring)
      .value("geometric_ellipse", Kind::geometric_ellipse)
      .value("adaptive_center", Kind::adaptive_center)
      .finalize();
  module.attr("shell_starts") = shell_starts;
  module.attr("max_shell_features") = max_shell_features;
  module.attr("max_adaptive_features") = max_adaptive_features;
  module.def("count_values", &counted);
  module.def("fit", &fit_points);
  module.def("fit_from", &fit_points_from);
  module.def("assign", &assign_points);
  module.def("accumulate", &accumulate_points);
  module.def("update", &update_rows);
  module.def("describe_shells", &describe);
  module.def("find_modes", &modes_of_points);
}

}  // namespace fuzzyseg::bindings
