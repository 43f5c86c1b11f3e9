#include "host/model/stand_in.hpp"

#include <set>

#include "host/model/table_model.hpp"

namespace kilochain::model {
namespace {

void collect_names(const syntax::Expression& expression, std::set<std::string>& names) {
  const bool is_pi = expression.text == "pi" && !expression.quoted;
  if (expression.kind == syntax::Expression::Kind::name && !is_pi) names.insert(expression.text);
  for (const syntax::Expression& operand : expression.operands) collect_names(operand, names);
}

/// A column for every name in the model, since a parameter hides a column of its own name. The
/// numbers all differ, so that no two columns look exchangeable; `labels` are further rows.
Table stand_in_table(const ModelText& text, const std::vector<GroupLabel>& labels,
                     const std::vector<std::size_t>& grouping_columns) {
  std::set<std::string> names;
  for (const syntax::Statement& statement : syntax::parse(text)) {
    collect_names(statement.left, names);
    collect_names(statement.right, names);
    if (statement.weight) collect_names(*statement.weight, names);
  }
  RandomEngine random(0, Stream::checks);
  Table table("the table", {});
  for (const std::string& name : names) {
    std::vector<std::string> cells(labels.size() + 2);
    for (std::string& cell : cells) cell = std::to_string(0.1 + 0.8 * random.uniform());
    if (std::ranges::count(grouping_columns, table.columns().size()) > 0) {
      std::ranges::transform(labels, cells.begin(), &GroupLabel::text);
    }
    table.add(Column(name, cells));
  }
  return table;
}

}  // namespace

std::string source_without_table(const ModelText& text) {
  const bool observes =
      std::ranges::count(syntax::parse(text), syntax::Statement::Kind::observation,
                         &syntax::Statement::kind) > 0;
  const LikelihoodFrom source = observes ? LikelihoodFrom::text : LikelihoodFrom::caller;
  const Specification model = specify(text, stand_in_table(text, {}, {}), source);
  const Table table = stand_in_table(text, model.labels, model.grouping_columns);
  return TableModel(TableModel::Unchecked{}, text, table, {}, source).source();
}

}  // namespace kilochain::model
