// Each limit of docs/limits.md is refused with its figure, before anything is compiled.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <numeric>

#include "host/fit/capacity.hpp"
#include "host/io/cells.hpp"
#include "host/io/memory.hpp"
#include "kilochain/mixture.hpp"
#include "tests/cli/program.hpp"
#include "tests/support/examples.hpp"

namespace kilochain::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

auto refuses_with(const std::string& words) {
  return testing::ThrowsMessage<InputError>(HasSubstr(words));
}

/// A job within the limits ends in Interrupted.
void start(const Table& table, const std::string& model, Options options = {}) {
  options.progress = [](const Progress&) { return false; };
  fit(table, {"model", model}, options);
}

Table counting_table(std::size_t rows) {
  Numbers x(rows);
  std::iota(x.begin(), x.end(), 0);
  return table_of(x);
}

std::string repeated(const std::string& text, int count) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

void expect_limit(int limit, const std::function<std::string(int)>& model) {
  const Table table = counting_table(20);
  EXPECT_THROW(start(table, model(limit)), Interrupted);
  EXPECT_THAT([&] { start(table, model(limit + 1)); }, refuses_with(std::to_string(limit)));
}

TEST(Limit, OfAVector) {
  expect_limit(1000, [](int length) {
    return fmt::format("a[{}] ~ normal(0, 1)\nobserve x ~ normal(a[0], 1)", length);
  });
}

TEST(Limit, OfComponents) {
  expect_limit(64, [](int count) {
    return fmt::format(
        "w[{0}] ~ dirichlet(1)\na[{0}] ~ normal(0, 9)\nobserve x ~ mixture(w, normal(a, 1))",
        count);
  });
  EXPECT_THAT([] { mixture(counting_table(99), {.columns = {"x"}, .most = 21}); },
              refuses_with("from 1 to 20"));
}

TEST(Limit, OfAMultivariateNormal) {
  expect_limit(12, [](int count) {
    std::string observed = "x";
    for (int i = 1; i < count; ++i) observed += fmt::format(", x + {}", i);
    return fmt::format("a[{}] ~ normal(0, 9)\nobserve [{}] ~ multi_normal(a, 1, 0)", count,
                       observed);
  });
}

TEST(Limit, OfNesting) {
  expect_limit(100, [](int depth) {
    return "a ~ normal(0, 1)\nb = " + repeated("(", depth - 1) + "a" + repeated(")", depth - 1) +
           "\nobserve x ~ normal(b, 1)";
  });
}

TEST(Limit, OfAChain) {
  expect_limit(500, [](int terms) {
    return "a ~ normal(0, 1)\nb = a" + repeated(" + a", terms - 1) + "\nobserve x ~ normal(b, 1)";
  });
}

TEST(Limit, OfOperations) {
  const std::string model = "a[1000] ~ normal(0, 1)\nb = " + repeated("sin(", 60) + "a" +
                            repeated(")", 60) + "\nobserve x ~ normal(sum(b), 1)";
  EXPECT_THAT([&] { start(counting_table(9), model); }, refuses_with("over 50000 operations"));
}

TEST(Limit, OfParameters) {
  const std::string model = "a[row] ~ normal(0, 1)\nobserve x ~ normal(a[row], 1)";
  EXPECT_THAT([&] { start(counting_table(100'001), model); }, refuses_with("the limit is 100000"));
}

TEST(Limit, OfChains) {
  Options options;
  options.chains = (1 << 20) + 1;
  EXPECT_THAT([&] { start(counting_table(9), two_normals(), options); }, refuses_with("1048576"));
}

TEST(Limit, OfRows) {
  const Table table("long", {io::Cells::unloaded(1'000'000'001).into_column("x")});
  EXPECT_THAT([&] { start(table, two_normals()); }, refuses_with("the limit is 1000000000"));
}

const std::string thousand_means = "a[row] ~ normal(0, 1)\nobserve x ~ normal(a[row], 1)";

// 10^9 draws of 1,000 parameters, three times over.
TEST(Memory, ThatTheDrawsWouldExceedIsRefused) {
  Options options;
  options.ess = 1e9;
  EXPECT_THAT(
      [&] { start(counting_table(1000), thousand_means, options); },
      testing::ThrowsMessage<InputError>(AllOf(HasSubstr("24064.0 GB"), HasSubstr("--ess"))));
}

TEST(Memory, OfTheTightestControlGroupCounts) {
  const Scratch scratch;
  for (const char* group : {"v2/slurm/job/step", "v1/memory"})
    std::filesystem::create_directories(scratch / group);
  scratch.write("v2/slurm/memory.max", "9000000\n");
  scratch.write("v2/slurm/job/memory.max", "5000000\n");
  scratch.write("v2/slurm/job/step/memory.max", "max\n");
  scratch.write("in_v2", "0::/slurm/job/step\n");
  EXPECT_EQ(io::control_group_limit(scratch / "in_v2", scratch / "v2"), 5e6);
  scratch.write("v1/memory/memory.limit_in_bytes", "7000000\n");
  scratch.write("in_v1", "5:cpu,cpuacct:/docker/a\n4:memory:/docker/a\n0::/\n");
  EXPECT_EQ(io::control_group_limit(scratch / "in_v1", scratch / "v1"), 7e6);
  EXPECT_TRUE(std::isinf(io::control_group_limit(scratch / "absent", scratch / "v1")));
}

TEST(Memory, UnderUlimitRefusesATableBeforeItIsRead) {
  const Scratch scratch;
  scratch.write("mean.model", "a ~ normal(0, 1)\nobserve x ~ normal(a, 1)");
  const Outcome outcome = run_script(scratch, R"(
      (echo x; yes 1 | head -n 20000000) >long.csv
      ulimit -d 150000; "$KILOCHAIN" fit long.csv mean.model --threads 1)");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err,
              AllOf(HasSubstr("long.csv"), HasSubstr("160 MB"), HasSubstr("ulimit -d")));
}

class SmallCard final : public Device {
 public:
  std::optional<std::size_t> spare_memory() const override { return 100'000'000; }
  std::string_view name() const override { return "cuda"; }
  Geometry geometry() const override { return gpu_geometry; }
  std::shared_ptr<void> allocate(std::size_t) override { throw std::bad_alloc(); }
  void zero(void*, std::size_t) override {}
  void upload(void*, const void*, std::size_t) override {}
  void download(void*, const void*, std::size_t) override {}
  void run(const kernels::Chains&, std::span<const kernels::Stage>, int) override {}
  void resample(const kernels::Resampling&) override {}
  void pool(const kernels::Pooling&) override {}
  void sum_memberships(const kernels::MembershipCall&, int) override {}
};

TEST(Memory, OfAGpuCountsItsChains) {
  const Table table = counting_table(1000);
  const model::TableModel model({"model", thousand_means}, table);
  Options options;
  EXPECT_NO_THROW(Needs(model, options).require_of(SmallCard()));
  options.chains = 4096;
  EXPECT_THAT([&] { Needs(model, options).require_of(SmallCard()); },
              refuses_with("the GPU's 100 MB of free memory; ask for fewer --chains"));
}

TEST(Disk, ThatTheResultsWouldFillIsRefused) {
  const Scratch scratch;
  const Table table = counting_table(100'000);
  const model::TableModel model({"model", thousand_means}, table);
  Options options;
  options.ess = 1e9;
  EXPECT_THAT([&] { Needs(model, options).require_of_disk(scratch / "new/folder"); },
              refuses_with("at least 800000.0 GB"));
}

}  // namespace
}  // namespace kilochain::test
