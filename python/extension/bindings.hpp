// The parts of the extension kilochain._core, whose types are declared in _core.pyi.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <string_view>

#include "host/api/calls.hpp"

namespace kilochain::python {

namespace nb = nanobind;

void bind_inputs(nb::module_& core);
void bind_groups(nb::module_& core);
void bind_results(nb::module_& core);
void bind_commands(nb::module_& core);

/// Text that may quote a file's bytes. Those that are not UTF-8 become U+FFFD, as in the JSON.
inline nb::str decoded(std::string_view text) {
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size is passed
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

}  // namespace kilochain::python
