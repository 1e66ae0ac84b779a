// How a kernel runs: its threads, its cancellation and the instruction set in use.
#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace fuzzyseg {

// Every kernel takes one. An exception on any of its threads reaches the caller.
struct Context {
  int n_threads = 0;  // 0 stands for default_threads()
  // Polled often and from any of the kernel's threads. True makes the kernel throw Cancelled.
  std::function<bool()> cancelled = nullptr;
};

struct Cancelled : std::runtime_error {
  Cancelled() : std::runtime_error("cancelled") {}
};

// OpenMP's count. Unless OMP_NUM_THREADS is set, it is held to the CPU affinity and cpu_quota.
int default_threads();

// The cores that Linux's control groups allow this process, rounded up, or the largest int.
// `root` stands before /proc and /sys.
int cpu_quota(const std::string& root);

// The OpenMP version as yyyymm, or 0 in a build without it.
int openmp_version();

// "baseline", "avx2" or "avx512": the best that the CPU has, lowered by FUZZYSEG_SIMD.
std::string_view simd_tier();

}  // namespace fuzzyseg
