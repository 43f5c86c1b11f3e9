// Fits each model on their common ground, and weighs them on all its rows and on the first few.
#include "kilochain/compare.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <numeric>

#include "host/compare/common_ground.hpp"
#include "host/compare/entrants.hpp"
#include "host/criteria/loo.hpp"
#include "host/fit/pipeline.hpp"
#include "host/fit/supervision.hpp"

namespace kilochain {
namespace {

/// A table of at most this many rows gets a step for each.
constexpr std::size_t most_single_steps = 100;
/// A step needs only its evidence, whose error does not depend on this.
constexpr double step_ess = 1000;

Uncertain evidence_of(const Result& fit, double log_jacobian) {
  if (!fit.converged || !fit.log_evidence || !fit.log_evidence->value) return {};
  return {*fit.log_evidence->value + log_jacobian, fit.log_evidence->error};
}

Uncertain difference(const Uncertain& a, const Uncertain& b) {
  return {a.value - b.value, std::hypot(a.error, b.error)};
}

bool is_known(const Uncertain& number) { return std::isfinite(number.value); }

/// Every count for a short table. Otherwise steps grow by a quarter, up to 4% of the rows.
std::vector<std::size_t> prefix_lengths(std::size_t rows) {
  const std::size_t longest_step = rows <= most_single_steps ? 1 : rows / 25;
  std::vector<std::size_t> lengths;
  for (std::size_t n = 1; n < rows; n += std::clamp<std::size_t>(n / 4, 1, longest_step))
    lengths.push_back(n);
  lengths.push_back(rows);
  return lengths;
}

class Comparer {
 public:
  Comparer(const Table& table, std::span<const ModelText> texts, const Options& options)
      : table_(table),
        texts_(texts),
        options_(options),
        ground_(find_common_ground(table, texts, options)) {
    options_.criteria = true;
    result_.rows = ground_.rows;
  }

  Comparison run(bool sequential) {
    for (std::string& name : distinct_names(texts_)) add_model(std::move(name));
    rank();
    if (options_.loo) compare_predictions();
    if (sequential && !result_.interrupted) follow_rows();
    return std::move(result_);
  }

 private:
  /// A time limit keeps the fits so far, and leaves the others without draws.
  Result fit_while_there_is_time(std::size_t index) {
    const checkpoint::Run* run = workbench_of(options_).run;
    const auto is_out_of_time = [&] { return run != nullptr && run->is_out_of_time(); };
    Result fit;
    fit.interrupted = true;
    try {
      if (!result_.interrupted) fit = fit_rows(table_, texts_[index], options_, ground_.choice);
    } catch (const Interrupted&) {
      if (index == 0 || !is_out_of_time()) throw;
    }
    if (fit.interrupted && !is_out_of_time()) throw Interrupted();
    fit.out_of_time = result_.interrupted = fit.interrupted;
    return fit;
  }

  void add_model(std::string name) {
    const std::size_t index = result_.models.size();
    ComparedModel& model = result_.models.emplace_back();
    model.name = std::move(name);
    model.fit = fit_while_there_is_time(index);
    model.log_jacobian = ground_.log_jacobians[index].sum();
    model.log_evidence = evidence_of(model.fit, model.log_jacobian);
    model.criteria = model.fit.criteria.value_or(Criteria{NAN, 0, NAN, NAN});
    model.criteria.max_log_likelihood += model.log_jacobian;
    model.criteria.aic -= 2 * model.log_jacobian;
    model.criteria.bic -= 2 * model.log_jacobian;
    if (const std::size_t used = ground_.rows.used.size(); ground_.usable[index] > used) {
      warn(fmt::format("{} could use {} rows, but was fitted to the {} that every model can use.",
                       model.name, ground_.usable[index], used));
    }
    for (const std::string& warning : model.fit.warnings) warn(model.name + ": " + warning);
  }

  void rank() {
    std::vector<ComparedModel>& models = result_.models;
    result_.resolved = std::ranges::all_of(models, is_known, &ComparedModel::log_evidence);
    for (ComparedModel& model : models) {
      double total = 0;
      for (const ComparedModel& other : models)
        total += std::exp(other.log_evidence.value - model.log_evidence.value);
      model.probability = 1 / total;
    }
    if (result_.resolved) choose_winner();
    result_.verdict = strength_of_evidence(result_.log_odds.value);
  }

  void choose_winner() {
    const std::vector<ComparedModel>& models = result_.models;
    std::vector<std::size_t> order(models.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {},
                             [&](std::size_t i) { return -models[i].log_evidence.value; });
    result_.leader = order[0];
    result_.runner_up = order[1];
    result_.log_odds = difference(models[order[0]].log_evidence, models[order[1]].log_evidence);
    if (result_.log_odds.value > 2 * result_.log_odds.error) return;
    warn(fmt::format("{} leads {} by less than twice the numerical error, so either may be ahead.",
                     models[order[0]].name, models[order[1]].name));
  }

  void compare_predictions() {
    std::vector<ComparedModel>& models = result_.models;
    std::vector<Eigen::ArrayXd> pointwise = ground_.log_jacobians;
    std::size_t best = 0;
    for (std::size_t i = 0; i < models.size(); ++i) {
      const std::optional<Loo>& loo = models[i].fit.loo;
      if (!loo || !models[i].fit.converged) continue;
      pointwise[i] += Eigen::Map<const Eigen::ArrayXd>(loo->pointwise.data(), pointwise[i].size());
      models[i].elpd = sum_over_rows(pointwise[i], ground_.weights);
      if (models[i].elpd.value > models[best].elpd.value) best = i;
    }
    if (!std::ranges::all_of(models, is_known, &ComparedModel::elpd)) return;
    for (std::size_t i = 0; i < models.size(); ++i)
      models[i].elpd_difference = sum_over_rows(pointwise[i] - pointwise[best], ground_.weights);
  }

  void follow_rows() {
    std::size_t gaps = 0;
    try {
      for (const std::size_t rows : prefix_lengths(ground_.rows.used.size())) {
        std::vector<Uncertain> evidences;
        for (std::size_t i = 0; i < texts_.size(); ++i)
          evidences.push_back(evidence_on_prefix(i, rows));
        gaps += std::ranges::all_of(evidences, is_known) ? 0 : 1;
        result_.sequence.push_back(
            {rows, evidences, difference(evidences[result_.leader], evidences[result_.runner_up])});
      }
    } catch (const Interrupted&) {
      result_.interrupted = true;
    }
    if (gaps == 0) return;
    warn(
        fmt::format("At {} of the {} steps of the sequence a fit did not converge or has no "
                    "evidence; those evidences are left blank.",
                    gaps, result_.sequence.size()));
  }

  Uncertain evidence_on_prefix(std::size_t index, std::size_t rows) const {
    if (rows == ground_.rows.used.size()) return result_.models[index].log_evidence;
    Options options = options_;
    options.ess = std::min(options.ess, step_ess);
    options.criteria = options.loo = false;
    options.predict = {};
    try {
      const Result fit = fit_rows(table_, texts_[index], options, {ground_.choice.excluded, rows});
      if (fit.interrupted) throw Interrupted();
      return evidence_of(fit,
                         ground_.log_jacobians[index].head(static_cast<Eigen::Index>(rows)).sum());
    } catch (const InputError&) {
      return {};  // The model was fitted to all the rows, so the fault is in having so few.
    }
  }

  void warn(std::string warning) { result_.warnings.push_back(std::move(warning)); }

  const Table& table_;
  std::span<const ModelText> texts_;
  Options options_;
  CommonGround ground_;
  Comparison result_;
};

}  // namespace

std::vector<std::string> distinct_names(std::span<const ModelText> models) {
  std::vector<std::string> names(models.size());
  const auto rename_clashes = [&](const auto& name_of) {
    const std::vector<std::string> before = names;
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (std::ranges::count(before, before[i]) > 1)
        names[i] = name_of(std::filesystem::path(models[i].name), i);
    }
  };
  rename_clashes([](const auto& path, auto) { return path.stem().string(); });
  rename_clashes([](auto path, auto) { return path.replace_extension().string(); });
  rename_clashes([](const auto& path, auto) { return path.string(); });
  rename_clashes(
      [](const auto& path, auto i) { return fmt::format("{}#{}", path.stem().string(), i + 1); });
  return names;
}

void check_comparison(std::span<const ModelText> models, const Options& options) {
  if (models.size() < 2) throw InputError("a comparison needs at least two models");
  if (options.evidence == EvidenceMethod::none) {
    throw InputError("a comparison needs the evidences, so the evidence method cannot be 'none'");
  }
}

Comparison compare(const Table& table, std::span<const ModelText> models,
                   const CompareOptions& options) {
  check_comparison(models, options.fit);
  const auto identify = [&] {
    checkpoint::Identity identity = checkpoint::identify("compare", table, models, options.fit);
    identity.push_back({"--sequential", options.sequential ? "on" : "off"});
    return identity;
  };
  return supervise(options.fit, identify, [&](const Options& lent) {
    return Comparer(table, models, lent).run(options.sequential);
  });
}

std::string_view strength_of_evidence(double log_odds) {
  if (std::isnan(log_odds)) return "unresolved";
  const double twice = 2 * std::abs(log_odds);
  if (twice < 2) return "not worth more than a bare mention";
  if (twice < 6) return "positive";
  return twice < 10 ? "strong" : "very strong";
}

}  // namespace kilochain
