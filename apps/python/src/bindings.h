// The module tussock._core. tussock/_core.pyi describes it, and the package's Python files are its only
// callers.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <functional>

#include "interpreter_lock.h"
#include "tussock/error.h"

namespace tussock::python {

namespace nb = nanobind;

void bind_arrays(nb::module_& module);
void bind_explanations(nb::module_& module);
void bind_model(nb::module_& module);
void bind_signals(nb::module_& module);
void bind_training(nb::module_& module);

/// Runs `work` with the interpreter's lock released, and then raises its notes as warnings.
void run_unlocked(const std::function<void(const NoteSink&)>& work);

}  // namespace tussock::python
