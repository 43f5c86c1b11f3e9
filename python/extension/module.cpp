// The extension's entry, and the Python exception for each of the library's.
#include <system_error>

#include "python/extension/bindings.hpp"

namespace kilochain::python {
namespace {

void set_error(const char* own_type, const std::exception& error) {
  const nb::object type = nb::module_::import_("kilochain._errors").attr(own_type);
  PyErr_SetObject(type.ptr(), decoded(error.what()).ptr());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    set_error("InputError", error);
  } catch (const Interrupted& error) {
    // A terminal's Ctrl-C also kills the model's compiler, before any callback has seen it.
    if (PyErr_CheckSignals() == 0) set_error("Interrupted", error);
  } catch (const std::system_error& error) {
    PyErr_SetObject(PyExc_OSError,
                    nb::make_tuple(error.code().value(), decoded(error.what())).ptr());
  }
}

}  // namespace
}  // namespace kilochain::python

NB_MODULE(_core, core) {
  using namespace kilochain::python;
  nb::set_leak_warnings(false);  // a daemon thread's objects are still there at exit
  nb::register_exception_translator(translate);
  core.attr("version") = kilochain::version();
  bind_inputs(core);
  bind_groups(core);
  bind_results(core);
  bind_commands(core);
}
