#include "host/fit/pipeline.hpp"

#include <cmath>

#include "host/checkpoint/run.hpp"
#include "host/criteria/loo.hpp"
#include "host/criteria/maximum.hpp"
#include "host/criteria/spread_draws.hpp"
#include "host/evidence/estimate.hpp"
#include "host/fit/capacity.hpp"
#include "host/fit/digest.hpp"
#include "host/fit/modes.hpp"
#include "host/fit/verdict.hpp"
#include "host/fit/workbench.hpp"
#include "host/inference/explore.hpp"
#include "host/model/oversights.hpp"
#include "host/model/refinement.hpp"
#include "host/predict/predict.hpp"
#include "host/stopwatch.hpp"

namespace kilochain {
namespace {

/// The islands' evidence is unbiased, so by Markov's inequality it exceeds the truth by t with
/// probability under e^-t. Its logarithm is usually low, so a shortfall says nothing.
constexpr double suspicious_excess = 3;
constexpr double damning_excess = 6;

constexpr int long_table_rows = 1500;

/// Warm-up costs grow with the chains, so a long table, or a long position, gets fewer.
int chain_count(const Target& target) {
  if (target.options().chains > 0) return whole_blocks(target.options().chains);
  const Geometry geometry = target.device().geometry();
  const int chains = target.rows(Extent::all_rows).row_count > long_table_rows
                         ? geometry.long_table_chains
                         : geometry.short_table_chains;
  return std::min(chains, std::max(64, whole_blocks((1 << 18) / target.dimension())));
}

std::vector<std::uint8_t> diverging(const Draws& draws) {
  std::vector<std::uint8_t> flags(draws.divergent.size());
  for (Eigen::Index i = 0; i < draws.divergent.size(); ++i) {
    if (draws.divergent(i) != 0) flags[i % draws.chains * draws.per_chain() + i / draws.chains] = 1;
  }
  return flags;
}

Sampling describe(const Target& target, const Sampler& sampler, const Draws& draws) {
  return {.device = std::string(target.device().name()),
          .precision = sampler.precision().single ? "float32" : "float64",
          .rows_summed = target.rows(sampler.precision().extent).row_count,
          .seed = target.options().seed,
          .chains = draws.chains,
          .draws_per_chain = draws.per_chain(),
          .divergences = std::llround(draws.tallies(kernels::Tally::divergences) * draws.chains),
          .evaluations = target.evaluations(),
          .leapfrog_steps = sampler.steps_per_move(),
          .hmc_acceptance = draws.acceptance(),
          .jump_acceptance = draws.jump_acceptance(),
          .sampler = std::string(sampler_names.at(static_cast<int>(sampler.move()))),
          .diverging = diverging(draws)};
}

/// One pass of the method: search, sample, diagnose and weigh.
class Run {
 public:
  Run(Target& target, model::TableModel& model, int effort)
      : target_(target),
        model_(model),
        found_(explore(target, effort)),
        sampler_(target, found_, fit_proposal(target, found_), chain_count(target)),
        sampled_(sample_until_converged(sampler_, target.options().ess,
                                        [&](const Draws& draws) { return assess(draws); })) {}

  SampledPosterior posterior() { return {target_, found_, sampler_, sampled_.draws}; }
  bool converged() const { return verdict_.faults.empty() && !sampled_.interrupted; }

  Result result(const std::vector<int>& packed_row_of) {
    Result result;
    result.sampling = describe(target_, sampler_, sampled_.draws);
    result.interrupted = sampled_.interrupted;
    if (target_.options().evidence != EvidenceMethod::none) weigh(result);
    if (!result.interrupted) score(result);
    if (result.interrupted)
      result.predictions.observed = list_observed(model_, target_.options().predict);
    result.sampling.evaluations = target_.evaluations();
    digest_->classify(target_, packed_row_of, sampler_.precision().single, result);
    result.modes = find_modes(sampler_.tuning().metric, sampled_.draws, digest_->parameters());
    result.relabelled = digest_->relabelled();
    result.parameters = std::move(digest_->parameters());
    result.converged = converged();
    result.warnings = verdict_.faults;
    result.warnings.insert(result.warnings.end(), verdict_.cautions.begin(),
                           verdict_.cautions.end());
    return result;
  }

  void doubt(const std::string& fault) { verdict_.faults.push_back(fault); }

 private:
  Assessment assess(const Draws& draws) {
    digest_.reset();
    digest_ = std::make_unique<Digest>(model_, found_.labellings, draws, target_.options());
    verdict_ = judge(digest_->parameters(), draws, found_, target_);
    Assessment& found = verdict_.assessment;
    if (found.progress >= 1 && found.mixed) return found;
    const double more = (found.growth() - 1) * static_cast<double>(draws.positions.rows());
    if (std::string reason = Needs(model_, target_.options()).why_no_room_for(more);
        !reason.empty()) {
      found.hopeless = true;
      doubt(reason);
    }
    return found;
  }

  /// An evidence is only as good as the draws behind it.
  void weigh(Result& result) {
    const EvidenceMethod method = target_.options().evidence;
    result.log_evidence = {std::nullopt, 0,
                           std::string(evidence_method_names.at(static_cast<int>(method)))};
    if (!converged()) return;
    try {
      const Weighing weighing = estimate_evidence(posterior(), method);
      result.log_evidence = weighing.evidence;
      if (!weighing.remark.empty())
        (weighing.evidence.value ? verdict_.cautions : verdict_.faults).push_back(weighing.remark);
    } catch (const Interrupted&) {
      result.interrupted = sampled_.interrupted = true;
    }
  }

  void score(Result& result) {
    const Options& options = target_.options();
    try {
      if (options.criteria) result.criteria = find_criteria(posterior(), model_, verdict_.cautions);
      if (options.loo) result.loo = cross_validate(posterior(), model_, verdict_.cautions);
      result.predictions = digest_->predict(target_, sampler_.precision().extent);
    } catch (const Interrupted&) {
      result.interrupted = sampled_.interrupted = true;
    }
  }

  Target& target_;
  model::TableModel& model_;
  Exploration found_;
  Sampler sampler_;
  std::unique_ptr<Digest> digest_;
  Verdict verdict_;
  Sampled sampled_;
};

Result infer(Device& device, model::TableModel& model, const Options& options,
             const Likelihood* callers) {
  std::vector<int> packed_row_of;
  Target target(device, model, model.density_input(packed_row_of), options, callers);
  auto run = std::make_unique<Run>(target, model, 1);
  const auto is_suspect = [&] {
    return run->converged() && excess_of_islands(run->posterior()) > suspicious_excess;
  };
  // A sample that lacks a few weighty rows can have more mass than the table.
  while (target.searches_a_sample() && is_suspect()) {
    target.widen_search();
    run = std::make_unique<Run>(target, model, 1);
  }
  if (is_suspect()) {
    run = std::make_unique<Run>(target, model, 8);
    if (run->converged() && excess_of_islands(run->posterior()) > damning_excess) {
      run->doubt(
          "The search from the prior found far more mass than the chains account for, so they have "
          "missed a part of the posterior.");
    }
  }
  if (run->converged()) {
    if (const auto fault = find_coarse_quadrature(model, spread_draws(run->posterior(), 8)))
      run->doubt(*fault);
  }
  return run->result(packed_row_of);
}

/// A caller's function is known by its values at a few draws from the prior.
checkpoint::Identity traits_of_fit(Device& device, model::TableModel& model, const Options& options,
                                   const Likelihood* callers) {
  checkpoint::Identity traits{{"the device", std::string(device.name())},
                              {"the model's compiled form", checkpoint::hash_of(model.source())}};
  if (callers == nullptr) return traits;
  std::vector<int> no_rows;
  Target target(device, model, model.density_input(no_rows), options, callers);
  RandomEngine random(0, Stream::checks);
  const Eigen::ArrayXd heights =
      Population(target, Extent::all_rows, kernels::block_chains)
          .evaluate(model.prior_draws(kernels::block_chains, random), false)
          .log_density();
  const std::string values =
      checkpoint::encode(std::vector(heights.begin(), heights.end()), callers->has_gradient);
  traits.push_back({"the likelihood function", checkpoint::hash_of(values)});
  return traits;
}

Result infer_or_resume(Device& device, model::TableModel& model, const Options& options,
                       const Likelihood* callers) {
  checkpoint::Run* run = workbench_of(options).run;
  if (run == nullptr || !run->keeps_checkpoints()) return infer(device, model, options, callers);
  return run->next_fit(device, traits_of_fit(device, model, options, callers),
                       [&](Device& tape) { return infer(tape, model, options, callers); });
}

}  // namespace

Result fit_on(const OpenDevice& open_device, const Table& table, const ModelText& text,
              const Options& options, const model::RowChoice& rows, const Likelihood* callers) {
  const Stopwatch whole_fit;
  model::TableModel model(
      text, table, rows,
      callers != nullptr ? model::LikelihoodFrom::caller : model::LikelihoodFrom::text,
      workbench_of(options).translations);

  check_evidence_method(options.evidence, model.dimension());
  check_predictions(model, options.predict, options.ess / 2);
  const Needs needs(model, options);
  needs.require_of_host();
  if (const checkpoint::Run* run = workbench_of(options).run;
      run != nullptr && run->keeps_checkpoints())
    needs.require_of_disk(run->options().checkpoint.folder);
  if (options.progress && !options.progress({"compiling", 0})) throw Interrupted();
  const Stopwatch compiling;
  const double work = static_cast<double>(model.selection().rows.size()) * model.dimension();
  const std::unique_ptr<Device> device = open_device(model.source(), work);
  const double compile_seconds = model.translation_seconds() + compiling.seconds();
  needs.require_of(*device);

  Result result = infer_or_resume(*device, model, options, callers);
  result.rows.used = model.selection().rows;
  result.rows.account_for(table);
  result.rows.blanks = model.blanks();
  std::ranges::copy(find_oversights(model), std::back_inserter(result.warnings));
  result.seconds = {compile_seconds, whole_fit.seconds() - compile_seconds};
  return result;
}

}  // namespace kilochain
