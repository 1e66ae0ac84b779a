#include <cmath>

#include "cluster/rounds.hpp"
#include "cluster/shells.hpp"
#include "parallel.hpp"
#include "require.hpp"

namespace fuzzyseg {

template <class T>
ShellQuality describe_shells(const Points<T>& points, const Prototypes& shells,
                             const Context& context) {
  require(is_shell(shells.model.kind), "centres have no outline");
  std::vector<Label> labels(points.count);
  assign<T>(points, shells, labels.data(), nullptr, context);
  std::vector<std::vector<Index>> members(shells.count());
  for (Index point = 0; point < points.count; ++point) {
    if (labels[point] >= 0) members[labels[point]].push_back(point);
  }
  ShellQuality quality;
  for (Index k = 0; k < shells.count(); ++k) {
    Prototypes shell = shells.only(k);
    shell.model = {shell.model.kind, 1};
    const Index count = std::ssize(members[k]);
    std::vector<double> own(count * points.features);
    for (Index i = 0; i < count; ++i) {
      check_now_and_then(context, i);
      for (Index f = 0; f < points.features; ++f)
        own[i * points.features + f] = points.at(members[k][i], f);
    }
    const double sum = assign<double>({own.data(), count, points.features, points.features, 1},
                                      shell, labels.data(), nullptr, context);
    quality.residuals.push_back(count > 0 ? std::sqrt(sum / static_cast<double>(count)) : 0);
    quality.coverages.push_back(coverage(Spheroid::of(shell.model.kind, shell.values), own));
  }
  return quality;
}

template ShellQuality describe_shells(const Points<float>&, const Prototypes&, const Context&);
template ShellQuality describe_shells(const Points<double>&, const Prototypes&, const Context&);

}  // namespace fuzzyseg
