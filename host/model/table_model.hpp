// A model text bound to a table.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "host/backend/density_input.hpp"
#include "host/inference/model.hpp"
#include "host/model/selection.hpp"
#include "host/model/symmetry.hpp"
#include "host/model/translation.hpp"

namespace kilochain::model {

class TableModel final : public Model {
 public:
  /// Throws InputError for any fault in the model, or in the cells that it reads.
  TableModel(const ModelText& text, const Table& table, const RowChoice& choice = {},
             LikelihoodFrom source = LikelihoodFrom::text, Translations* kept = nullptr);
  /// Does not look at the values in the cells, and is good only for `source`.
  struct Unchecked {};
  TableModel(Unchecked tag, const ModelText& text, const Table& table, const RowChoice& choice,
             LikelihoodFrom source, Translations* kept = nullptr);
  TableModel(const TableModel&) = delete;
  TableModel& operator=(const TableModel&) = delete;
  ~TableModel() override = default;

  int dimension() const override { return code_.coordinates.size(selection()); }
  int shared_dimension() const override { return code_.coordinates.shared(); }
  std::vector<CoordinateRange> last_grouping() const override;
  Linearity linearity() const override;
  Points prior_draws(int count, RandomEngine& random) override;
  Points starts_at_data(int count, RandomEngine& random) override;
  bool has_periods() const override { return !orbits_.empty(); }
  std::vector<std::vector<int>> orbit_coordinates() const override;
  Eigen::ArrayXXd orbit_cycles(const Points& points) override;
  Points starts_beside(const Eigen::VectorXd& point, int each, RandomEngine& random) override;
  Eigen::VectorXd log_prior(const Points& points) override;
  std::vector<ExchangeableSet> exchangeable_sets() override;
  Points unfolded_swaps(const Eigen::VectorXd& point, RandomEngine& random) override;
  std::vector<std::string> collapses(const Points& points) override;
  std::vector<CoordinateRange> anchored_ranges() const override;
  void anchor(const Eigen::VectorXd& point, const Eigen::VectorXd& slope,
              const Eigen::VectorXd& curvature) override;
  [[noreturn]] void explain_zero_likelihood(const Points& points) override;
  std::vector<double> density_constants() override;

  /// The time that went into differentiating the model and writing its source.
  double translation_seconds() const { return translation_seconds_; }
  const std::string& source() const { return code_.source; }
  /// Also fills in the packed row of each used row.
  DensityInput density_input(std::vector<int>& packed_row_of);

  const Specification& specification() const { return model_; }
  const GeneratedCode& code() const { return code_; }
  const Posterior& posterior() const { return posterior_; }
  const Selection& selection() const { return rows_.selection; }
  const std::vector<BlankColumn>& blanks() const { return rows_.blanks; }
  const Symmetries& symmetries() const { return symmetries_; }
  /// Those of the reported mixture.
  const std::vector<Exchange>& exchanges() const { return symmetries_.reported; }
  const std::vector<Orbit>& orbits() const { return orbits_; }
  Interpreter& constants() { return constants_; }

  Interpreter at(const Points& points, int refinement = 1);
  Interpreter at(const ParameterValues& values) {
    return with_parameters(model_, constants_, values);
  }
  ParameterValues parameters_at(const Points& points);
  /// Values outside their priors' supports give coordinates that are not finite.
  Points coordinates_of(const ParameterValues& values);
  CoordinateRange range_of(int unknown) const;

 private:
  struct SortedExchanges {
    std::vector<ExchangeableSet> folded;
    std::vector<Exchange> unfolded;
  };

  const SortedExchanges& sorted_exchanges();
  /// Nothing if a swap of coordinates is no swap of values, as under priors with different bounds.
  std::optional<ExchangeableSet> set_of(const Exchange& exchange);
  std::optional<ExchangeableSet> set_of_orbits(const Exchange& exchange);
  Points finite_coordinates_of(const ParameterValues& values, RandomEngine& random);
  void place_on_circles(Interpreter& known, Points& points) const;
  bool complete_translation();
  void check_mixture_weights();

  std::shared_ptr<Translation> translation_;
  Specification& model_ = translation_->model;
  const Posterior& posterior_ = translation_->posterior;
  const GeneratedCode& code_ = translation_->code;
  SelectedRows rows_;
  Interpreter constants_;
  Symmetries symmetries_;
  std::optional<SortedExchanges> sorted_exchanges_;
  std::vector<Orbit> orbits_;
  double translation_seconds_ = 0;
};

}  // namespace kilochain::model
