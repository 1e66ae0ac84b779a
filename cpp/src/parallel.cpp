#include "parallel.hpp"

#include <atomic>
#include <chrono>
#include <exception>
#include <thread>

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

// Only the calling thread may be able to see a signal, so it looks until the others are done.
void keep_watch(const Context& context, const std::atomic<int>& working) {
  for (int looks = 0; context.cancelled && working > 0; ++looks) {
    check_cancelled(context);
    if (looks < 20'000) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
  }
}

}  // namespace

void check_cancelled(const Context& context) {
  if (context.cancelled && context.cancelled()) throw Cancelled();
}

void parallel_for(const Context& context, Index count, const std::function<void(Index)>& task) {
  std::atomic<Index> next = 0;
  std::atomic<int> working = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr failure;
  const auto catching = [&](const auto& action) noexcept {
    try {
      action();
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  };
  const std::thread::id caller = std::this_thread::get_id();
  const auto work = [&]() noexcept {
    ++working;
    catching([&] {
      for (Index index = next++; index < count && !failed; index = next++) {
        check_cancelled(context);
        task(index);
      }
    });
    --working;
    if (std::this_thread::get_id() == caller) catching([&] { keep_watch(context, working); });
  };
  int n_threads = count > 1 ? context.n_threads : 1;
  if (n_threads <= 0) n_threads = default_threads();
  // Even for few tasks the team keeps its size, or libgomp would end and restart its threads.
  n_threads > 1 ? run_team(n_threads, work) : work();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace fuzzyseg
