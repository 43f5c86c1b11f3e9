// Intersects the models' rows, and pairs off their observations.
#include "host/compare/common_ground.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <deque>

#include "host/compare/jacobian.hpp"
#include "host/fit/workbench.hpp"

namespace kilochain {
namespace {

using model::TableModel;

/// Two ways of writing one expression agree to this share of its range and of its size.
constexpr double same_in_range = 1e-12;
constexpr double same_in_size = 1e-15;

void note_blanks(const std::vector<BlankColumn>& blanks, std::vector<BlankColumn>& known) {
  for (const BlankColumn& blank : blanks) {
    const auto found = std::ranges::find(known, blank.name, &BlankColumn::name);
    if (found == known.end()) {
      known.push_back(blank);
    } else {
      found->rows = std::max(found->rows, blank.rows);
    }
  }
}

CommonGround intersect_rows(const Table& table, std::span<const ModelText> texts,
                            model::Translations* kept) {
  CommonGround ground;
  std::vector<std::size_t> users(table.row_count());
  for (const ModelText& text : texts) {
    const auto translation = translate(text, table, model::LikelihoodFrom::text, kept);
    const model::SelectedRows own = select_rows(translation->model, table);
    for (const std::size_t row : own.selection.rows) ++users[row];
    ground.usable.push_back(own.selection.rows.size());
    note_blanks(own.blanks, ground.rows.blanks);
  }
  for (std::size_t row = 0; row < users.size(); ++row) {
    (users[row] == texts.size() ? ground.rows.used : ground.choice.excluded).push_back(row);
  }
  ground.rows.account_for(table);
  if (!ground.rows.used.empty()) return ground;
  std::string reason =
      fmt::format("{}: the table has no row that every model can use", table.name());
  for (const auto& [name, rows] : ground.rows.blanks) {
    reason += fmt::format("; '{}' is blank in {} of {}", name, rows, table.row_count());
  }
  throw InputError(reason);
}

/// One observation, with what decides whether another is like it.
struct ObservedData {
  TableModel* model;
  const model::Observation* observation;
  std::vector<int> columns;
  Eigen::ArrayXd values;

  std::string place() const {
    return syntax::place(model->specification().text, observation->span);
  }

  InputError refusal(const std::string& reason) const {
    return model->specification().error(observation->span, "cannot compare the models: " + reason);
  }

  /// For each row.
  Eigen::ArrayXd setting(const std::optional<model::Expr>& given, double otherwise) const {
    const int rows = model->selection().size(observation->domain());
    if (!given) return Eigen::ArrayXd::Constant(rows, otherwise);
    return model->constants()(*given, 1, rows).reshaped();
  }
  Eigen::ArrayXd weights() const { return setting(observation->weight, 1); }
  /// 1 for a measurement, which has a density, and 0 for a limit, which has a probability.
  Eigen::ArrayXd measurements() const {
    return 1 - setting(observation->distribution.limit, 0).abs();
  }

  bool has_values_of(const ObservedData& other) const {
    const double range = values.maxCoeff() - values.minCoeff();
    return ((values - other.values).abs() <= same_in_range * range + same_in_size * values.abs())
        .all();
  }
};

/// In an order that does not depend on the order of the statements.
std::vector<ObservedData> observations_of(TableModel& model) {
  std::vector<ObservedData> all;
  for (const model::Observation& observation : model.specification().observations) {
    all.push_back({&model, &observation, columns_read(observation.value),
                   model.constants()(observation.value).reshaped()});
    if (all.back().columns.empty() && observation.domain() == model::per_row) {
      throw all.back().refusal(
          "this observes a constant in every row, so it is not clear what the data are; put the "
          "observed column to the left of '~'");
    }
  }
  std::ranges::sort(all, [](const ObservedData& a, const ObservedData& b) {
    return a.columns != b.columns ? a.columns < b.columns
                                  : std::ranges::lexicographical_compare(a.values, b.values);
  });
  return all;
}

/// "'mass' and a function of 'u', 'g'".
std::string listed(const std::vector<ObservedData>& observations, const Table& table) {
  std::vector<std::string> items;
  for (const ObservedData& observed : observations) {
    std::vector<std::string> names;
    for (const int column : observed.columns) names.push_back(table.columns()[column].name());
    items.push_back(names.empty() ? fmt::format("the single value {}", observed.values(0))
                                  : fmt::format("{}'{}'", names.size() > 1 ? "a function of " : "",
                                                fmt::join(names, "', '")));
  }
  return fmt::to_string(fmt::join(items, " and "));
}

void require_same_data(const std::vector<ObservedData>& first,
                       const std::vector<ObservedData>& other, const Table& table) {
  const auto alike = [](const ObservedData& a, const ObservedData& b) {
    return a.columns == b.columns && (!a.columns.empty() || a.has_values_of(b));
  };
  if (std::ranges::equal(first, other, alike)) return;
  throw InputError(fmt::format(
      "cannot compare the models: {} observes {}, but {} observes {}; evidences can be compared "
      "only if they are for the same data",
      first[0].model->specification().text.name, listed(first, table),
      other[0].model->specification().text.name, listed(other, table)));
}

bool is_discrete(const model::Distribution& distribution, const ObservedData& observed) {
  if (distribution.family != nullptr) return model::is_discrete(distribution.family->support);
  const bool first = is_discrete(distribution.components.front(), observed);
  for (const model::Distribution& component : distribution.components) {
    if (is_discrete(component, observed) == first) continue;
    throw observed.refusal(
        "this mixes discrete and continuous components, so its evidence is neither a probability "
        "nor a density");
  }
  return first;
}

bool is_discrete(const ObservedData& observed) {
  return is_discrete(observed.observation->distribution, observed);
}

void require_same_measure(const ObservedData& first, const ObservedData& other) {
  if (is_discrete(first) == is_discrete(other)) return;
  throw(is_discrete(first) ? first : other)
      .refusal(fmt::format(
          "this distribution is discrete, but the one at {} is continuous; a probability cannot be "
          "weighed against a density, which changes with the column's units",
          (is_discrete(first) ? other : first).place()));
}

void require_same_counting(const ObservedData& first, const ObservedData& other) {
  if ((first.weights() != other.weights()).any()) {
    throw other.refusal(fmt::format(
        "the rows' weights differ from those at {}, so the evidences are for different data",
        first.place()));
  }
  if ((first.measurements() != other.measurements()).any()) {
    throw other.refusal(fmt::format(
        "this and the distribution at {} differ in which rows are limits; a limit's probability "
        "cannot be weighed against a measurement's density, so censor both with one flag",
        first.place()));
  }
}

/// For one of `siblings`, a model's observations, whose values another model does not share.
Eigen::ArrayXd log_jacobian(const ObservedData& observed,
                            const std::vector<ObservedData>& siblings) {
  const auto refuse = [&](std::string_view why) {
    return observed.refusal(
        fmt::format("they observe different values here, and {}, so no Jacobian can relate them; "
                    "observe the same expression in every model",
                    why));
  };
  if (observed.columns.size() > 1) throw refuse("this is a function of several columns");
  if (std::ranges::count(siblings, observed.columns, &ObservedData::columns) > 1) {
    throw refuse("this column is observed more than once");
  }
  const auto logs = log_slopes(*observed.model, observed.observation->value, observed.columns[0]);
  if (!logs)
    throw refuse(
        "this is not a one-to-one differentiable function of its column over the range of the "
        "data");
  // Relabelling discrete outcomes leaves their probabilities as they are.
  if (is_discrete(observed)) return Eigen::ArrayXd::Zero(logs->size());
  return *logs * observed.measurements() * observed.weights();
}

}  // namespace

CommonGround find_common_ground(const Table& table, std::span<const ModelText> texts,
                                const Options& options) {
  model::Translations* kept = workbench_of(options).translations;
  CommonGround ground = intersect_rows(table, texts, kept);
  std::deque<TableModel> models;
  std::vector<std::vector<ObservedData>> observed;
  for (const ModelText& text : texts) {
    observed.push_back(observations_of(
        models.emplace_back(text, table, ground.choice, model::LikelihoodFrom::text, kept)));
    require_same_data(observed.front(), observed.back(), table);
  }
  ground.weights = models.front().selection().weights;
  ground.log_jacobians.assign(texts.size(), Eigen::ArrayXd::Zero(std::ssize(ground.rows.used)));
  for (std::size_t which = 0; which < observed.front().size(); ++which) {
    const ObservedData& first = observed.front()[which];
    for (const auto& own : observed) {
      require_same_measure(first, own[which]);
      require_same_counting(first, own[which]);
    }
    if (std::ranges::all_of(observed, [&](auto& own) { return first.has_values_of(own[which]); }))
      continue;
    for (std::size_t i = 0; i < observed.size(); ++i) {
      ground.log_jacobians[i] += log_jacobian(observed[i][which], observed[i]);
    }
  }
  return ground;
}

}  // namespace kilochain
