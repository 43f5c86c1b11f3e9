#include "host/report/mixture_report.hpp"

#include <fmt/core.h>

#include "host/report/grid.hpp"
#include "host/report/json_object.hpp"
#include "host/report/numbers.hpp"
#include "host/report/text.hpp"

namespace kilochain {
namespace {

std::string counts_section(const MixtureChoice& choice) {
  Grid grid{{"components", "ln Z", "probability"}};
  for (const MixtureFit& fit : choice.fits) {
    const auto& evidence = fit.result.log_evidence;
    grid.push_back({std::to_string(fit.components),
                    fit.probability ? with_error(*evidence->value, evidence->error) : "unresolved",
                    fit.probability ? percent(*fit.probability) : "-"});
    if (&fit == &choice.fits[choice.best] && fit.probability) grid.back().emplace_back("best");
  }
  return lay_out(grid, "<");
}

}  // namespace

std::string mixture_verdict(const MixtureChoice& choice) {
  const std::string best = counted(choice.fits[choice.best].components, "component");
  if (choice.interrupted) return fmt::format("Interrupted: the fit shown has {}.\n", best);
  if (!choice.trustworthy) {
    return fmt::format("UNRESOLVED: the fit shown has {}, but do not rely on that count.\n", best);
  }
  return fmt::format("The evidence favours {}, which is the fit shown.\n", best);
}

std::string text_of(const MixtureChoice& choice, const Table& table) {
  const bool compared = choice.fits.size() > 1 || choice.interrupted;
  std::string text = text_of(choice.fits[choice.best].result, table);
  if (compared) text += '\n' + counts_section(choice);
  if (!choice.warnings.empty()) text += '\n' + warnings_section(choice.warnings);
  return compared ? text + '\n' + mixture_verdict(choice) : text;
}

Json mixture_object(const MixtureChoice& choice) {
  Json probabilities;
  Json fits;
  for (const MixtureFit& fit : choice.fits) {
    const std::string count = std::to_string(fit.components);
    probabilities[count] = fit.probability ? Json(*fit.probability) : Json();
    fits[count] = fit_json(fit.result);
  }
  return {
      {"best", choice.fits[choice.best].components},
      {"probabilities", probabilities},
      {"trustworthy", choice.trustworthy},
      {"interrupted", choice.interrupted},
      {"out_of_time", choice.out_of_time},
      {"warnings", choice.warnings},
      {"seconds", {{"compile", choice.seconds.compile}, {"inference", choice.seconds.inference}}},
      {"fits", fits}};
}

std::string json_of(const MixtureChoice& choice) { return json_text(mixture_object(choice)); }

std::string mixture_models_json(const std::vector<ModelText>& models, int fewest) {
  Json json;
  for (const ModelText& model : models) json["models"][std::to_string(fewest++)] = model.text;
  return json_text(json);
}

}  // namespace kilochain
