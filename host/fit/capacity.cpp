#include "host/fit/capacity.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/inference/converge.hpp"
#include "host/io/memory.hpp"

namespace kilochain {
namespace {

constexpr double word = sizeof(double);

}  // namespace

Needs::Needs(const model::TableModel& model, const Options& options)
    : rows_(model.selection().size(model::per_row)),
      columns_(static_cast<double>(model.code().columns.size())),
      chains_(std::max(options.chains, cpu_geometry.long_table_chains)),
      draws_(std::max(fewest_per_chain * chains_, options.ess)),
      cross_validates_(options.loo) {
  const model::Observation* mixture = model.specification().reported_mixture();
  components_ =
      mixture != nullptr ? static_cast<double>(mixture->distribution.components.size()) : 0;
  for (const model::Quantity& quantity : model.specification().quantities)
    reported_ += model.selection().size(quantity.value->domain);
  const int d = model.dimension();
  // Two points with their gradients, three more vectors, and the density's own rows.
  bytes_per_chain_ =
      word *
      (2.0 * kernels::PointRows{d}.size() + 3.0 * d + model.code().slots.size(model.selection()) +
       model.code().sums.size(model.selection()) +
       (options.sampler == SamplerChoice::nuts ? kernels::TreeRows{{d}}.size() : 0));
  // The sampler's copy, the parameters' values, the result's copy, and a few numbers besides.
  bytes_per_draw_ = word * (2.0 * d + reported_ + 8);
}

void Needs::require_memory(double of_rows, double of_chains) const {
  if (of_rows + of_chains + draws_bytes() < io::unchecked_bytes) return;
  io::require_memory(
      of_rows + of_chains + draws_bytes(),
      fmt::format("a fit of {:.0f} rows ({}) with {:.0f} chains and {:.0f} draws of {:.0f} "
                  "quantities ({})",
                  rows_, io::bytes_text(of_rows), chains_, draws_, reported_,
                  io::bytes_text(of_chains + draws_bytes())),
      of_rows > of_chains + draws_bytes() ? "select fewer rows with --where, or ask for more memory"
                                          : "ask for fewer --chains or a lower --ess");
}

/// The rows are sorted and then packed.
void Needs::require_of_host() const { require_memory(rows_ * (25 + 2 * word * columns_), 0); }

/// A device holds the rows in both precisions, and in the end their sums over the draws.
void Needs::require_of(const Device& device) const {
  const double of_rows = rows_ * (1.5 * word * columns_ + word * components_);
  const double of_chains = chains_ * bytes_per_chain_;
  const std::optional<std::size_t> spare =
      of_rows + of_chains < io::unchecked_bytes ? std::nullopt : device.spare_memory();
  if (!spare) {
    const double results = rows_ * (12 + 4 * components_ + (cross_validates_ ? 4 * word : 0));
    require_memory(of_rows + results, of_chains);
  } else if (of_rows + of_chains > static_cast<double>(*spare)) {
    throw InputError(fmt::format(
        "{:.0f} rows ({}) and {:.0f} chains ({}) do not fit in the GPU's {} of free memory; {}",
        rows_, io::bytes_text(of_rows), chains_, io::bytes_text(of_chains),
        io::bytes_text(static_cast<double>(*spare)),
        of_rows > of_chains ? "use --device cpu" : "ask for fewer --chains"));
  }
}

/// A row has its number and its probabilities as text, and its number and value in posterior.nc.
void Needs::require_of_disk(const std::filesystem::path& folder) const {
  const double bytes = rows_ * (2 + 2 * components_ + 2 * word) + draws_ * reported_ * word;
  std::error_code unknown;
  std::filesystem::path place = std::filesystem::absolute(folder, unknown);
  while (place.has_relative_path() && !std::filesystem::exists(place, unknown))
    place = place.parent_path();
  const auto spare = static_cast<double>(std::filesystem::space(place, unknown).available);
  if (bytes <= spare) return;
  throw InputError(fmt::format("the results would take at least {}, but the disk of {} has {} free",
                               io::bytes_text(bytes), folder.string(), io::bytes_text(spare)));
}

std::string Needs::why_no_room_for(double draws) const {
  const double bytes = draws * bytes_per_draw_;
  if (bytes < io::unchecked_bytes || bytes <= io::spare_memory()) return "";
  return fmt::format(
      "The run could not go on: {:.0f} more draws would take {} of memory, and {} is left.", draws,
      io::bytes_text(bytes), io::bytes_text(io::spare_memory()));
}

}  // namespace kilochain
