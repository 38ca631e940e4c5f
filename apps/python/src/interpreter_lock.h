// nanobind's guards would abort the process if the interpreter ended while a daemon thread was in the engine.
#pragma once

#include <cxxabi.h>
#include <nanobind/nanobind.h>
#include <unistd.h>

namespace tussock::python {

/// Before 3.14, a Python that is shutting down unwinds any thread that asks for the lock, which no destructor
/// or parallel region allows. The thread sleeps instead, as it does in later versions.
template <class Work>
auto sleeping_at_shutdown(const Work& work) {
  try {
    return work();
  } catch (const abi::__forced_unwind&) {
    while (true) pause();
  }
}

/// Releases the lock for its lifetime.
class Unlocked {
 public:
  Unlocked() { release(); }
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
  ~Unlocked() { take(); }

  /// Runs `work` with the lock, on a thread that has an Unlocked.
  template <class Work>
  static auto reenter(const Work& work) {
    struct Held {
      ~Held() { release(); }
    };
    take();
    const Held held;
    return sleeping_at_shutdown(work);
  }

 private:
  static PyThreadState*& state() {
    thread_local PyThreadState* saved = nullptr;
    return saved;
  }
  static void release() { state() = PyEval_SaveThread(); }
  static void take() {
    sleeping_at_shutdown([] { PyEval_RestoreThread(state()); });
  }
};

}  // namespace tussock::python
