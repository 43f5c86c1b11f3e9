// Fits each count's model in turn, and picks one.
#include "kilochain/mixture.hpp"

#include <fmt/format.h>
#include <tbb/info.h>
#include <tbb/parallel_for_each.h>
#include <tbb/task_arena.h>

#include <algorithm>

#include "host/backend/cache.hpp"
#include "host/backend/device.hpp"
#include "host/mixture/choice.hpp"
#include "host/mixture/model_text.hpp"
#include "host/model/table_model.hpp"
#include "host/stopwatch.hpp"

namespace kilochain {
namespace {

/// A normal component this many steps wide has half of its probability on one value.
constexpr double heap_width = 0.75;

/// Fills the cache on all the cores. The code does not depend on the data, so two rows will do.
void compile_together(const std::vector<ModelText>& models, const std::string& column,
                      const Options& options) {
  if (models.size() < 2 || options.device == DeviceChoice::cuda || !cache_folder()) return;
  if (options.progress && !options.progress({"compiling", 0})) throw Interrupted();
  const Table stand_in("", {Column(column, std::vector<double>{1, 2})});
  const int cores = tbb::info::default_concurrency();
  tbb::task_arena(options.threads > 0 ? std::min(options.threads, cores) : cores).execute([&] {
    tbb::parallel_for_each(models, [&](const ModelText& text) {
      open_cpu(model::TableModel(text, stand_in).source());
    });
  });
}

/// An interruption keeps the fits before it.
std::vector<MixtureFit> fit_each(const Table& table, const std::vector<ModelText>& models,
                                 int components, const Options& options) {
  std::vector<MixtureFit> fits;
  try {
    for (const ModelText& model : models) {
      fits.push_back({components++, fit(table, model, options), std::nullopt});
      if (fits.back().result.interrupted) break;
    }
  } catch (const Interrupted&) {
    if (fits.empty()) throw;
  }
  return fits;
}

/// Every family's last two arguments are its location and its scale.
void check_heaps(const MixtureWriter& writer, MixtureChoice& choice) {
  const std::vector<Component>& components = choice.fits[choice.best].result.components;
  for (std::size_t k = 0; k < components.size(); ++k) {
    const auto argument = components[k].arguments.rbegin();
    const double location = argument[1].estimate.mean;
    if (!(argument[0].estimate.mean < heap_width * writer.step_at(location))) continue;
    choice.warnings.push_back(fmt::format(
        "Component {}, near {:.10g}, is no wider than the rounding of the data. It rests on one or "
        "two recorded values, so the data cannot show its true spread.",
        k, writer.in_column_units(location)));
  }
}

}  // namespace

MixtureChoice mixture(const Table& table, const MixtureRequest& request, const Options& options) {
  const Stopwatch whole;
  const MixtureWriter writer(table, request);
  if (request.fewest < request.most && options.evidence == EvidenceMethod::none) {
    throw InputError("a range of components is judged by the evidence, which cannot be 'none'");
  }
  std::vector<ModelText> models;
  for (int count = request.fewest; count <= request.most; ++count) {
    models.push_back(writer.model(count));
  }
  const Stopwatch compiling;
  compile_together(models, table.columns()[*table.find_column(request.column)].name(), options);
  double compile_seconds = compiling.seconds();

  MixtureChoice choice = choose(fit_each(table, models, request.fewest, options));
  choice.interrupted = choice.fits.size() < models.size() || choice.fits.back().result.interrupted;
  choice.trustworthy = choice.trustworthy && !choice.interrupted;
  check_heaps(writer, choice);
  for (const MixtureFit& each : choice.fits) compile_seconds += each.result.seconds.compile;
  choice.seconds = {compile_seconds, whole.seconds() - compile_seconds};
  return choice;
}

}  // namespace kilochain
