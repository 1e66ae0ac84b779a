// Running a kernel without the GIL.
#pragma once

#include <pybind11/pybind11.h>

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <thread>

#include "fuzzyseg/context.hpp"

namespace fuzzyseg::bindings {

// While Python shuts down, it unwinds a daemon thread that asks for the GIL, and that would abort
// the process. Such a thread sleeps here instead, as it does from Python 3.14 on.
template <class Take>
void take_gil(const Take& take) {
  const auto sleep = [](const void*) {
    for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
  };
  std::unique_ptr<const void, decltype(sleep)> if_unwound(&take, sleep);
  take();
  static_cast<void>(if_unwound.release());
}

// For a thread that may or may not hold it.
template <class Function>
void with_gil(const Function& function) {
  if (Py_IsInitialized() == 0) return;
  PyGILState_STATE state{};
  take_gil([&] { state = PyGILState_Ensure(); });
  function();
  PyGILState_Release(state);
}

// True once a signal's handler has raised, as that of Ctrl-C does. It is called without the GIL.
class SignalWatch {
 public:
  bool operator()() {
    if (!raised_ && std::this_thread::get_id() == caller_ && Clock::now() >= next_look_) {
      with_gil([&] { raised_ = PyErr_CheckSignals() != 0; });
      next_look_ = Clock::now() + interval;
    }
    return raised_;
  }
  [[nodiscard]] bool raised() const { return raised_; }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds interval{50};

  std::thread::id caller_ = std::this_thread::get_id();
  Clock::time_point next_look_ = Clock::now() + interval;
  std::atomic<bool> raised_ = false;
};

// Returns kernel(context), run without the GIL. A signal cancels it.
template <class Kernel>
auto run(int n_threads, const Kernel& kernel) {
  const auto restore = [](PyThreadState* state) { take_gil([=] { PyEval_RestoreThread(state); }); };
  SignalWatch signals;
  try {
    const std::unique_ptr<PyThreadState, decltype(restore)> no_gil(PyEval_SaveThread(), restore);
    return kernel(Context{n_threads, std::ref(signals)});
  } catch (...) {
    if (signals.raised()) throw pybind11::error_already_set();
    throw;
  }
}

}  // namespace fuzzyseg::bindings
