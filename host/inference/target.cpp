#include "host/inference/target.hpp"

#include "host/inference/ellipsoid.hpp"

namespace kilochain {
namespace {

/// With fewer, a dense metric costs no more.
constexpr int fewest_spokes = 24;
constexpr int most_grouped_hubs = 512;

/// The values of one grouping are independent given everything else.
int hubs_for(const Model& model, bool determined) {
  const std::vector<CoordinateRange> last = model.last_grouping();
  const Linearity form = model.linearity();
  const bool loses_nothing =
      last.size() == 1 && last[0].size >= fewest_spokes &&
      (form == Linearity::one_way || (form == Linearity::multilevel && determined));
  if (model.dimension() <= largest_dense_dimension && !loses_nothing) return model.dimension();
  if (!last.empty() && last[0].first <= most_grouped_hubs) return last[0].first;
  return model.shared_dimension() <= largest_dense_dimension ? model.shared_dimension() : 0;
}

}  // namespace

Target::DeviceRows::DeviceRows(Device& device, const PackedRows& rows, const double* constants)
    : values32(device, std::vector<float>(rows.values.begin(), rows.values.end())),
      values64(device, rows.values),
      groups(device, rows.groups),
      segments(device, rows.segments),
      mesh_rows(device, rows.mesh.rows),
      mesh_terms(device, rows.mesh.terms),
      mesh_edges(device, rows.mesh.edges),
      view{values32.data(), values64.data(), groups.data(),
           segments.data(), constants,       static_cast<int>(rows.segments.size()),
           rows.row_count},
      cost(rows.cost()),
      row_cost(rows.row_cost) {
  view.mesh = {mesh_rows.data(), mesh_terms.data(), mesh_edges.data(),
               std::max(0, static_cast<int>(rows.mesh.edges.size()) - 1)};
}

Target::Target(Device& device, Model& model, const DensityInput& input, const Options& options,
               const Likelihood* callers_likelihood)
    : device_(device),
      model_(model),
      options_(options),
      callers_likelihood_(callers_likelihood),
      dimension_(model.dimension()),
      slots_(input.slots),
      sums_(input.sums),
      total_weight_(input.total_weight),
      has_groups_(!input.group_sizes.empty()),
      one_column_(input.one_column),
      constants_(device, model.density_constants()),
      group_sizes_(device, input.group_sizes) {
  hubs_ = hubs_for(model, is_determined());
  const auto hold = [&](Extent extent, const PackedRows& rows) {
    rows_.try_emplace(extent, device, rows, constants_.data());
  };
  hold(Extent::all_rows, input.rows);
  if (!input.subsets.empty()) {
    hold(Extent::search_rows, input.subsets.front());
    wider_subsets_.assign(input.subsets.rbegin(), input.subsets.rend() - 1);
  }
  if (input.rule_to_fit) {
    hold(Extent::fitted_rule, *input.rule_to_fit);
    untilted_rule_ = input.rule_to_fit->segments;
  }
  if (!input.condensed.empty()) hold(Extent::coarse_rule, input.condensed[0]);
  if (input.condensed.size() > 1) hold(Extent::fine_rule, input.condensed[1]);
}

void Target::widen_search() {
  rows_.erase(Extent::search_rows);
  if (wider_subsets_.empty()) return;
  rows_.try_emplace(Extent::search_rows, device_, wider_subsets_.back(), constants_.data());
  wider_subsets_.pop_back();
}

void Target::tilt_rule(const Eigen::VectorXd& tilts) {
  std::vector<kernels::Segment> segments = untilted_rule_;
  for (Eigen::Index i = 0; i < tilts.size(); ++i) segments[i].weight *= tilts(i);
  rows_.at(Extent::fitted_rule).segments.assign(device_, segments);
}

void Target::reload_constants() { constants_.assign(device_, model_.density_constants()); }

bool Target::report(std::string_view phase, double fraction) const {
  if (options_.progress && std::this_thread::get_id() == caller_ &&
      !options_.progress({phase, std::min(fraction, 1.0)})) {
    stopping_ = true;
  }
  return !stopping_;
}

void Target::report_or_stop(std::string_view phase, double fraction) const {
  if (!report(phase, fraction)) throw Interrupted();
}

}  // namespace kilochain
