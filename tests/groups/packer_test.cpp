// Many fits in the same launches, on the grid and on a GPU.
#include "host/backend/packer.hpp"

#include <gmock/gmock.h>

#include <atomic>
#include <future>
#include <latch>

#include "host/fit/workbench.hpp"
#include "host/model/stand_in.hpp"
#include "tests/groups/stars.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/grid_device.hpp"

namespace kilochain {
namespace {

using test::Backend;

/// Counts the launches, and can fail at one of them.
class WatchedCard final : public Device {
 public:
  explicit WatchedCard(std::unique_ptr<Device> card) : card_(std::move(card)) {}

  std::string_view name() const override { return card_->name(); }
  Geometry geometry() const override { return card_->geometry(); }
  std::shared_ptr<void> allocate(std::size_t bytes) override { return card_->allocate(bytes); }
  void upload(void* to, const void* from, std::size_t bytes) override {
    card_->upload(to, from, bytes);
  }
  void download(void* to, const void* from, std::size_t bytes) override {
    card_->download(to, from, bytes);
  }
  void launch_batch(const kernels::Batch& batch, bool generated) override {
    if (++launches >= failing_from) throw std::runtime_error("the card fell off the bus");
    card_->launch_batch(batch, generated);
  }

  void zero(void*, std::size_t) override { FAIL(); }
  void run(const kernels::Chains&, std::span<const kernels::Stage>, int) override { FAIL(); }
  void resample(const kernels::Resampling&) override { FAIL(); }
  void pool(const kernels::Pooling&) override { FAIL(); }
  void sum_memberships(const kernels::MembershipCall&, int) override { FAIL(); }

  std::atomic<long> launches = 0;
  std::atomic<long> failing_from = std::numeric_limits<long>::max();

 private:
  std::unique_ptr<Device> card_;
};

class Packed : public test::EveryBackend {
 protected:
  void open(const ModelText& text) {
    model = text;
    const std::string source = model::source_without_table(text);
    auto watched = std::make_unique<WatchedCard>(GetParam() == Backend::cuda
                                                     ? open_cuda_batches(source)
                                                     : test::open_grid(batch_source(source)));
    card = watched.get();
    packer = std::make_unique<Packer>(std::move(watched));
  }

  Result fit_alone(const Table& table) const {
    const Workbench workbench{[&](const DeviceRequest&) { return packer->open(); }};
    return fit(table, model, {.threads = 1, .workbench = &workbench});
  }

  std::vector<std::future<Result>> fit_together(const std::vector<Table>& tables) const {
    const auto start = std::make_shared<std::latch>(std::ssize(tables));
    std::vector<std::future<Result>> fits;
    fits.reserve(tables.size());
    for (const Table& table : tables) {
      fits.push_back(std::async(std::launch::async, [this, start, &table] {
        start->arrive_and_wait();
        return fit_alone(table);
      }));
    }
    return fits;
  }

  ModelText model;
  WatchedCard* card = nullptr;
  std::unique_ptr<Packer> packer;
};

INSTANTIATE_TEST_SUITE_P(, Packed, testing::Values(Backend::grid, Backend::cuda),
                         testing::PrintToStringParamName());

TEST_P(Packed, FitsShareLaunchesAndAreExact) {
  open({"mean", mean::model});
  std::vector<std::vector<double>> values{mean::values(1200)};  // which has several tiles
  for (const int star : stars::first(11)) values.push_back(stars::values(star));
  std::vector<Table> tables;
  tables.reserve(values.size());
  for (const auto& x : values) tables.push_back({"star", {Column("x", x)}});
  std::vector<Result> together;
  for (auto& fit : fit_together(tables)) together.push_back(fit.get());
  const long shared_launches = card->launches.exchange(0);

  for (std::size_t i = 0; i < tables.size(); ++i) {
    const mean::Exact exact = mean::exact(values[i]);
    const Result& result = together[i];
    ASSERT_TRUE(result.converged);
    EXPECT_NEAR(result.parameters[0].estimate.mean, exact.mean, mean::tolerance * exact.sd);
    EXPECT_NEAR(*result.log_evidence->value, exact.log_evidence, 6 * result.log_evidence->error);
    EXPECT_EQ(result.parameters[0].draws, fit_alone(tables[i]).parameters[0].draws);
  }
  EXPECT_LT(shared_launches, card->launches);
}

TEST_P(Packed, AMixtureGivesTheCpusResult) {
  open(read_model("data/overlap.model"));
  const Table table = read_table("data/overlap.csv");
  const Result packed = fit_alone(table);
  const Result plain = fit(table, model, {.device = DeviceChoice::cpu});
  ASSERT_TRUE(packed.converged);
  EXPECT_NEAR(*packed.log_evidence->value, *plain.log_evidence->value,
              5 * std::hypot(packed.log_evidence->error, plain.log_evidence->error));
  // A probability has an sd of a half at most, and each is a mean over a thousand draws or more.
  EXPECT_THAT(packed.rows.probabilities,
              testing::Pointwise(testing::FloatNear(5 * 0.5F * std::sqrt(2 / 1000.0F)),
                                 plain.rows.probabilities));
}

TEST_P(Packed, AFailureOfTheCardReachesEveryFit) {
  open({"mean", mean::model});
  card->failing_from = 20;
  const std::vector<Table> tables(4, stars::table({3}));
  for (auto& fit : fit_together(tables)) EXPECT_THROW(fit.get(), DeviceFailure);
}

}  // namespace
}  // namespace kilochain
