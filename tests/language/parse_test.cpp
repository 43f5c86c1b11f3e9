// The model language's trees, limits and error messages.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "host/language/syntax.hpp"

namespace kilochain::syntax {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

std::string show(const Expression& node) {
  using Kind = Expression::Kind;
  if (node.kind == Kind::number) return fmt::format("{}", node.number);
  if (node.kind == Kind::name) return node.quoted ? "`" + node.text + "`" : node.text;
  std::string text = node.kind == Kind::vector  ? "vector"
                     : node.kind == Kind::index ? "at"
                                                : node.text;
  for (const Expression& operand : node.operands) text += " " + show(operand);
  return "(" + text + ")";
}

std::string tree(const std::string& value) {
  return show(parse({"m", "y = " + value}).at(0).right);
}

std::string error(const std::string& text) {
  try {
    parse({"m", text});
  } catch (const InputError& fault) {
    return fault.what();
  }
  return "";
}

std::string repeat(const std::string& text, int count) {
  std::string all;
  for (int i = 0; i < count; ++i) all += text;
  return all;
}

TEST(Parse, OperatorsBindAsInATextbook) {
  EXPECT_EQ(tree("-x^2"), "(- (^ x 2))");
  EXPECT_EQ(tree("2^-1"), "(^ 2 (- 1))");
  EXPECT_EQ(tree("a^b^c"), "(^ a (^ b c))");
  EXPECT_EQ(tree("a - b - c"), "(- (- a b) c)");
  EXPECT_EQ(tree("a / b * c + +d"), "(+ (* (/ a b) c) d)");
  EXPECT_EQ(tree("a + 1 <= (b - c) * 2"), "(<= (+ a 1) (* (- b c) 2))");
  EXPECT_EQ(tree("a<-1"), "(< a (- 1))");
  EXPECT_EQ(tree("(a != b) == c"), "(== (!= a b) c)");
  EXPECT_EQ(tree("-mu[0]^2"), "(- (^ (at mu 0) 2))");
}

TEST(Parse, ReadsEveryKindOfValue) {
  EXPECT_EQ(tree("[1., .5, 2e-3, 1E+2,]"), "(vector 1 0.5 0.002 100)");
  EXPECT_EQ(tree("f (angle(), `pl #rade`, σ_1,)[1]"), "(at (f (angle) `pl #rade` σ_1) 1)");
  EXPECT_EQ(tree("f( # why (\n\n\ta\r\n + b,\n)"), "(f (+ a b))");
}

TEST(Parse, KeepsStatementsAndTheirSpans) {
  const ModelText model{"m",
                        "\xEF\xBB\xBFmu[2] ~ normal(0, 1)  # prior\r\n\r\n"
                        "\tobserved = (a + b) * 2 \r\nobserve log(x) ~ d(mu)"};
  const auto text = [&](Span span) { return model.text.substr(span.begin, span.end - span.begin); };
  const auto statements = parse(model);
  ASSERT_EQ(statements.size(), 3U);
  EXPECT_EQ(statements[0].kind, Statement::Kind::prior);
  EXPECT_EQ(statements[1].kind, Statement::Kind::definition);
  EXPECT_EQ(statements[2].kind, Statement::Kind::observation);
  EXPECT_EQ(text(statements[0].span), "mu[2] ~ normal(0, 1)");
  EXPECT_EQ(text(statements[1].right.span), "(a + b) * 2");
  EXPECT_EQ(text(statements[2].left.span), "log(x)");
  EXPECT_EQ(place(model, statements[0].span), "m:1:1");
  EXPECT_EQ(place(model, statements[1].span), "m:3:2");
  EXPECT_TRUE(parse({"m", " # nothing\n"}).empty());
}

TEST(Parse, NamesTheCauseOfCommonMistakes) {
  const char* const cases[][3] = {
      {"y = x**2", "m:1:6:", "'^'"},
      {"y <- 2 * x", "m:1:3:", "not '<-'"},
      {"log(x) ~ normal(0, 1)", "m:1:1:", "'observe'"},
      {"obsrve x ~ normal(0, 1)", "m:1:1:", "did you mean 'observe'"},
      {"observe x = normal(0, 1)", "m:1:11:", "takes '~'"},
      {"a ~ normal(0, 1\nb ~ normal(0, 1)", "m:1:11:", "never closed"},
      {"a ~ normal(0,\nb = 2", "m:1:11:", "never closed"},
      {"a ~ normal([0, 1, 2)", "m:1:12:", "needs a ']'"},
      {"a ~ normal(0, 1))", "m:1:17:", "closes nothing"},
      {"σ ~ normal(−1, 1)", "m:1:12:", "plain '-'"},
      {"observe “a b” ~ d()", "m:1:9:", "backticks"},
      {"observe a b ~ d()", "m:1:11:", "backticks"},
      {"observe `a b ~ d()", "m:1:9:", "never closed"},
      {"a ~ normal(0, sd=1)", "m:1:17:", "no names"},
      {"a ~ normal(0 1)", "m:1:14:", "expected ','"},
      {"a ~ normal(0, 1);", "m:1:17:", "no ';'"},
      {"a ~ pm.Normal(0, 1)", "m:1:7:", "prefix"},
      {"y = 0 < x < 1", "m:1:11:", "do not chain"},
      {"y = 2x", "m:1:6:", "'*'"},
      {"y = 1,5", "m:1:6:", "point"},
      {"y = a +\n b", "m:1:8:", "inside a bracket"},
      {"y = a\n + b", "m:2:2:", "leave a bracket open"},
      {"y = 1e999", "m:1:5:", "range"},
      {"y[0] = 1", "m:1:1:", "plain name"},
      {"// note", "m:1:1:", "'#'"},
      {"y = \xE9", "m:1:5:", "0xE9"},
  };
  for (const auto& [text, where, cause] : cases) {
    EXPECT_THAT(error(text), AllOf(StartsWith(where), HasSubstr(cause))) << text;
  }
  EXPECT_THAT(error({"a\0=\0", 4}), HasSubstr("UTF-16"));
}

TEST(Parse, EveryPrefixOfAModelParsesOrIsAnInputError) {
  const std::string text = "μ[2] ~ f([1e-3, `a b`], # c\r\n -x^2 >= 1)\nobserve y ~ g(μ[0])";
  for (std::size_t size = 0; size <= text.size(); ++size) {
    EXPECT_NO_THROW(error(text.substr(0, size)));
  }
}

TEST(Parse, BoundsTheDepthOfTrees) {
  EXPECT_EQ(error("y = " + repeat("(", 90) + "1" + repeat(")", 90) + repeat("+1", 490)), "");
  EXPECT_EQ(error("y = [" + repeat("1,", 100000) + "]"), "");
  for (const char* link : {"(", "-", "+", "2^", "f(", "[", "1+", "1*"}) {
    const std::string message = error("y = " + repeat(link, 100000) + "1");
    EXPECT_THAT(message, HasSubstr("the limit is")) << link;
    EXPECT_LT(message.size(), 600U);
  }
  EXPECT_THAT(error("y = x" + repeat("[0]", 100000)), HasSubstr("the limit is"));
}

TEST(Source, UnderlinesTheSpan) {
  EXPECT_STREQ(error_at({"m", "\n\tσ = raduis + 1\r\n"}, {7, 13}, "no").what(),
               "m:2:6: no\n     σ = raduis + 1\n         ^^^^^^");
}

TEST(Source, SuggestsOnlyNearNames) {
  EXPECT_EQ(suggestion("raduis", {"mass", "radius"}), "; did you mean 'radius'?");
  EXPECT_EQ(suggestion("HalfNormal", {"normal", "half_normal"}), "; did you mean 'half_normal'?");
  EXPECT_EQ(suggestion("x", {"y", "radius"}), "");
}

TEST(Source, RefusesWhatIsNotAFile) {
  EXPECT_THROW(read_model("no/such.model"), InputError);
  EXPECT_THROW(read_model("."), InputError);
  EXPECT_THAT(read_model(__FILE__).text, StartsWith("// The model"));
}

}  // namespace
}  // namespace kilochain::syntax
