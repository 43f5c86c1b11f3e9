// Results. Their arrays are flat, read-only views that keep the outcome alive.
#include "python/extension/bindings.hpp"

namespace kilochain::python {
namespace {

template <class T>
nb::object view(const std::vector<T>& values, nb::handle owner) {
  static const T nothing{};  // an empty vector has no address
  return nb::cast(nb::ndarray<nb::numpy, const T, nb::ndim<1>>(
      values.empty() ? &nothing : values.data(), {values.size()}, owner));
}

nb::list decoded_each(const std::vector<std::string>& texts) {
  nb::list list;
  for (const std::string& text : texts) list.append(decoded(text));
  return list;
}

nb::list parameters_of(const Result& fit) {
  const nb::object owner = nb::find(fit);
  nb::list list;
  for (std::size_t i = 0; i < fit.parameters.size(); ++i) {
    const Parameter& parameter = fit.parameters[i];
    const NameParts& parts = parameter.parts;
    const auto& prior = fit.predictions.prior;
    list.append(nb::make_tuple(decoded(parameter.name), decoded(parts.base), parts.index,
                               decoded(parts.grouping), decoded(parts.group),
                               view(parameter.draws, owner),
                               prior.empty() ? nb::none() : view(prior[i], owner)));
  }
  return list;
}

nb::list observed_of(const Result& fit) {
  const nb::object owner = nb::find(fit);
  nb::list list;
  for (const Observed& observed : fit.predictions.observed) {
    list.append(nb::make_tuple(decoded(observed.name), observed.per_row,
                               view(observed.values, owner), view(observed.labels, owner),
                               view(observed.posterior_predictive, owner),
                               view(observed.prior_predictive, owner)));
  }
  return list;
}

nb::tuple bins_of(const Outcome& outcome) {
  const nb::object owner = nb::find(outcome);
  const Histogram& bins = *outcome.histogram;
  return nb::make_tuple(view(bins.edges, owner), view(bins.counts, owner),
                        view(bins.heights, owner), view(bins.errors, owner));
}

void bind_fit(nb::module_& core) {
  nb::class_<Result>(core, "Fit")
      .def("json", [](const Result& fit) { return json_of(fit); })
      .def("parameters", parameters_of)
      .def("observed", observed_of)
      .def_prop_ro("chains", [](const Result& fit) { return fit.sampling.chains; })
      .def("diverging",
           [](const Result& fit) { return view(fit.sampling.diverging, nb::find(fit)); })
      .def("rows", [](const Result& fit) { return view(fit.rows.numbers(), nb::find(fit)); })
      .def("probabilities",
           [](const Result& fit) { return view(fit.rows.probabilities, nb::find(fit)); });
}

}  // namespace

void bind_results(nb::module_& core) {
  bind_fit(core);
  nb::class_<Outcome>(core, "Outcome")
      .def("json", [](const Outcome& outcome) { return outcome.json(); })
      .def("text", [](const Outcome& outcome) { return decoded(outcome.text()); })
      .def("text_of_fit",
           [](const Outcome& outcome, std::size_t index) {
             return decoded(text_of(*outcome.fits.at(index), *outcome.table));
           })
      .def_prop_ro("warnings",
                   [](const Outcome& outcome) { return decoded_each(outcome.warnings); })
      .def_prop_ro("unsaved", [](const Outcome& outcome) { return decoded(outcome.unsaved); })
      .def_prop_ro("groups", [](const Outcome& outcome) { return outcome.groups.get(); })
      .def("bins", bins_of)
      .def("kept_draws",
           [](const Outcome& outcome) { return view(outcome.rejection->draws, nb::find(outcome)); })
      .def_ro("trustworthy", &Outcome::trustworthy)
      .def_ro("interrupted", &Outcome::interrupted)
      .def_ro("fits", &Outcome::fits)
      .def_ro("best", &Outcome::best);
}

}  // namespace kilochain::python
