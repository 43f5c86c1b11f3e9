// Any text is a model that can be bound to a table and written as code, or else is refused.
#include "host/model/table_model.hpp"
#include "tests/fuzz/model_writer.hpp"

namespace kilochain::fuzz {
namespace {

void check_model(const std::string& text, const std::string& /*path*/) {
  static const Table table = read(model_table);
  model::TableModel model({"model", text}, table);
  EXPECT_THAT(model.source(), testing::Not(testing::HasSubstr("secret")));
  std::vector<int> packed_row_of;
  model.density_input(packed_row_of);
  model.exchangeable_sets();
  RandomEngine random(1, Stream::checks);
  for (const Points& points : {model.prior_draws(3, random), model.starts_at_data(3, random)}) {
    EXPECT_EQ(points.cols(), model.dimension());
    EXPECT_TRUE(points.allFinite());
    EXPECT_EQ(model.log_prior(points).size(), 3);
    EXPECT_EQ(model.collapses(points).size(), 3);
  }
}

TEST(RandomModels, AreTranslatedOrRefused) {
  const auto make = [](Chance& chance) { return ModelWriter(chance).model(); };
  EXPECT_GT(share_accepted(600, make, check_model), 0.3);
}

TEST(DamagedModels, AreTranslatedOrRefused) {
  const Words tokens{"(",  ")",      "[",       "]",       ",",        "~",      "=",       "`",
                     "\n", "\r",     "#",       "observe", " weight ", "1e999",  "[0]",     "[row]",
                     "[]", "()",     "[999]",   "[1e18]",  "[-1]",     "[0.5]",  "\u2212",  "\xFF",
                     "^",  "lkj(2)", "mixture", "inf",     "scale",    "[x, y]", "angle()", "0"};
  const auto make = [&](Chance& chance) {
    return chance.damaged(ModelWriter(chance).model(), tokens);
  };
  EXPECT_GT(share_accepted(3000, make, check_model), 0.02);
}

}  // namespace
}  // namespace kilochain::fuzz
