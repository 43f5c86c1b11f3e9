// Fits each count's model in turn, and picks one.
#include "kilochain/mixture.hpp"

#include <fmt/format.h>
#include <tbb/parallel_for_each.h>

#include <algorithm>
#include <span>

#include "host/backend/cache.hpp"
#include "host/backend/device.hpp"
#include "host/fit/supervision.hpp"
#include "host/mixture/choice.hpp"
#include "host/mixture/model_text.hpp"
#include "host/model/stand_in.hpp"
#include "host/stopwatch.hpp"
#include "host/threads.hpp"

namespace kilochain {
namespace {

/// A normal component this many steps wide has half of its probability on one value.
constexpr double heap_width = 0.75;

/// Fills the cache on all the cores. The code does not depend on the data.
void compile_together(const std::vector<ModelText>& models, const Options& options) {
  if (models.size() < 2 || options.threads == 1) return;
  if (options.device == DeviceChoice::cuda || !cache_folder()) return;
  if (options.progress && !options.progress({"compiling", 0})) throw Interrupted();
  with_threads(options.threads, [&] {
    tbb::parallel_for_each(
        models, [&](const ModelText& text) { open_cpu(model::source_without_table(text)); });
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

/// The arguments of one column end in a location and a scale. Those of several start with the
/// means, and then the sds.
void check_heaps(const Subject& subject, MixtureChoice& choice) {
  const std::vector<Component>& components = choice.fits[choice.best].result.components;
  const std::size_t count = subject.columns.size();
  for (std::size_t k = 0; k < components.size(); ++k) {
    const std::span arguments(components[k].arguments);
    const auto own = count == 1 ? arguments.last(2) : arguments;
    for (std::size_t i = 0; i < count; ++i) {
      const SubjectColumn& column = subject.columns[i];
      const double location = own[i].estimate.mean;
      if (!(own[count + i].estimate.mean < heap_width * column.scale.step_at(location))) continue;
      choice.warnings.push_back(fmt::format(
          "Component {}, near {} = {:.10g}, is no wider than the rounding of the data. It rests on "
          "one or two recorded values, so the data cannot show its true spread.",
          k, subject.table.columns()[column.index].name(), column.scale.in_column_units(location)));
    }
  }
}

/// Makes the used rows index `table`, of which `part` holds some rows in their order.
void renumber_rows(const Table& table, const Table& part, Rows& rows) {
  std::size_t place = 0;
  for (std::size_t& row : rows.used) {
    while (table.original_row(place) != part.original_row(row)) ++place;
    row = place++;
  }
}

checkpoint::Identity identify_mixture(const Table& table, const MixtureRequest& request,
                                      const Options& options) {
  checkpoint::Identity identity = checkpoint::identify("mixture", table, {}, options);
  const auto hashed = [](const auto& value) {
    return checkpoint::hash_of(checkpoint::encode(value));
  };
  identity.insert(identity.end(),
                  {{"--column", hashed(request.columns)},
                   {"--error", hashed(request.errors)},
                   {"--range", hashed(request.ranges)},
                   {"--log", request.log ? "on" : "off"},
                   {"--family", hashed(request.family)},
                   {"--components", fmt::format("{}..{}", request.fewest, request.most)}});
  return identity;
}

MixtureChoice fit_and_choose(const Table& table, const MixtureRequest& request,
                             const Options& options) {
  const Stopwatch whole;
  check_request(request);
  const Subject subject(table, request);
  if (request.fewest < request.most && options.evidence == EvidenceMethod::none) {
    throw InputError("a range of components is judged by the evidence, which cannot be 'none'");
  }
  std::vector<ModelText> models;
  for (int count = request.fewest; count <= request.most; ++count) {
    models.push_back(write_mixture(subject, request, count));
  }
  const Stopwatch compiling;
  compile_together(models, options);
  double compile_seconds = compiling.seconds();

  MixtureChoice choice = choose(fit_each(subject.table, models, request.fewest, options));
  choice.interrupted = choice.fits.size() < models.size() || choice.fits.back().result.interrupted;
  choice.trustworthy = choice.trustworthy && !choice.interrupted;
  choice.warnings.insert(choice.warnings.begin(), subject.notes.begin(), subject.notes.end());
  check_heaps(subject, choice);
  for (MixtureFit& each : choice.fits) {
    renumber_rows(table, subject.table, each.result.rows);
    compile_seconds += each.result.seconds.compile;
  }
  choice.seconds = {compile_seconds, whole.seconds() - compile_seconds};
  return choice;
}

}  // namespace

MixtureChoice mixture(const Table& table, const MixtureRequest& request, const Options& options) {
  return supervise(
      options, [&] { return identify_mixture(table, request, options); },
      [&](const Options& lent) { return fit_and_choose(table, request, lent); });
}

}  // namespace kilochain
