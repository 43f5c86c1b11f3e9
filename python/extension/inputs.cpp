// Tables and models.
#include <algorithm>

#include "host/io/cell.hpp"
#include "host/io/wanted.hpp"
#include "python/extension/bindings.hpp"

namespace kilochain::python {
namespace {

using Numbers = nb::ndarray<const double, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using Singles = nb::ndarray<const float, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

void add_numbers(Table& table, std::string name, const Numbers& numbers) {
  table.add({std::move(name), std::vector(numbers.data(), numbers.data() + numbers.size())});
}

void add_singles(Table& table, std::string name, const Singles& singles) {
  std::vector<double> numbers(singles.size());
  std::transform(singles.data(), singles.data() + singles.size(), numbers.begin(), io::as_printed);
  table.add({std::move(name), std::move(numbers)});
}

void add_cells(Table& table, std::string name, const std::vector<std::string>& cells) {
  table.add({std::move(name), cells});
}

}  // namespace

void bind_inputs(nb::module_& core) {
  nb::class_<Table>(core, "Table")
      .def("__init__",
           [](Table* table, std::string name) { new (table) Table(std::move(name), {}); })
      .def("add_numbers", add_numbers, WithoutGil())
      .def("add_singles", add_singles, WithoutGil())
      .def("add_cells", add_cells, WithoutGil())
      .def("where", &Table::where, WithoutGil())
      .def("join", &Table::join, WithoutGil());
  core.def("columns", calls::columns, WithoutGil());
  core.def("wanted_columns", [](const std::vector<std::string>& names, const std::string& needed) {
    return io::wanted_columns(names, needed);
  });
  core.def("read_table", calls::read_table, WithoutGil());

  nb::class_<ModelText>(core, "Model")
      .def(nb::init<std::string, std::string>())
      .def_prop_ro("text", [](const ModelText& model) { return decoded(model.text); });
  core.def("read_model", read_model);
  core.def("parameter_names", parameter_names);
  core.def("compile", compile, WithoutGil());
}

}  // namespace kilochain::python
