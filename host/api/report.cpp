#include "kilochain/report.hpp"

#include "host/api/folder_of.hpp"
#include "host/save/save.hpp"

namespace kilochain {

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
