// How many threads a kernel uses unless it is told.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <string>

#ifdef _OPENMP
#include <omp.h>
#endif

#include "fuzzyseg/context.hpp"

namespace fuzzyseg {
namespace {

constexpr int unlimited = std::numeric_limits<int>::max();

// Version 2 has both numbers in one file. No limit is "max" there, and -1 in version 1.
int quota_of(const std::string& group) {
  double time = 0, period = 0;
  if (!(std::ifstream(group + "/cpu.max") >> time >> period)) {
    std::ifstream(group + "/cpu.cfs_quota_us") >> time;
    std::ifstream(group + "/cpu.cfs_period_us") >> period;
  }
  return time > 0 && period > 0 ? static_cast<int>(std::ceil(time / period)) : unlimited;
}

}  // namespace

int cpu_quota(const std::string& root) {
  int cores = unlimited;
  std::ifstream groups(root + "/proc/self/cgroup");
  // Each line is number:controllers:path, and a limit on any group above counts too.
  for (std::string number, controllers, path; std::getline(groups, number, ':') &&
                                              std::getline(groups, controllers, ':') &&
                                              std::getline(groups, path);) {
    if (!controllers.empty() && ("," + controllers + ",").find(",cpu,") == std::string::npos)
      continue;
    const std::string mount =
        root + (controllers.empty() ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu");
    for (path += '/'; path.find('/') != std::string::npos;) {
      path.erase(path.rfind('/'));
      cores = std::min(cores, quota_of(mount + path));
    }
  }
  return cores;
}

#ifdef _OPENMP
int default_threads() {
  static const bool is_set = std::getenv("OMP_NUM_THREADS") != nullptr;
  static const int quota = cpu_quota("");
  if (is_set) return omp_get_max_threads();
  return std::min({omp_get_max_threads(), omp_get_num_procs(), quota});
}
int openmp_version() { return _OPENMP; }
#else
int default_threads() { return 1; }
int openmp_version() { return 0; }
#endif

}  // namespace fuzzyseg
