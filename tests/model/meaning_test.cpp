// What a model text means on a table: its names, its rows, its symmetries, its code and its faults.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <numbers>

#include "tests/report/scratch.hpp"
#include "tests/support/examples.hpp"

namespace kilochain::test {
namespace {

using testing::HasSubstr;
using testing::Not;
using Indices = std::vector<std::size_t>;
using Counts = std::map<std::string, std::size_t>;
using Sets = std::vector<std::vector<int>>;

const std::string prior = "m ~ normal(0, 1)\n";

auto is_near(const Numbers& expected) {
  return testing::Pointwise(testing::DoubleNear(1e-13), expected);
}

Table csv(const std::string& text) {
  const Scratch scratch;
  scratch.write("t.csv", text);
  return read_table(scratch / "t.csv");
}

Table gappy_table() {
  return csv("x,e,lab,size,note\n1,0.5,A,2,ok\n,0.5,A,2,\n3,,B,,late\nnan,,B,,\n8,1,,5,ok\n");
}

/// The value of an expression of the table.
double value_of(const std::string& expression, const Table& table) {
  const Interpreted model(prior + "v = m + " + expression + "\nobserve x ~ normal(m, 1)", table);
  return model.values("v", {{0}}).at(0).at(0);
}

std::string error_of(const std::string& text, const Table& table) {
  try {
    const Interpreted model(text, table);
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

TEST(Names, MatchColumnsExactlyThenLoosely) {
  const Table table = csv("x,Mass,R,r,pl rade,m\n1,2,3,4,5,6\n");
  EXPECT_EQ(value_of("sum(mass)", table), 2);
  EXPECT_EQ(value_of("sum(r)", table), 4);
  EXPECT_EQ(value_of("sum(`pl rade`)", table), 5);
  EXPECT_EQ(value_of("sum(`m`)", table), 6);
}

TEST(Names, OfDistributionsAndColumnsMayBeReused) {
  const Interpreted model(
      "observe x ~ normal(beta, gamma)\nx = 2 * x\nbeta ~ normal(0, 1)\ngamma ~ gamma(1, 1)",
      table_of({1}));
  EXPECT_NEAR(model.at(Point{2, 0}).log_likelihood, -std::log(2 * std::numbers::pi) / 2, 1e-14);
}

TEST(Definitions, AreReportedUnlessTheyDependOnTheRowOrOnNoParameter) {
  const Interpreted model(prior + "a = 2 * m\nb = m * x\nc = 3\nobserve x ~ normal(a + b, c)",
                          table_of({1, 2}));
  EXPECT_EQ(model.values("a", {{4}}), std::vector<Numbers>{{8}});
  EXPECT_TRUE(model.values("b", {{4}}).empty());
  EXPECT_TRUE(model.values("c", {{4}}).empty());
}

TEST(Groups, GoInOrderOfAppearanceAndCanBeNamed) {
  const Interpreted model("a[lab] ~ normal(0, 1)\ngap = a[K] - a[7]\nobserve x ~ normal(a[lab], 1)",
                          csv("x,lab\n1,K\n2,J\n3,7\n4,K\n"));
  EXPECT_EQ(model.values("gap", {{10, 20, 40}}), std::vector<Numbers>{{-30}});
  EXPECT_THAT(model.at(Point{0, 0, 0}).likelihood_gradient, is_near({5, 2, 3}));
}

TEST(Statistics, UseTheUsedRowsAndLeaveOutBlanks) {
  const Table table = gappy_table();
  EXPECT_DOUBLE_EQ(value_of("mean(x)", table), 4);
  EXPECT_DOUBLE_EQ(value_of("sd(x)", table), std::sqrt(13));
  EXPECT_DOUBLE_EQ(value_of("min(x) + 10 * max(x)", table), 81);
  EXPECT_DOUBLE_EQ(value_of("sum(e)", table), 1.5);
}

TEST(Rows, AreSkippedAndCountedByColumn) {
  const Interpreted model(prior + "observe x ~ normal(m, e)", gappy_table());
  EXPECT_EQ(model.used_rows(), (Indices{0, 4}));
  EXPECT_EQ(model.blanks(), (Counts{{"x", 2}, {"e", 2}}));
}

TEST(Rows, NeedTheirGroup) {
  const Interpreted model("a[lab] ~ normal(0, 1)\nobserve x ~ normal(a[lab], 1)", gappy_table());
  EXPECT_EQ(model.used_rows(), (Indices{0, 2}));
}

TEST(Rows, NeedOnlyTheBranchThatTheyTake) {
  const auto used = [](const std::string& sd) {
    return Interpreted(prior + "observe x ~ normal(m, " + sd + ")", gappy_table()).used_rows();
  };
  EXPECT_EQ(used("fill(e, 2)"), (Indices{0, 2, 4}));
  EXPECT_EQ(used("where(missing(e), exp(m), e)"), (Indices{0, 2, 4}));
  EXPECT_EQ(used("where(x == 3, 1, e)"), (Indices{0, 2, 4}));
  EXPECT_EQ(used("where(x == 3, e, 1)"), (Indices{0, 4}));
  EXPECT_EQ(used("where(m > 0, e, 1)"), (Indices{0, 4}));
  EXPECT_EQ(used("where(e > 0, 1, 2)"), (Indices{0, 4}));
  EXPECT_EQ(used("fill(e, size)"), (Indices{0, 4}));
}

TEST(Rows, WithFilledCellsCountLikeAnyOthers) {
  const Interpreted filled(prior + "observe x ~ normal(m, fill(e, 2))", gappy_table());
  const Interpreted whole(prior + "observe x ~ normal(m, e)", csv("x,e\n1,0.5\n3,2\n8,1\n"));
  expect_near(filled.at(Point{0.4}), whole.at(Point{0.4}), 1e-14);
}

TEST(Rows, MayHaveAGroupsCellFilledByAParameter) {
  const Interpreted model(
      prior + "a[lab] ~ normal(fill(size, m), 1)\nobserve x ~ normal(a[lab], 1)", gappy_table());
  EXPECT_EQ(model.used_rows(), (Indices{0, 2}));
  EXPECT_THAT(model.at(Point{0, 0, 3}).prior_gradient, is_near({3, 2, -3}));
}

TEST(Mixtures, MayBeNestedWhereTheInnerOneHasNoDensity) {
  const Table table = table_of({-1, 0.5, 2});
  const Interpreted nested(prior + R"(observe x ~ mixture([0.5, 0.5], normal(m, 1),
                                        mixture([0.2, 0.8], exponential(exp(m)), uniform(0, 1))))",
                           table);
  const Interpreted flat(
      prior +
          "observe x ~ mixture([0.5, 0.1, 0.4], normal(m, 1), exponential(exp(m)), uniform(0, 1))",
      table);
  expect_near(nested.at(Point{0.3}), flat.at(Point{0.3}), 1e-13);
  for (std::size_t row = 0; row < table.row_count(); ++row) {
    const Numbers shares = flat.memberships({{0.3}})[row];
    EXPECT_THAT(nested.memberships({{0.3}})[row], is_near({shares[0], shares[1] + shares[2]}));
  }
}

TEST(Symmetries, AreFoundWhereTheLikelihoodHasThem) {
  const auto exchanges = [](const std::string& mixture) {
    const std::string priors =
        "w ~ beta(1, 2)\nt ~ normal(0, 1)\nv[3] ~ dirichlet(1)\nmu[3] ~ normal([0, 1, 2], 1)\n"
        "a ~ normal(0, 1)\nb ~ normal(5, 1)\n";
    return Interpreted(priors + "observe x ~ mixture" + mixture, table_of({1, 2})).exchanges();
  };
  EXPECT_EQ(exchanges("([1 - w, w], normal(a, 1), normal(b, 1))"), (Sets{{0, 1}}));
  EXPECT_EQ(exchanges("(logistic([t, -t]), normal([a, b], 1))"), (Sets{{0, 1}}));
  EXPECT_EQ(exchanges("(v, normal(mu, 1))"), (Sets{{0, 1, 2}}));
  EXPECT_EQ(exchanges("(v, normal(a, 1), cauchy(t, 1), normal(b, 1))"), (Sets{{0, 2}}));
  EXPECT_EQ(exchanges("([1 - w, w], normal([a, b], [1, 2]))"), Sets{});
  EXPECT_EQ(exchanges("([0.3, 0.7], normal([a, b], 1))"), Sets{});
  EXPECT_EQ(exchanges("([1 - w, w], normal([a, b], 1))\nobserve x ~ normal(a, 1)"), Sets{});
  EXPECT_EQ(exchanges("([1 - w, w], normal(min([a, b], 50), 1 + max(a, b)^2))"), (Sets{{0, 1}}));
  EXPECT_EQ(exchanges("([1 - w, w], normal(min([a, b], [50, 70]), 1))"), Sets{});
  EXPECT_EQ(exchanges("([1 - w, w], normal([a, b], 1))\nobserve x ~ normal(a > 3, 1)"), Sets{});
}

TEST(Source, HoldsNoTextOfTheUsers) {
  const std::string source = Interpreted(
                                 "zebra[`okapi */`] ~ normal(31337, 1)  # gnu\n"
                                 "observe `yak\"` ~ normal(zebra - zebra[ibex], 1)",
                                 Table("emu", {Column("okapi */", std::vector<std::string>{"ibex"}),
                                               Column("yak\"", Numbers{4242})}))
                                 .source();
  for (const char* word : {"zebra", "okapi", "gnu", "yak", "ibex", "emu", "1337", "242"}) {
    EXPECT_THAT(source, Not(HasSubstr(word)));
  }
}

TEST(Source, IsTheSameForOtherConstantsAndTables) {
  EXPECT_EQ(Interpreted(two_normals("[0, 0], 1", "1"), table_of({1, 2})).source(),
            Interpreted(two_normals("[1, 2.5], 3", "7"), gappy_table()).source());
  const std::string text = "a[lab] ~ normal(0, 1)\nobserve x ~ normal(a[lab], fill(e, 1))";
  EXPECT_EQ(Interpreted(text, gappy_table()).source(),
            Interpreted(text, csv("lab,e,x\nP,1,1\nQ,1,2\nR,2,3\n")).source());
}

struct Fault {
  std::string text;  ///< follows the prior of m, from line 2
  std::string place;
  std::string cause;
};

TEST(Faults, NameTheirPlaceAndCause) {
  const Table table = csv("radius,count,lab,word\n1.5,2,A,7\n-2,2.5,A,tall\n");
  const std::string observe = "\nobserve radius ~ normal(m, 1)";
  const std::vector<Fault> faults{
      {"observe raduis ~ normal(m, 1)", "test.model:2:9:", "did you mean 'radius'?"},
      {"observe radius ~ nromal(m, 1)", "test.model:2:18:", "did you mean 'normal'?"},
      {"observe radius ~ normal(m)", "test.model:2:18:", "write normal(mean, sd)"},
      {"observe radius ~ m", "test.model:2:18:", "expected a distribution"},
      {"observe radius ~ normal(m, 0)", "test.model:2:18:", "'sd' of normal must be positive"},
      {"observe radius - m ~ normal(0, 1)", "test.model:2:9:", "depends on a parameter"},
      {"observe radius ~ normal([m, 1], 1)", "test.model:2:18:", "write mixture("},
      {"observe radius ~ mixture([0.5, 0.6], normal([m, 1], 1))", "test.model:2:18:", "up to 1.1"},
      {"observe radius ~ mixture([1], normal([m, 1], 1))", "test.model:2:26:", "has 1 for 2"},
      {"a = sqr(m)" + observe, "test.model:2:5:", "no function 'sqr'"},
      {"a = exp(m, 1)" + observe, "test.model:2:5:", "exp takes 1 argument, not 2"},
      {"a = normal(0, 1)" + observe, "test.model:2:5:", "goes after '~'"},
      {"a = b\nb = m" + observe, "test.model:2:5:", "before its definition at test.model:3:1"},
      {"a = [1, 2] + [m, 2, 3]" + observe, "test.model:2:5:", "lengths 2 and 3"},
      {"a = m[0]" + observe, "test.model:2:5:", "'m' is not a vector"},
      {"a = mean(m * radius)" + observe, "test.model:2:5:", "involves no parameter"},
      {"m ~ normal(0, 2)" + observe, "test.model:2:1:", "already defined at test.model:1:1"},
      {"v[2] ~ normal(0, 1)\na = v[2]" + observe, "test.model:3:7:", "numbered from 0 to 1"},
      {"v[0] ~ normal(0, 1)" + observe, "test.model:2:3:", "the vector's length"},
      {"v[3] ~ normal([0, 1], 1)" + observe, "test.model:2:8:", "gives 2 priors"},
      {"v ~ dirichlet(1)" + observe, "test.model:2:5:", "prior of a vector"},
      {"v ~ poisson(1)" + observe, "test.model:2:5:", "can only be observed"},
      {"v ~ uniform(2, 1)" + observe, "test.model:2:5:", "must be greater than low"},
      {"v ~ normal(radius, 1)" + observe, "test.model:2:5:", "cannot differ from row to row"},
      {"v[lab] ~ normal(0, 1)\na = v[B]" + observe, "test.model:3:7:", "no used row has 'B'"},
      {"v[lab] ~ normal(count, 1)" + observe, "t.csv:3: column 2", "one value for each 'lab'"},
      {"observe word ~ normal(m, 1)", "t.csv:3: column 4", "tall"},
      {"observe log(radius) ~ normal(m, 1)", "t.csv:3: column 1", "log(radius) is not a finite"},
      {"observe radius ~ lognormal(m, 1)", "t.csv:3: column 1", "must be positive, not -2"},
      {"observe count ~ poisson(exp(m))", "t.csv:3: column 2", "a whole number"},
      {"observe count ~ normal(m, radius)", "t.csv:3: column 1", "'sd' of normal"},
      {"", "test.model:", "observes nothing"},
  };
  for (const auto& [text, place, cause] : faults) {
    const std::string error = error_of(prior + text, table);
    EXPECT_THAT(error, HasSubstr(place)) << text;
    EXPECT_THAT(error, HasSubstr(cause)) << text;
  }
  EXPECT_THAT(error_of("observe radius ~ normal(0, 1)", table), HasSubstr("has no parameter"));
  EXPECT_THAT(error_of(prior + "observe x ~ normal(m, e)", csv("x,e\n1,\n2,\n")),
              HasSubstr("'e' is blank in 2 of 2"));
}

}  // namespace
}  // namespace kilochain::test
