#include "host/mixture/model_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "host/model/covariance.hpp"

namespace kilochain {
namespace {

using fmt::format;

void check_count(int components) {
  if (components >= 1 && components <= max_mixture_components) return;
  throw InputError(format("a mixture takes from 1 to {} components, not {}", max_mixture_components,
                          components));
}

/// `value` down to about a millionth of `scale`.
std::string number(double value, double scale) {
  const double digits = 6 + std::log10(std::max(std::abs(value) / scale, 1.0));
  return format("{:.{}g}", value, static_cast<int>(std::min(digits, 17.0)));
}

std::string middle_text(const SubjectColumn& column) {
  return number(column.scale.middle, column.scale.half_range);
}

std::string observed_text(const SubjectColumn& column, bool log) {
  return log ? format("log({})", column.value) : column.value;
}

std::string limit_text(double limit, bool log) {
  return log && std::isfinite(limit) ? format("log({:.15g})", limit) : format("{:.15g}", limit);
}

std::string weights_prior(int components) {
  return components > 1 ? format("w[{}] ~ dirichlet(3)\n", components) : "";
}

/// Half the lengths that the two-sigma bars have on a logarithmic scale. A split normal with these
/// has the mean of the true likelihood of log x, to second order in error / x. A bar that nears
/// zero stops at 3% of the value.
std::vector<std::string> logarithmic_bars(const SubjectColumn& column) {
  return {format("-log(max(1 - 2 * abs({}) / {}, 0.03)) / 2", column.errors.front(), column.value),
          format("log1p(2 * abs({}) / {}) / 2", column.errors.back(), column.value)};
}

std::vector<std::string> error_bars(const SubjectColumn& column, bool log) {
  if (!log) return column.errors;
  if (column.skews_errors) return logarithmic_bars(column);
  return {format("{} / {}", column.errors.front(), column.value)};
}

/// What happens to a column's true values on their way into the table.
std::string as_surveyed(std::string law, const SubjectColumn& column, bool log) {
  if (!column.errors.empty()) {
    law = format("measured({}, {})", law, fmt::join(error_bars(column, log), ", "));
  }
  if (column.is_truncated()) {
    law = format("truncate({}, {}, {})", law, limit_text(column.range.low, log),
                 limit_text(column.range.high, log));
  }
  return column.limit_flag.empty() ? law
                                   : format("censor({}, fill({}, 0))", law, column.limit_flag);
}

std::string one_column_model(const SubjectColumn& column, MixtureFamily family, bool log,
                             int components) {
  const ColumnScale& scale = column.scale;
  std::string text =
      format("# Priors scaled to {}, alike for all components.\n", observed_text(column, log));
  const bool has_dof = family == MixtureFamily::student_t;
  text += weights_prior(components);
  text +=
      format("mu[{}] ~ normal({}, {:.6g})\n", components, middle_text(column), scale.half_range);
  text += format("spread[{}] ~ lognormal(log({:.6g}), 1)\n", components, scale.width / components);
  if (has_dof) text += "dof ~ gamma(2, 0.1)\n";
  if (scale.on_log_scale) text += "median = exp(mu)\n";
  text += "# No component is narrower than half the recording step, so ties cannot capture one.\n";
  const auto [step, relative] = scale.rounding;
  const std::string law =
      format("mixture({}, {}({}mu, hypot(spread, ({}) / 2)))", components > 1 ? "w" : "[1]",
             mixture_family_names.at(static_cast<std::size_t>(family)), has_dof ? "dof, " : "",
             scale.on_log_scale ? format("{:.4g} * exp(-mu) + {:.4g}", step, relative)
                                : format("{:.4g}", step));
  return text +
         format("observe {} ~ {}\n", observed_text(column, log), as_surveyed(law, column, log));
}

/// A component is mu, sd and r with its number: a vector over the columns, and one over their
/// pairs.
class ClusterWriter {
 public:
  ClusterWriter(const Subject& subject, bool log, int components)
      : columns_(subject.columns), log_(log), components_(components) {}

  std::string model() const {
    std::string text = format("# Priors scaled to {}, alike for all components.\n", observed());
    text += weights_prior(components_);
    for (int k = 0; k < components_; ++k) text += priors(k);
    text += "# Half the recording step acts as an error, so ties cannot capture a component.\n";
    text += format("step = {}\n",
                   list([](auto& c) { return format("{:.4g}", c.scale.rounding.step); }));
    if (log_) {
      text += format("relative_step = {}\n",
                     list([](auto& c) { return format("{:.4g}", c.scale.rounding.relative); }));
    }
    return text + format("observe {} ~ {}\n", observed(), truncated(measured(mixture())));
  }

 private:
  template <class Text>
  std::string list(const Text& text_of) const {
    std::vector<std::string> items;
    for (const SubjectColumn& column : columns_) items.push_back(text_of(column));
    return format("[{}]", fmt::join(items, ", "));
  }

  std::string observed() const {
    return list([&](const SubjectColumn& column) { return observed_text(column, log_); });
  }

  /// The components together have the volume of the data.
  std::string priors(int k) const {
    const std::size_t size = columns_.size();
    const double shrinkage = std::pow(components_, 1 / static_cast<double>(size));
    std::string text =
        format("mu{}[{}] ~ normal({}, {})\n", k, size, list(middle_text),
               list([](auto& column) { return format("{:.6g}", column.scale.half_range); }));
    text += format("sd{}[{}] ~ lognormal(log({}), 1)\n", k, size,
                   list([&](auto& c) { return format("{:.6g}", c.scale.width / shrinkage); }));
    text += format("r{}{} ~ lkj(2)\n", k, size > 2 ? format("[{}]", model::pair_count(size)) : "");
    return log_ ? text + format("median{0} = exp(mu{0})\n", k) : text;
  }

  std::string mixture() const {
    std::string text = components_ > 1 ? "mixture(w" : "mixture([1]";
    for (int k = 0; k < components_; ++k) {
      text += format(",\n    measured(multi_normal(mu{0}, sd{0}, r{0}), {1} / 2)", k,
                     log_ ? format("(step * exp(-mu{}) + relative_step)", k) : "step");
    }
    return text + ")";
  }

  std::string measured(const std::string& law) const {
    if (std::ranges::all_of(columns_, [](auto& column) { return column.errors.empty(); }))
      return law;
    const auto bars = [&](const SubjectColumn& column) {
      return column.errors.empty() ? std::vector<std::string>{"0"} : error_bars(column, log_);
    };
    const std::string minus = list([&](auto& column) { return bars(column).front(); });
    const std::string plus = list([&](auto& column) { return bars(column).back(); });
    return format("measured({},\n    {})", law, minus == plus ? minus : minus + ",\n    " + plus);
  }

  std::string truncated(const std::string& law) const {
    if (std::ranges::none_of(columns_, &SubjectColumn::is_truncated)) return law;
    return format("truncate({},\n    {}, {})", law,
                  list([&](auto& column) { return limit_text(column.range.low, log_); }),
                  list([&](auto& column) { return limit_text(column.range.high, log_); }));
  }

  const std::vector<SubjectColumn>& columns_;
  bool log_;
  int components_;
};

}  // namespace

void check_request(const MixtureRequest& request) {
  check_count(request.fewest);
  check_count(request.most);
  if (request.fewest > request.most) {
    throw InputError(format("the range of components {}..{} is empty; write {}..{}", request.fewest,
                            request.most, request.most, request.fewest));
  }
  if (request.log && request.family == MixtureFamily::lognormal) {
    throw InputError("the lognormal family takes the logarithm itself; ask for one or the other");
  }
  if (request.columns.size() > 1 && request.family != MixtureFamily::normal) {
    throw InputError(
        "with several columns the family is normal, of the values or, with 'log', of their "
        "logarithms");
  }
}

ModelText write_mixture(const Subject& subject, const MixtureRequest& request, int components) {
  check_count(components);
  std::string text =
      subject.columns.size() == 1
          ? one_column_model(subject.columns[0], request.family, request.log, components)
          : ClusterWriter(subject, request.log, components).model();
  if (std::ranges::any_of(subject.columns, &SubjectColumn::is_truncated)) {
    text.insert(0, "# This model is truncated: give fit the rows within its limits, by --where.\n");
  }
  return {format("mixture_{}", components), text};
}

ModelText mixture_model(const Table& table, const MixtureRequest& request, int components) {
  check_request(request);
  return write_mixture(Subject(table, request), request, components);
}

}  // namespace kilochain
