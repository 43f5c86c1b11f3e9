// One density on several ranks, with threads for processes, on every back end.
#include "host/ranks/sharing.hpp"

#include <gmock/gmock.h>

#include <deque>
#include <map>
#include <mutex>
#include <thread>

#include "host/inference/population.hpp"
#include "host/model/table_model.hpp"
#include "tests/support/backends.hpp"

namespace kilochain::ranks {
namespace {

struct Post {
  explicit Post(int size) : boxes(size) {}

  std::mutex sorting;
  std::vector<std::deque<Message>> boxes;
  std::map<Tag, int> counts;
};

class PostLink final : public Link {
 public:
  PostLink(Post& post, int rank) : post_(post), rank_(rank) {}

  Place place() const override { return {rank_, static_cast<int>(post_.boxes.size()), 0, 1}; }
  bool is_sending() override { return false; }
  void send(int to, Tag tag, std::shared_ptr<const std::string> bytes) override {
    const std::lock_guard lock(post_.sorting);
    post_.boxes[to].push_back({rank_, tag, *bytes});
    ++post_.counts[tag];
  }
  std::optional<Message> poll() override {
    const std::lock_guard lock(post_.sorting);
    auto& box = post_.boxes[rank_];
    if (box.empty()) return std::nullopt;
    Message message = std::move(box.front());
    box.pop_front();
    return message;
  }

 private:
  Post& post_;
  int rank_;
};

class ThreadedJob {
 public:
  ThreadedJob(int size, const Workbench& others) : post(size) {
    for (int rank = 1; rank < size; ++rank) {
      others_.emplace_back([this, rank, others] {
        Ranks own(std::make_unique<PostLink>(post, rank));
        own.assist("", [&] { serve_evaluations(own, others); });
      });
    }
    leader.gather("");
  }
  ~ThreadedJob() { leader.dismiss(0); }
  ThreadedJob(const ThreadedJob&) = delete;
  ThreadedJob& operator=(const ThreadedJob&) = delete;

  Post post;
  Ranks leader{std::make_unique<PostLink>(post, 0)};

 private:
  std::vector<std::jthread> others_;
};

class Shared : public test::EveryBackend {
 protected:
  static Table long_table(int rows) {
    std::vector<double> x(rows);
    std::vector<double> night(rows);
    for (int row = 0; row < rows; ++row) {
      x[row] = std::sin(row);
      night[row] = row % 3;
    }
    return {"long", {Column("x", x), Column("night", night)}};
  }

  /// In both precisions, with and without gradients, and after the constants have changed.
  std::vector<Eigen::MatrixXd> evaluations(Device& device) {
    std::vector<int> packed;
    const Options options;
    Target target(device, model, model.density_input(packed), options);
    RandomEngine random(1, Stream::checks);
    std::vector<Eigen::MatrixXd> tables;
    for (const int chains : {64, 64, 96, 96}) {
      Population population(target, Extent::all_rows, chains);
      population.use_single_precision(tables.size() % 2 == 1);
      population.evaluate(model.prior_draws(chains, random), chains == 64);  // timed on one rank
      tables.push_back(population.evaluate(model.prior_draws(chains, random), chains == 64).table);
      target.reload_constants();
    }
    return tables;
  }

  const bool on_gpu = GetParam() == test::Backend::cuda && why_no_cuda().empty();
  /// So long that an evaluation is worth sharing.
  const Table table = long_table(on_gpu ? 10'000'000 : 100'000);
  model::TableModel model{{"nights", "mu[night] ~ normal(0, 1)\nobserve x ~ cauchy(mu[night], 1)"},
                          table};
  const std::string no_code;
  const DeviceRequest request{model.source(), no_code, false};
  const Workbench workbench{[backend = GetParam()](const DeviceRequest& wanted) {
    return test::open_device(backend, wanted.source);
  }};
};

INSTANTIATE_TEST_SUITE_P(, Shared,
                         testing::Values(test::Backend::cpu, test::Backend::grid,
                                         test::Backend::cuda),
                         testing::PrintToStringParamName());

// Two ranks share 64 chains by blocks, and three by tiles; with 96 it is the other way round.
TEST_P(Shared, EvaluationsHaveTheBitsOfOneRank) {
  const auto alone = evaluations(*workbench.open(request));
  for (const int size : {2, 3}) {
    ThreadedJob job(size, workbench);
    EXPECT_TRUE(evaluations(*open_shared(job.leader, request, 1, workbench)) == alone);
    const std::lock_guard lock(job.post.sorting);
    EXPECT_EQ(job.post.counts[Tag::evaluated], 4 * (size - 1));
  }
}

TEST_P(Shared, AnotherRanksErrorIsTheLeaders) {
  ThreadedJob job(2, {[](const DeviceRequest&) -> std::unique_ptr<Device> {
                    throw std::runtime_error("no compiler");
                  }});
  EXPECT_THAT([&] { evaluations(*open_shared(job.leader, request, 1, workbench)); },
              testing::ThrowsMessage<std::runtime_error>("on rank 1: no compiler"));
}

}  // namespace
}  // namespace kilochain::ranks
