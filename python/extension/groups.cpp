// The results of a call by groups.
#include "host/groups/table_layout.hpp"
#include "host/report/group_report.hpp"
#include "python/extension/bindings.hpp"

namespace kilochain::python {
namespace {

nb::tuple texts_of(const GroupOutcomes& groups) {
  nb::list labels;
  nb::list statuses;
  nb::list rows;
  nb::list bests;
  nb::list messages;
  for (const GroupSummary& group : groups.summaries) {
    labels.append(decoded(group.label));
    statuses.append(status_name(group.status));
    rows.append(group.rows);
    bests.append(decoded(group.best));
    messages.append(decoded(group.message));
  }
  return nb::make_tuple(labels, statuses, rows, bests, messages);
}

/// The names, and the values group after group.
nb::tuple figures_of(const GroupOutcomes& groups) {
  groups::TableLayout layout;
  for (const GroupSummary& group : groups.summaries) layout.make_room_for(group);
  std::vector<double> values;
  values.reserve(groups.summaries.size() * layout.names().size() + 1);  // so that it has an address
  for (const GroupSummary& group : groups.summaries)
    std::ranges::copy(layout.values(group), std::back_inserter(values));
  nb::list names;
  for (const std::string& name : layout.names()) names.append(decoded(name));
  const nb::ndarray<nb::numpy, double> array(values.data(), {values.size()});
  return nb::make_tuple(names, nb::cast(array, nb::rv_policy::copy));
}

}  // namespace

void bind_groups(nb::module_& core) {
  nb::class_<GroupOutcomes>(core, "Groups")
      .def_prop_ro("column",
                   [](const GroupOutcomes& groups) { return decoded(groups.tally.column); })
      .def("texts", texts_of)
      .def("figures", figures_of)
      .def("json", [](const GroupOutcomes& groups,
                      std::size_t index) { return groups.summaries.at(index).json; })
      .def("outcomes", [](const GroupOutcomes& groups) { return groups.outcomes; });
}

}  // namespace kilochain::python
