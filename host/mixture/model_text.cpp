#include "host/mixture/model_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "host/column/lookup.hpp"

namespace kilochain {
namespace {

/// The interquartile range of a normal distribution, in sds.
constexpr double normal_quartile_range = 1.349;

void check_count(int components) {
  if (components >= 1 && components <= max_mixture_components) return;
  throw InputError(fmt::format("a mixture takes from 1 to {} components, not {}",
                               max_mixture_components, components));
}

void check(const MixtureRequest& request) {
  check_count(request.fewest);
  check_count(request.most);
  if (request.fewest > request.most) {
    throw InputError(fmt::format("the range of components {}..{} is empty; write {}..{}",
                                 request.fewest, request.most, request.most, request.fewest));
  }
  if (request.log && request.family == MixtureFamily::lognormal) {
    throw InputError("the lognormal family takes the logarithm itself; ask for one or the other");
  }
}

std::string in_backticks(const Table& table, const std::string& name) {
  if (name.empty() || name.find_first_of("\r\n") != std::string::npos) {
    throw InputError(fmt::format(
        "{}: a model cannot use a column whose name is empty or has a line break; rename it",
        table.name()));
  }
  std::string quoted = "`";
  for (const char letter : name) quoted.append(letter == '`' ? 2 : 1, letter);
  return quoted + '`';
}

/// The cells that are not blank.
std::vector<double> sorted_values(const Table& table, std::size_t index, bool must_be_positive) {
  std::vector<double> values;
  for (const std::size_t row : complete_rows(table, {index}).used) {
    const double value = table.columns()[index].numbers()[row];
    if (must_be_positive && value <= 0) {
      throw InputError(fmt::format("{}: {} has no logarithm; the values must be positive",
                                   table.place(row, index), value));
    }
    values.push_back(value);
  }
  std::ranges::sort(values);
  return values;
}

/// `value` down to about a millionth of `scale`.
std::string number(double value, double scale) {
  const double digits = 6 + std::log10(std::max(std::abs(value) / scale, 1.0));
  return fmt::format("{:.{}g}", value, static_cast<int>(std::min(digits, 17.0)));
}

}  // namespace

MixtureWriter::MixtureWriter(const Table& table, const MixtureRequest& request)
    : family_(request.family), on_log_scale_(request.log || family_ == MixtureFamily::lognormal) {
  check(request);
  const std::size_t index = column_named(table, request.column);
  const std::string& name = table.columns()[index].name();
  observed_ = in_backticks(table, name);
  if (request.log) observed_ = "log(" + observed_ + ")";

  const std::vector<double> values = sorted_values(table, index, on_log_scale_);
  rounding_ = find_rounding(ties_of(values), on_log_scale_);
  if (rounding_.step == 0) {
    throw InputError(fmt::format("{}: a mixture needs two different values, but '{}' has {}",
                                 table.name(), name, values.empty() ? "none" : "only one"));
  }
  const auto at = [&](std::size_t rank) {
    return on_log_scale_ ? std::log(values[rank]) : values[rank];
  };
  const std::size_t last = values.size() - 1;
  middle_ = std::midpoint(at(0), at(last));
  half_range_ = at(last) - middle_;
  const double quartile_range = at(last - last / 4) - at(last / 4);
  // Where one value fills the middle half, the quartiles say nothing.
  width_ = quartile_range > step_at(at(last / 2)) / 2 ? quartile_range / normal_quartile_range
                                                      : half_range_ / 2;
}

double MixtureWriter::step_at(double location) const {
  return on_log_scale_ ? rounding_.step * std::exp(-location) + rounding_.relative : rounding_.step;
}

double MixtureWriter::in_column_units(double location) const {
  return on_log_scale_ ? std::exp(location) : location;
}

/// `step_at`, in the model language.
std::string MixtureWriter::step_text() const {
  if (!on_log_scale_) return fmt::format("{:.4g}", rounding_.step);
  return fmt::format("{:.4g} * exp(-mu) + {:.4g}", rounding_.step, rounding_.relative);
}

ModelText MixtureWriter::model(int components) const {
  check_count(components);
  const bool has_dof = family_ == MixtureFamily::student_t;
  std::string text = fmt::format("# Priors scaled to {}, alike for all components.\n", observed_);
  if (components > 1) text += fmt::format("w[{}] ~ dirichlet(3)\n", components);
  text += fmt::format("mu[{}] ~ normal({}, {:.6g})\n", components, number(middle_, half_range_),
                      half_range_);
  text += fmt::format("spread[{}] ~ lognormal(log({:.6g}), 1)\n", components, width_ / components);
  if (has_dof) text += "dof ~ gamma(2, 0.1)\n";
  text += "# No component is narrower than half the recording step, so ties cannot capture one.\n";
  text += fmt::format("observe {} ~ mixture({}, {}({}mu, hypot(spread, ({}) / 2)))\n", observed_,
                      components > 1 ? "w" : "[1]",
                      mixture_family_names.at(static_cast<std::size_t>(family_)),
                      has_dof ? "dof, " : "", step_text());
  return {fmt::format("mixture_{}", components), text};
}

ModelText mixture_model(const Table& table, const MixtureRequest& request, int components) {
  return MixtureWriter(table, request).model(components);
}

}  // namespace kilochain
