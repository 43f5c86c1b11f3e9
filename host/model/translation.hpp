// What a model text becomes before any cell is read, kept for the next table of the same columns.
#pragma once

#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "host/model/emit.hpp"

namespace kilochain::model {

class Translation {
 public:
  Translation(const ModelText& text, const Table& table, LikelihoodFrom source);

  /// Builds the posterior and its code, unless that is done. False if it was done for other
  /// arguments; then everything since `specify` is undone, and they must be found again.
  bool complete(const std::set<int>& centred, const std::vector<Circle>& circles);
  /// Drops the nodes that a fit has added, so that the next does not depend on it.
  void tidy() const { model.graph->rewind(completed_ ? completed_->graph : specified_); }

  Specification model;
  Posterior posterior;
  GeneratedCode code;

 private:
  struct Completion {
    std::set<int> centred;
    std::vector<Circle> circles;
    Graph::Mark graph;
  };

  Graph::Mark specified_;
  std::optional<Completion> completed_;
};

/// One thread's latest translations, for tables that all have the same columns.
using Translations = std::vector<std::shared_ptr<Translation>>;

/// One of those `kept` that nothing else is using, or else a new one. `kept` may be null.
std::shared_ptr<Translation> translate(const ModelText& text, const Table& table,
                                       LikelihoodFrom source, Translations* kept);

}  // namespace kilochain::model
