#include "host/save/posterior_file.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <ctime>
#include <functional>
#include <map>
#include <span>
#include <stdexcept>

#include "host/page/page.hpp"
#include "host/report/json_object.hpp"
#include "host/save/netcdf.hpp"

namespace kilochain {
namespace {

/// The parameters that share a base: a run of Result::parameters, by index and then by group.
struct Variable {
  std::size_t first = 0;
  std::size_t size = 0;
  std::size_t length = 0;  ///< of the vector; 0 if it is none
  std::vector<std::string> groups{};
};

std::vector<Variable> variables_of(const std::vector<Parameter>& parameters) {
  std::vector<Variable> variables;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const NameParts& parts = parameters[i].parts;
    if (i == 0 || parts.base != parameters[i - 1].parts.base) variables.push_back({.first = i});
    Variable& variable = variables.back();
    ++variable.size;
    if (parts.index) variable.length = *parts.index + 1;
    if (!parts.grouping.empty() && parts.index.value_or(0) == 0) {
      variable.groups.push_back(parts.group);
    }
  }
  return variables;
}

using DrawsOf = std::function<std::span<const double>(std::size_t parameter)>;

std::vector<double> interleaved(const Variable& variable, const DrawsOf& draws_of) {
  std::vector<double> values(variable.size * draws_of(variable.first).size());
  for (std::size_t element = 0; element < variable.size; ++element) {
    const std::span<const double> draws = draws_of(variable.first + element);
    for (std::size_t i = 0; i < draws.size(); ++i) values[i * variable.size + element] = draws[i];
  }
  return values;
}

/// A group of the file, and the dimensions that all its variables start with.
struct Section {
  netcdf::Group group;
  netcdf::Dimensions dimensions{};
};

void add_parameters(const Section& section, const std::vector<Parameter>& parameters,
                    const DrawsOf& draws_of) {
  const std::vector<Variable> variables = variables_of(parameters);
  std::vector<std::string> bases;
  for (const Variable& variable : variables) bases.push_back(parameters[variable.first].parts.base);
  const std::vector<std::string> names = netcdf::allowed_names(bases, {"chain", "draw"});
  std::vector<std::string> taken = names;
  taken.insert(taken.end(), {"chain", "draw"});
  const auto add_dimension = [&](const std::string& name, const auto& coordinates) {
    taken.push_back(netcdf::allowed_names({name}, taken).front());
    return section.group.add_dimension(taken.back(), coordinates);
  };
  std::map<std::string, int> groupings;
  for (std::size_t i = 0; i < variables.size(); ++i) {
    const Variable& variable = variables[i];
    netcdf::Dimensions dimensions = section.dimensions;
    if (variable.length > 0)
      dimensions.push_back(add_dimension(names[i] + "_dim_0", variable.length));
    if (const std::string& column = parameters[variable.first].parts.grouping; !column.empty()) {
      if (!groupings.contains(column)) groupings[column] = add_dimension(column, variable.groups);
      dimensions.push_back(groupings[column]);
    }
    section.group.add_numbers(names[i], dimensions, interleaved(variable, draws_of));
  }
}

void describe_origin(const netcdf::Group& group) {
  group.set_text("created_at", fmt::format("{:%FT%T}+00:00", fmt::gmtime(std::time(nullptr))));
  group.set_text("inference_library", "kilochain");
  group.set_text("inference_library_version", KILOCHAIN_VERSION);
}

Section add_section(const netcdf::Group& root, const char* name, int chains = 0, int draws = 0) {
  Section section{root.add_group(name)};
  describe_origin(section.group);
  if (chains == 0) return section;
  section.dimensions = {section.group.add_dimension("chain", chains),
                        section.group.add_dimension("draw", draws)};
  return section;
}

/// A variable for each observed quantity, from the member that `values` points to.
template <class Value>
void add_observed(const Section& section, const Result& result,
                  std::vector<Value> Observed::* values) {
  const std::vector<Observed>& all = result.predictions.observed;
  std::vector<std::string> wanted;
  for (const Observed& observed : all) wanted.push_back(observed.name);
  const std::vector<std::string> names = netcdf::allowed_names(wanted, {"chain", "draw", "row"});
  netcdf::Dimensions by_row = section.dimensions;
  if (std::ranges::any_of(all, &Observed::per_row)) {
    by_row.push_back(section.group.add_dimension("row", result.rows.numbers()));
  }
  for (std::size_t i = 0; i < all.size(); ++i) {
    const std::vector<Value>& data = all[i].*values;
    if (data.empty()) continue;
    const netcdf::Dimensions& dimensions = all[i].per_row ? by_row : section.dimensions;
    if constexpr (std::is_same_v<Value, std::uint8_t>) {
      section.group.add_bytes(names[i], dimensions, data);
    } else if (all[i].discrete) {
      section.group.add_counts(names[i], dimensions, data);
    } else {
      section.group.add_numbers(names[i], dimensions, data);
    }
  }
}

void add_predictions(const netcdf::Group& root, const Result& result) {
  const Predictions& made = result.predictions;
  const int chains = result.sampling.chains;
  if (made.prior_draws > 0) {
    add_parameters(add_section(root, "prior", 1, made.prior_draws), result.parameters,
                   [&](std::size_t i) { return std::span(made.prior[i]); });
  }
  if (made.observed.empty()) return;
  add_observed(add_section(root, "observed_data"), result, &Observed::values);
  if (made.prior_draws > 0) {
    add_observed(add_section(root, "prior_predictive", 1, made.prior_draws), result,
                 &Observed::prior_predictive);
  }
  if (const int draws = made.posterior_draws_per_chain; draws > 0) {
    add_observed(add_section(root, "posterior_predictive", chains, draws), result,
                 &Observed::posterior_predictive);
  }
  if (const int draws = made.label_draws_per_chain; draws > 0) {
    add_observed(add_section(root, "labels", chains, draws), result, &Observed::labels);
  }
}

Json options_json(const Options& options) {
  return {{"seed", options.seed},
          {"ess", options.ess},
          {"chains", options.chains},
          {"sampler", sampler_names[static_cast<std::size_t>(options.sampler)]},
          {"evidence", evidence_method_names[static_cast<std::size_t>(options.evidence)]},
          {"relabel", options.relabel},
          {"criteria", options.criteria},
          {"loo", options.loo},
          {"labels", options.predict.labels},
          {"posterior_predictive", options.predict.posterior},
          {"prior_predictive", options.predict.prior}};
}

void describe_run(const netcdf::Group& group, const Result& result, const Table& table,
                  const ModelText& model, const Options& options) {
  group.set_count("format_version", page::format_version);
  group.set_text("table", table.name());
  group.set_text("model_name", model.name);
  group.set_text("model", model.text);
  group.set_text("options", options_json(options).dump());
  group.set_count("seed", options.seed);
  group.set_text("device", result.sampling.device);
  group.set_text("sampler", result.sampling.sampler);
  group.set_count("converged", result.converged);
  group.set_count("interrupted", result.interrupted);
  group.set_count("relabelled", result.relabelled);
  group.set_number("sampling_time", result.seconds.inference);
  if (const auto& evidence = result.log_evidence) {
    group.set_number("log_evidence", evidence->value.value_or(std::nan("")));
    group.set_number("log_evidence_error", evidence->value ? evidence->error : std::nan(""));
    group.set_text("log_evidence_method", evidence->method);
  }
}

}  // namespace

void write_posterior(const std::filesystem::path& path, const Result& result, const Table& table,
                     const ModelText& model, const Options& options) {
  netcdf::File file(path, netcdf::File::Mode::write);
  const netcdf::Group root = file.root();
  const Sampling& run = result.sampling;
  describe_origin(root);
  describe_run(root, result, table, model, options);
  add_parameters(add_section(root, "posterior", run.chains, run.draws_per_chain), result.parameters,
                 [&](std::size_t i) { return std::span(result.parameters[i].draws); });
  const Section statistics = add_section(root, "sample_stats", run.chains, run.draws_per_chain);
  statistics.group.add_flags("diverging", statistics.dimensions, run.diverging);
  add_predictions(root, result);
  file.close();
}

SavedDraws read_posterior(const std::filesystem::path& path) {
  const netcdf::File file(path, netcdf::File::Mode::read);
  SavedDraws saved;
  for (const netcdf::Array& array : file.root().group("posterior").arrays()) {
    const std::size_t draws = array.shape[0] * array.shape[1];
    if (draws == 0 || (!saved.of.empty() && draws != saved.of[0].size())) {
      throw std::runtime_error("its variables lack draws");
    }
    saved.chains = array.shape[0];
    const std::size_t size = array.values.size() / draws;
    for (std::size_t element = 0; element < size; ++element) {
      std::vector<double>& of = saved.of.emplace_back(draws);
      for (std::size_t i = 0; i < draws; ++i) of[i] = array.values[i * size + element];
    }
  }
  return saved;
}

}  // namespace kilochain
