#include "parallel.hpp"

#include <atomic>
#include <chrono>
#include <exception>
#include <thread>
#include <vector>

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

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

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

// Calls work(member) on each thread. Member 0 is the caller.
template <class Work>
void run_team([[maybe_unused]] int n_threads, const Work& work) {
#ifdef _OPENMP
  if (in_forked_child()) {
    // libgomp would wait for ever on the parent's pool. A nested team gets new threads instead.
#pragma omp parallel num_threads(1)
#pragma omp parallel num_threads(n_threads)
    work(omp_get_thread_num());
    return;
  }
#pragma omp parallel num_threads(n_threads)
  work(omp_get_thread_num());
#else
  work(0);
#endif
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

// The tasks of one parallel_for. They are dealt out like cards, so that round after round a block
// meets the core that has it in its cache. A thread that is done helps the others.
class Tasks {
 public:
  Tasks(const Context& context, Index count, const std::function<void(Index)>& task)
      : context_(context), count_(count), task_(task) {}

  // Runs tasks on this thread for about this long. Returns whether any are left.
  bool run_alone(Clock::duration limit) {
    for (const auto start = Clock::now(); done_ < count_ && Clock::now() - start < limit;) {
      check_cancelled(context_);
      task_(done_++);
    }
    return done_ < count_;
  }

  // Runs the rest. Returns the time that was lost beyond the busiest thread's work.
  Clock::duration run_together(int n_threads) {
    const auto start = Clock::now();
    std::vector<Hand> hands(n_threads);
    run_team(n_threads, [&](int member) noexcept {
      work(member, hands);
      if (member == 0) catching([&] { keep_watch(context_, working_); });
    });
    if (failure_) std::rethrow_exception(failure_);
    return Clock::now() - start - longest_.load();
  }

 private:
  struct alignas(64) Hand {
    std::atomic<Index> taken = 0;
  };

  template <class Action>
  void catching(const Action& action) noexcept {
    try {
      action();
    } catch (...) {
      if (!failed_.exchange(true)) failure_ = std::current_exception();
    }
  }

  void work(int member, std::vector<Hand>& hands) noexcept {
    ++working_;
    const auto start = Clock::now();
    catching([&] {
      const Index n_hands = std::ssize(hands);
      for (Index turn = 0; turn < n_hands; ++turn) {
        const Index hand = (member + turn) % n_hands;
        const auto next = [&] { return done_ + hand + n_hands * hands[hand].taken++; };
        for (Index index = next(); index < count_ && !failed_; index = next()) {
          check_cancelled(context_);
          task_(index);
        }
      }
    });
    const Clock::duration own = Clock::now() - start;
    for (auto seen = longest_.load(); own > seen && !longest_.compare_exchange_weak(seen, own);) {
    }
    --working_;
  }

  const Context& context_;
  Index count_;
  const std::function<void(Index)>& task_;
  Index done_ = 0;  // by the caller alone
  std::atomic<int> working_ = 0;
  std::atomic<Clock::duration> longest_{};
  std::atomic<bool> failed_ = false;
  std::exception_ptr failure_;
};

// If other programs keep the cores busy, a team waits whole time slices for its members, and a fit
// of many short rounds takes ten times as long as on one thread. So for a while after such a stall,
// a caller works alone for as long as the stall took before it starts a team.
class Stalls {
 public:
  [[nodiscard]] Clock::duration head_start() const {
    return Clock::now() < until_ ? latest_ : Clock::duration::zero();
  }

  void note(Clock::duration lost) {
    if (lost < 1ms) return;
    // One stall may be chance. Another soon after it doubles the while.
    const auto now = Clock::now();
    spell_ = now < until_ + 20ms ? std::min<Clock::duration>(2 * spell_, 128ms) : 4ms;
    latest_ = std::min<Clock::duration>(lost, 20ms);
    until_ = now + spell_;
  }

 private:
  Clock::duration latest_{}, spell_{};
  Clock::time_point until_;
};

}  // namespace

void check_cancelled(const Context& context) {
  if (context.cancelled && context.cancelled()) throw Cancelled();
}

void parallel_for(const Context& context, Index count, const std::function<void(Index)>& task) {
  int n_threads = count > 1 ? context.n_threads : 1;
  if (n_threads <= 0) n_threads = default_threads();
  if (n_threads == 1) {
    for (Index index = 0; index < count; ++index) {
      check_cancelled(context);
      task(index);
    }
    return;
  }
  thread_local Stalls stalls;
  Tasks tasks(context, count, task);
  // Even for few tasks the team keeps its size, or libgomp would end and restart its threads.
  if (tasks.run_alone(stalls.head_start())) stalls.note(tasks.run_together(n_threads));
}

}  // namespace fuzzyseg
