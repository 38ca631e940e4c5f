#include "bindings.h"

namespace tussock::python {
namespace {

void translate_error(const std::exception_ptr& thrown, void*) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    // Only a callback's own exception cancels training, and that one is already set.
    if (error.kind() == Error::Kind::cancelled) return;
    // Unlike PyErr_SetString, this tolerates a message that quotes bytes of a damaged file.
    PyErr_Format(error.kind() == Error::Kind::device ? PyExc_RuntimeError : PyExc_ValueError, "%s",
                 error.what());
  }
}

}  // namespace

void run_unlocked(const std::function<void(const NoteSink&)>& work) {
  constexpr int kUsersFrame = 2;
  std::vector<std::string> notes;
  {
    const Unlocked unlocked;
    work([&](const std::string& note) { notes.push_back(note); });
  }
  for (const std::string& note : notes) {
    if (PyErr_WarnEx(PyExc_UserWarning, note.c_str(), kUsersFrame) != 0) throw nb::python_error();
  }
}

}  // namespace tussock::python

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  using namespace tussock::python;
  // A model that a user's global still holds at exit is not a fault.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate_error);
  module.attr("version") = TUSSOCK_VERSION;
  bind_arrays(module);
  bind_model(module);
  bind_signals(module);
  bind_training(module);
  bind_explanations(module);
}
