#include <cmath>

#include "cluster/rounds.hpp"
#include "cluster/shells.hpp"
#include "require.hpp"

namespace fuzzyseg {

template <class T>
ShellQuality describe_shells(const Points<T>& points, const Prototypes& shells,
                             const Context& context) {
  require(is_shell(shells.model.kind), "centres have no outline");
  std::vector<Label> labels(points.count);
  assign<T>(points, shells, labels.data(), nullptr, context);
  std::vector<std::vector<double>> members(shells.count());
  for (Index point = 0; point < points.count; ++point) {
    for (Index f = 0; f < points.features && labels[point] >= 0; ++f) {
      members[labels[point]].push_back(points.at(point, f));
    }
  }
  ShellQuality quality;
  for (Index k = 0; k < shells.count(); ++k) {
    const Prototypes shell{
        {shells.model.kind, 1}, shells.features, {shells.row(k), shells.row(k + 1)}};
    const Index count = std::ssize(members[k]) / points.features;
    const Points<double> own{members[k].data(), count, points.features, points.features, 1};
    const double sum = assign<double>(own, shell, labels.data(), nullptr, context);
    quality.residuals.push_back(count > 0 ? std::sqrt(sum / static_cast<double>(count)) : 0);
    quality.coverages.push_back(coverage(Spheroid::of(shell.model.kind, shell.values), members[k]));
  }
  return quality;
}

template ShellQuality describe_shells(const Points<float>&, const Prototypes&, const Context&);
template ShellQuality describe_shells(const Points<double>&, const Prototypes&, const Context&);

}  // namespace fuzzyseg
