// Gives meaning to the expressions of a model: names, vectors, indices and distributions.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "host/model/builtins.hpp"
#include "host/model/specification.hpp"

namespace kilochain::model {

/// The name on the left of a prior or a definition.
const syntax::Expression& declared_name(const syntax::Expression& left);
const syntax::Expression& declared_name(syntax::Expression&& left) = delete;

class Scope {
 public:
  Scope(Specification& model, const Table& table, const std::vector<syntax::Statement>& statements);

  /// Until it is bound, this name means the column, as in radius = log(radius).
  void start_defining(const std::string& name) { defining_ = name; }
  /// The distributions from here on are of this value, which a selection may read.
  void start_observing(const Value& observed) { observed_ = observed; }
  void bind(const syntax::Expression& name, const Value& value);

  Value value(const syntax::Expression& expression);
  /// One for each element, if the arguments are vectors.
  std::vector<Distribution> distributions(const syntax::Expression& call);
  /// `open` stands in for a blank.
  Value bound(const syntax::Expression& expression, double open);
  int whole_number(const syntax::Expression& expression);
  /// The grouping by the column that an expression names, or by `row`.
  std::optional<Domain> grouping(const syntax::Expression& expression);

 private:
  Value named(const syntax::Expression& name);
  std::size_t column(const syntax::Expression& name) const;
  Value vector(const syntax::Expression& expression);
  Value indexed(const syntax::Expression& expression);
  Expr one_group(Expr grouped, const syntax::Expression& label);
  Value applied(const syntax::Expression& expression);
  Distribution mixture(const syntax::Expression& call);
  std::vector<Distribution> with_effect(const syntax::Expression& call);
  /// The column that a name in brackets groups by, or `each_row`.
  std::size_t grouping_column(const syntax::Expression& name) const;

  Specification& model_;
  Graph& graph_;
  const Table& table_;
  std::map<std::string, Value> bound_;
  std::map<std::string, syntax::Span> declared_;  ///< anywhere in the model, at its first place
  std::string defining_;
  std::optional<Value> observed_;
  bool allows_infinity_ = false;
};

}  // namespace kilochain::model
