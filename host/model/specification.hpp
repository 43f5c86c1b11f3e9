// What a model text means: its unknowns, their priors and the observations, over one graph.
#pragma once

#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "host/model/families.hpp"
#include "host/model/graph.hpp"
#include "host/model/orbit.hpp"
#include "kilochain/fit.hpp"

namespace kilochain::model {

/// Something that happens to a value between its distribution and the table.
struct Effect {
  enum class Kind : std::uint8_t {
    measured,   ///< the arguments are the errors minus and plus
    truncated,  ///< low and high, which may be infinite
    selected,   ///< the probability of being in the table, and the observed value that it reads
  };
  Kind kind;
  std::vector<Expr> arguments;
  syntax::Span span;
};

/// One family with its arguments or, if `family` is null, a mixture.
struct Distribution {
  const Family* family = nullptr;
  std::vector<Expr> arguments{};
  std::vector<Expr> weights{};
  std::vector<Distribution> components{};
  syntax::Span span{};
  bool circular = false;          ///< angle(): a uniform whose ends meet
  std::vector<Effect> effects{};  ///< in the order in which they happen
  /// 1 where the value is an upper limit, and -1 for a lower one. Only the outermost has it.
  std::optional<Expr> limit{};

  /// The arguments, weights and effects, those of the components too.
  std::vector<Expr> expressions() const;
  void rewrite(const std::function<Expr(Expr)>& change);
  /// Whether the test holds for it, or for a component at any depth.
  bool any(const std::function<bool(const Distribution&)>& test) const;
  bool has(Effect::Kind kind) const;
  /// Whether there is an effect or a limit anywhere in it.
  bool is_surveyed() const;
  std::string_view name() const { return family != nullptr ? family->name : "mixture"; }
};

/// A scalar parameter, one element of a vector, or a parameter with a value for each group.
struct Unknown {
  std::string name;
  Expr value;  ///< its Op::parameter leaf
  /// For an element of a Dirichlet vector, the one argument is its concentration.
  Distribution prior;
  int simplex_first = 0;
  int simplex_size = 0;  ///< 0 unless it is such an element
};

struct JointObservation;

struct Observation {
  Expr value;
  Distribution distribution;
  syntax::Span span;
  std::string name;              ///< see Observed::name
  std::optional<Expr> weight{};  ///< how many times each row counts
  /// For an element of a multivariate observation, whose `distribution` is only its marginal.
  std::shared_ptr<const JointObservation> joint{};
  std::size_t axis = 0;  ///< which element

  /// What enters the likelihood: this observation, or `joint`.
  const Observation& counted() const;
  Expr weighted(Expr log_density) const {
    return weight ? guarded_multiply(*weight, log_density) : log_density;
  }
  /// Whether it is made once, or for each row.
  Domain domain() const;
};

/// Something to report. One with a value for each group is reported as name[label].
struct Quantity {
  std::string name;
  Expr value;
  bool derived = false;
  NameParts parts;  ///< but for the group
};

/// A group that the model names, as in theta[A].
struct GroupLabel {
  std::string text;
  Domain domain;
  syntax::Span span;
};

/// In the place of a column, groups the table into single rows.
inline constexpr std::size_t each_row = std::numeric_limits<std::size_t>::max();

struct Specification {
  ModelText text;
  std::unique_ptr<Graph> graph = std::make_unique<Graph>();
  std::vector<Unknown> unknowns{};          ///< each after those that its prior depends on
  std::vector<Observation> observations{};  ///< none if the caller supplies the likelihood
  std::vector<Quantity> quantities{};
  std::vector<std::size_t> grouping_columns{};  ///< by domain, from `first_grouping`; or `each_row`
  std::vector<GroupLabel> labels{};
  std::vector<Orbit> orbits{};

  /// The first observation of a mixture, whose components are reported; null if there is none.
  const Observation* reported_mixture() const;
  /// Those of the observations and then of the priors, each before any within it.
  std::vector<const Distribution*> mixtures() const;
  /// The frequency weight, if all that is observed row by row has the same.
  std::optional<Expr> row_weight() const;
  /// The column that makes a grouping, or "row".
  std::string grouping_name(Domain domain, const Table& table) const;
  /// The distinct orbits that an observation follows through a column of times.
  std::vector<Orbit> fitted_orbits() const;
  /// What the observations' distributions are made of.
  std::vector<Expr> observed_expressions() const;
  InputError error(syntax::Span span, const std::string& message) const;
  /// The model's own words.
  std::string quote(syntax::Span span) const;
};

inline constexpr int max_vector_length = 1000;
inline constexpr int max_components = 64;
inline constexpr int max_graph_nodes = 50'000;

enum class LikelihoodFrom : std::uint8_t { text, caller };

/// Parses the text and resolves its names, against the table's columns where it defines none.
Specification specify(const ModelText& text, const Table& table,
                      LikelihoodFrom source = LikelihoodFrom::text);

}  // namespace kilochain::model
