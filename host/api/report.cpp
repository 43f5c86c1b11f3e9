#include "kilochain/report.hpp"

#include "host/api/folder_of.hpp"
#include "host/report/comparison.hpp"
#include "host/report/json.hpp"
#include "host/report/mixture_report.hpp"
#include "host/report/text.hpp"
#include "host/save/save.hpp"

namespace kilochain {

std::string json_of(const Result& result) { return summary_json(result); }
std::string json_of(const Comparison& comparison) { return comparison_json(comparison); }
std::string json_of(const MixtureChoice& choice) { return mixture_json(choice); }

std::string text_of(const Result& result, const Table& table) {
  return summary_text(result, table);
}

std::string text_of(const Comparison& comparison, const Table& table) {
  return comparison_text(comparison, table);
}

std::string text_of(const MixtureChoice& choice, const Table& table) {
  return mixture_text(choice, table);
}

void save(const Destination& destination, const Result& result, const Table& table,
          const ModelText& model, const Options& options) {
  save(folder_of(destination), result, table, model, options);
}

void save(const Destination& destination, const Comparison& comparison, const Table& table,
          std::span<const ModelText> models, const Options& options) {
  save(folder_of(destination), comparison, table, models, options);
}

void save(const Destination& destination, const MixtureChoice& choice, const Table& table,
          const MixtureRequest& request, const Options& options) {
  save(folder_of(destination), choice, table, request, options);
}

void save(const Destination& destination, const Blocks& result, const Table& table,
          const BlocksColumns& columns) {
  save(folder_of(destination), result, table, columns);
}

void save(const Destination& destination, const KnuthBins& result, const Table& table) {
  save(folder_of(destination), result, table);
}

void save(const Destination& destination, const Rejection& result) {
  save(folder_of(destination), result);
}

std::filesystem::path report(const std::filesystem::path& folder, const PageOptions& page) {
  return redraw(folder, page);
}

}  // namespace kilochain
