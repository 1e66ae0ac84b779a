#include "parallel.hpp"

#include <atomic>
#include <exception>

#ifdef _OPENMP
#include <omp.h>
#endif
#if defined(_OPENMP) && defined(__linux__)
#include <pthread.h>

#include <fstream>
#include <sstream>
#include <string>
#endif

namespace fuzzyseg {
namespace {

#if defined(_OPENMP) && defined(__linux__)
// The kernel's own record, since the fork may have come before this library was loaded.
bool forked_without_exec() {
  std::string line;
  std::getline(std::ifstream("/proc/self/stat"), line);
  std::istringstream fields(line.substr(line.rfind(')') + 1));
  std::string skipped;
  for (int field = 3; field < 9; ++field) fields >> skipped;
  constexpr unsigned long fork_no_exec = 0x40;
  unsigned long flags = 0;
  return !(fields >> flags) || (flags & fork_no_exec) != 0;
}

bool in_forked_child() {
  static bool forked = [] {
    pthread_atfork(nullptr, nullptr, [] { forked = true; });
    return forked_without_exec();
  }();
  return forked;
}
#elif defined(_OPENMP)
bool in_forked_child() { return false; }
#endif

template <class Work>
void run_team([[maybe_unused]] int n_threads, const Work& work) {
#ifdef _OPENMP
  if (in_forked_child()) {
    // libgomp would wait for ever on the parent's pool. A nested team gets new threads instead.
#pragma omp parallel num_threads(1)
#pragma omp parallel num_threads(n_threads)
    work();
    return;
  }
#pragma omp parallel num_threads(n_threads)
#endif
  work();
}

}  // namespace

#ifdef _OPENMP
int default_threads() { return omp_get_max_threads(); }
int openmp_version() { return _OPENMP; }
#else
int default_threads() { return 1; }
int openmp_version() { return 0; }
#endif

void check_cancelled(const Context& context) {
  if (context.cancelled && context.cancelled()) throw Cancelled();
}

void parallel_for(const Context& context, Index count, const std::function<void(Index)>& task) {
  std::atomic<Index> next = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr failure;
  const auto work = [&]() noexcept {
    try {
      for (Index index = next++; index < count && !failed; index = next++) {
        check_cancelled(context);
        task(index);
      }
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  };
  const int n_threads = context.n_threads > 0 ? context.n_threads : default_threads();
  if (n_threads > 1 && count > 1) {
    run_team(static_cast<int>(std::min<Index>(n_threads, count)), work);
  } else {
    work();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace fuzzyseg
