#include "host/api/outcome.hpp"

namespace kilochain {
namespace {

template <class Value>
Outcome outcome_of_fits(const std::shared_ptr<const Value>& value, const SharedTable& table,
                        bool trustworthy) {
  return {.result = value,
          .json = [value] { return json_of(*value); },
          .text = [value, table] { return text_of(*value, *table); },
          .warnings = value->warnings,
          .trustworthy = trustworthy,
          .interrupted = value->interrupted,
          .out_of_time = value->out_of_time,
          .table = table};
}

template <class Value>
Outcome outcome_of_others(const std::shared_ptr<const Value>& value,
                          std::string (*json)(const Value&), std::string (*text)(const Value&)) {
  return {.result = value,
          .json = [value, json] { return json(*value); },
          .text = [value, text] { return text(*value); },
          .warnings = value->warnings};
}

}  // namespace

Status status_of(const GroupTally& tally) {
  if (tally.interrupted && !tally.out_of_time) return Status::interrupted;
  if (tally.out_of_time && tally.status() == GroupStatus::done) return Status::not_converged;
  return static_cast<Status>(tally.status());
}

Status Outcome::status() const {
  if (groups) return status_of(groups->tally);
  if (interrupted && !out_of_time) return Status::interrupted;
  return trustworthy && !out_of_time ? Status::done : Status::not_converged;
}

Outcome outcome_of(const std::shared_ptr<const Result>& result, const SharedTable& table) {
  Outcome outcome = outcome_of_fits(result, table, result->converged);
  outcome.fits = {result.get()};
  return outcome;
}

Outcome outcome_of(const std::shared_ptr<const Comparison>& comparison, const SharedTable& table) {
  Outcome outcome = outcome_of_fits(comparison, table, comparison->resolved);
  for (const ComparedModel& model : comparison->models) outcome.fits.push_back(&model.fit);
  outcome.best = comparison->leader;
  return outcome;
}

Outcome outcome_of(const std::shared_ptr<const MixtureChoice>& choice, const SharedTable& table) {
  Outcome outcome = outcome_of_fits(choice, table, choice->trustworthy);
  for (const MixtureFit& each : choice->fits) outcome.fits.push_back(&each.result);
  outcome.best = choice->best;
  const std::vector<std::string>& own = outcome.fits[outcome.best]->warnings;
  outcome.warnings.insert(outcome.warnings.begin(), own.begin(), own.end());
  return outcome;
}

Outcome outcome_of(const std::shared_ptr<const Blocks>& blocks) {
  Outcome outcome = outcome_of_others(blocks, blocks_json, blocks_text);
  outcome.histogram = blocks.get();
  return outcome;
}

Outcome outcome_of(const std::shared_ptr<const KnuthBins>& bins) {
  Outcome outcome = outcome_of_others(bins, knuth_json, knuth_text);
  outcome.histogram = bins.get();
  outcome.trustworthy = bins->complete;
  return outcome;
}

Outcome outcome_of(const std::shared_ptr<const Rejection>& rejection) {
  Outcome outcome = outcome_of_others(rejection, reject_json, reject_text);
  outcome.rejection = rejection.get();
  outcome.trustworthy = rejection->trustworthy();
  outcome.interrupted = rejection->interrupted;
  return outcome;
}

}  // namespace kilochain
