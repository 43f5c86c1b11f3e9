#include "host/save/save.hpp"

#include "host/report/comparison.hpp"
#include "host/report/json.hpp"
#include "host/report/mixture_report.hpp"
#include "host/save/rows_csv.hpp"

namespace kilochain {
namespace {

void save_fit(const OutputFolder& folder, const std::string& json, const Result& result,
              const Table& table) {
  const auto rows = [&](StagedFile& file) {
    write_rows_csv(result, table, [&file](std::string_view text) { file.write(text); });
  };
  folder.write({{"rows.csv", rows}, text_file("summary.json", json)});
}

}  // namespace

void save(const OutputFolder& folder, const Result& result, const Table& table,
          const ModelText& /*model*/, const Options& /*options*/) {
  save_fit(folder, summary_json(result), result, table);
}

void save(const OutputFolder& folder, const Comparison& comparison, const Table& table,
          std::span<const ModelText> /*models*/, const Options& /*options*/) {
  save_fit(folder, comparison_json(comparison), comparison.models[comparison.leader].fit, table);
}

void save(const OutputFolder& folder, const MixtureChoice& choice, const Table& table,
          const MixtureRequest& /*request*/, const Options& /*options*/) {
  save_fit(folder, mixture_json(choice), choice.fits[choice.best].result, table);
}

}  // namespace kilochain
