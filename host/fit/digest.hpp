// Turns the chains' draws into the parts of a Result.
#pragma once

#include "host/fit/relabel.hpp"
#include "host/inference/sampler.hpp"

namespace kilochain {

class Digest {
 public:
  /// Relabels the draws, computes the derived quantities, and summarises all that is reported.
  Digest(model::TableModel& model, const Labellings& labellings, const Draws& draws,
         const Options& options);

  std::vector<Parameter>& parameters() { return parameters_; }
  const std::vector<Parameter>& parameters() const { return parameters_; }
  bool relabelled() const { return relabelled_ || others_ordered_; }

  /// For a mixture: the table of components, its divisions, and each used row's probabilities.
  void classify(Target& target, const std::vector<int>& packed_row_of, bool single_precision,
                Result& result);
  /// What Options::predict asks for. `extent` is the rows that the chains summed over.
  Predictions predict(Target& target, Extent extent);

 private:
  void summarise(const model::ParameterValues& drawn);
  /// What `summarise` has already found of a value.
  std::optional<Estimate> known(model::Expr value) const;
  std::vector<Component> components();
  std::optional<Divisions> divisions(const std::vector<Component>& components);
  /// The indices of `count` draws, evenly through the run and through every chain in turn.
  Eigen::ArrayXi spread_draws(Eigen::Index count) const;
  /// [packed row][label]
  Eigen::MatrixXf memberships(Target& target, bool single_precision) const;

  model::TableModel& model_;
  int chains_;
  Points points_;  ///< in the model's coordinates, as drawn; kept for a mixture alone
  model::ParameterValues as_drawn_;
  std::optional<model::ParameterValues> moved_;  ///< relabelled, if that made a difference
  Assignment assignment_;
  bool relabelled_ = false;
  bool others_ordered_ = false;
  std::vector<Parameter> parameters_;
  std::map<int, Estimate> known_;  ///< by node, for those that the components share
};

}  // namespace kilochain
