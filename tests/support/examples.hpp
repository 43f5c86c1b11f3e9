// Tables and models that several tests share. Models of one shape share their compiled code.
#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "kilochain/table.hpp"
#include "tests/support/interpreted.hpp"

namespace kilochain::test {

/// Every function and operator of the language, on {0} and {1}, which lie between 0 and 1.
struct FunctionExample {
  std::string text;
  double (*exact)(double, double);
};
const std::vector<FunctionExample>& function_examples();

/// Every family, with arguments made of the same two, and a column of `example_table` to observe.
struct FamilyExample {
  std::string text;
  std::string column = "y";

  std::string name() const { return text.substr(0, text.find('(')); }
  bool is_discrete() const { return column != "y"; }
};
const std::vector<FamilyExample>& family_examples();

/// How often an expression is computed, which decides the code that computes it.
struct Level {
  std::string a;
  std::string b;

  /// An example's text, with these for {0} and {1}.
  std::string fill(const std::string& example) const;
};
inline const Level chain_level{"p", "q"};
inline const Level group_level{"r[g]", "s[g]"};
inline const Level row_level{"(p * x)", "(s[g] * z)"};
inline const std::vector<Level> levels{chain_level, group_level, row_level};

/// Declares the parameters of every level.
inline const std::string level_priors = R"(p ~ uniform(0.2, 0.8)
q ~ uniform(0.2, 0.8)
r[g] ~ uniform(0.2, 0.8)
s[g] ~ uniform(0.2, 0.8)
)";

/// Groups g (row % 3) and h (row % 2); x, y and z between 0 and 1; `wide` from -1 to 3; `gappy`,
/// blank in every fourth row; `flag`, 0 or 1; and k successes in n trials.
Table example_table(int rows = 13);

/// Models of `example_table` that use each example for rows, and for chains or for groups in turn.
/// Those two levels share their code, and compile time grows faster than a model does.
std::string model_of_every_function();
std::string model_of_every_observation();
std::string model_of_every_prior();

/// A model of `example_table` with blanks, zeros, two groupings and sums over groups.
extern const std::string awkward_model;

/// A mixture of two normals for the column x. The arguments are those of the priors.
std::string two_normals(const std::string& mu = "[0, 0], 5", const std::string& sigma = "3");

/// A mixture of two unit normals for the column x, whose likelihood is bounded.
std::string two_unit_normals(const std::string& w = "2, 2", const std::string& mu = "[0, 0], 2");

struct Cluster {
  int rows;
  double mean;
  double sd;
};
/// Normal draws, cluster after cluster.
Numbers draw_clusters(const std::vector<Cluster>& clusters);

inline Table table_of(Numbers x) { return {"table", {Column("x", std::move(x))}}; }

}  // namespace kilochain::test
