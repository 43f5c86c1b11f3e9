#include "host/fit/pipeline.hpp"

#include <chrono>
#include <cmath>

#include "host/fit/digest.hpp"
#include "host/fit/verdict.hpp"

namespace kilochain {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) { return std::chrono::duration<double>(Clock::now() - start).count(); }

/// Warm-up costs grow with the chains, so a long table, or a long position, gets fewer.
int chain_count(const Target& target) {
  if (target.options().chains > 0) return whole_blocks(target.options().chains);
  const Geometry geometry = target.device().geometry();
  const int chains = target.has_subset() ? geometry.long_table_chains : geometry.short_table_chains;
  return std::min(chains, std::max(64, whole_blocks((1 << 18) / target.dimension())));
}

Sampling describe(const Target& target, const Sampler& sampler, const Draws& draws) {
  return {.device = std::string(target.device().name()),
          .precision = sampler.precision().single ? "float32" : "float64",
          .seed = target.options().seed,
          .chains = draws.chains,
          .draws_per_chain = draws.per_chain(),
          .divergences = std::llround(draws.tallies(kernels::Tally::divergences) * draws.chains),
          .evaluations = target.evaluations(),
          .leapfrog_steps = sampler.leapfrog_steps(),
          .hmc_acceptance = draws.hmc_acceptance(),
          .jump_acceptance = draws.jump_acceptance()};
}

Result infer(Device& device, model::TableModel& model, const Options& options) {
  std::vector<int> packed_row_of;
  Target target(device, model, model.density_input(packed_row_of), options);
  const Exploration found = explore(target);
  Sampler sampler(target, found, fit_proposal(target, found), chain_count(target));

  std::optional<Digest> digest;
  Verdict verdict;
  const Sampled sampled = sample_until_converged(sampler, options.ess, [&](const Draws& draws) {
    digest.emplace(model, found.labellings, draws, options);
    verdict = judge(digest->parameters(), draws, found, target);
    return verdict.assessment;
  });

  Result result;
  digest.value().classify(target, packed_row_of, sampler.precision().single, result);
  result.modes = digest.value().modes(sampler.tuning().metric, sampled.draws);
  result.relabelled = digest.value().relabelled();
  result.parameters = std::move(digest.value().parameters());
  result.interrupted = sampled.interrupted;
  result.converged = verdict.faults.empty() && !sampled.interrupted;
  result.warnings = verdict.faults;
  result.warnings.insert(result.warnings.end(), verdict.cautions.begin(), verdict.cautions.end());
  result.sampling = describe(target, sampler, sampled.draws);
  return result;
}

}  // namespace

Result fit_on(const OpenDevice& open_device, const Table& table, const ModelText& text, const Options& options) {
  const Clock::time_point start = Clock::now();
  model::TableModel model(text, table);

  if (options.progress && !options.progress({"compiling", 0})) throw Interrupted();
  const Clock::time_point compiling = Clock::now();
  const double work = static_cast<double>(model.selection().rows.size()) * model.dimension();
  const std::unique_ptr<Device> device = open_device(model.source(), work);
  const double compile_seconds = seconds_since(compiling);

  Result result = infer(*device, model, options);
  result.rows.used = model.selection().rows;
  result.rows.skipped = table.row_count() - result.rows.used.size();
  result.rows.blanks = model.blanks();
  result.seconds = {compile_seconds, seconds_since(start) - compile_seconds};
  return result;
}

}  // namespace kilochain
