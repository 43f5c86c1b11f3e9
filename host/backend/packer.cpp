#include "host/backend/packer.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <future>

#include "kernels/chores.hpp"

namespace kilochain {

/// A part of a string of bytes.
struct Stretch {
  std::size_t place = 0;
  std::size_t bytes = 0;

  bool operator==(const Stretch&) const = default;
};

namespace {

/// A round is this many steps of each fit at most, so that short programs do not wait for long
/// ones.
constexpr std::size_t round_depth = 48;
/// A fit's small buffers are cut from slabs, which spares the driver a hundred calls.
constexpr std::size_t slab_bytes = std::size_t{1} << 20;
constexpr std::size_t buffer_alignment = 256;
constexpr std::size_t argument_alignment = 16;

constexpr std::size_t rounded_up(std::size_t bytes, std::size_t step) {
  return (bytes + step - 1) / step * step;
}

Stretch append_aligned(std::string& table, const void* from, std::size_t bytes) {
  table.resize(rounded_up(table.size(), argument_alignment));
  table.append(static_cast<const char*>(from), bytes);
  return {table.size() - bytes, bytes};
}

template <class Call>
auto on_card(const Call& call) {
  try {
    return call();
  } catch (const std::runtime_error& error) {
    throw DeviceFailure(error.what());
  }
}

}  // namespace

/// What a fit has asked for since its last download, which is the last step.
struct Packer::Program {
  struct Step {
    bool generated;
    int kind;
    int count;
    int tiles;
    Stretch work;
    Stretch chains;  ///< empty unless it is a stage
  };

  std::string arguments;
  std::vector<Step> steps;
  std::size_t next = 0;
  std::span<char> destination;
  std::promise<void> finished;
};

class Packer::Recorder final : public Device {
 public:
  explicit Recorder(Packer& packer) : packer_(packer), card_(*packer.card_) {}

  std::string_view name() const override { return card_.name(); }
  Geometry geometry() const override { return packed_geometry; }
  std::optional<std::size_t> spare_memory() const override {
    return on_card([&] { return card_.spare_memory(); });
  }

  std::shared_ptr<void> allocate(std::size_t bytes) override {
    bytes = rounded_up(bytes, buffer_alignment);
    if (bytes > slab_bytes / 4) return allocate_on_card(bytes);
    if (!slab_ || slab_used_ + bytes > slab_bytes) {
      slab_ = allocate_on_card(slab_bytes);
      slab_used_ = 0;
    }
    return {slab_, static_cast<char*>(slab_.get()) + std::exchange(slab_used_, slab_used_ + bytes)};
  }

  void zero(void* memory, std::size_t bytes) override {
    add_chore(kernels::Clear{static_cast<char*>(memory), static_cast<long>(bytes)},
              threads_for(bytes));
  }

  void upload(void* to, const void* from, std::size_t bytes) override {
    add_chore(kernels::Upload{static_cast<char*>(to), static_cast<long>(bytes)},
              threads_for(bytes));
    program_.arguments.append(static_cast<const char*>(from), bytes);
    program_.steps.back().work.bytes += bytes;
  }

  void download(void* to, const void* from, std::size_t bytes) override {
    add_chore(kernels::Download{static_cast<const char*>(from), static_cast<long>(bytes)},
              threads_for(bytes));
    program_.destination = {static_cast<char*>(to), bytes};
    packer_.run(program_);
    program_.arguments.clear();
    program_.steps.clear();
    released_.clear();
  }

  void run(const kernels::Chains& chains, std::span<const kernels::Stage> stages,
           int /*rows_each*/) override {
    const Stretch context = record(chains);
    for (const kernels::Stage& stage : stages) {
      if (const auto* evaluate = std::get_if<kernels::Evaluate>(&stage)) {
        add_evaluation(*evaluate, chains.count);
        continue;
      }
      const Stretch work = std::visit([&](const auto& chosen) { return record(chosen); }, stage);
      program_.steps.push_back(
          {false, static_cast<int>(stage.index()), chains.count, 1, work, context});
    }
  }

  void resample(const kernels::Resampling& step) override {
    add_chore(kernels::WeighParticles{step}, step.chains.count);
    add_chore(kernels::AccumulateWeights{step}, 1);
    add_chore(kernels::CopyAncestors{step}, step.chains.count);
  }

  void pool(const kernels::Pooling& step) override { add_chore(step, step.rows * step.blocks); }

  void sum_memberships(const kernels::MembershipCall& call, int rows) override {
    program_.steps.push_back({true, kernels::DensityStep::memberships, rows, 1, record(call), {}});
  }

 private:
  static int threads_for(std::size_t bytes) {
    constexpr auto block_bytes =
        std::size_t{kernels::grid_block_threads} * kernels::bytes_per_thread;
    return static_cast<int>(rounded_up(bytes, block_bytes) / kernels::bytes_per_thread);
  }

  /// Recorded steps may still use it after the fit lets go.
  std::shared_ptr<void> allocate_on_card(std::size_t bytes) {
    std::shared_ptr<void> memory = on_card([&] { return card_.allocate(bytes); });
    return {memory.get(),
            [this, memory](void* /*address*/) mutable { released_.push_back(std::move(memory)); }};
  }

  template <class Arguments>
  Stretch record(const Arguments& arguments) {
    static_assert(std::is_trivially_copyable_v<Arguments> &&
                  alignof(Arguments) <= argument_alignment);
    return append_aligned(program_.arguments, &arguments, sizeof arguments);
  }

  template <class Kind>
  void add_chore(const Kind& chore, int threads) {
    const int kind = kernels::first_chore + static_cast<int>(kernels::Chore(chore).index());
    program_.steps.push_back({false, kind, threads, 1, record(chore), {}});
  }

  void add_evaluation(const kernels::Evaluate& stage, int chains) {
    using kernels::DensityStep;
    const Stretch call = record(stage.call);
    const auto add = [&](int steps, int tiles) {
      program_.steps.push_back({true, steps, chains, tiles, call, {}});
    };
    if (stage.rows && stage.call.tiles == 1) {
      add(DensityStep::prepare | DensityStep::rows | DensityStep::finish, 1);
      return;
    }
    add(DensityStep::prepare, 1);
    if (!stage.rows) return;
    add(DensityStep::rows, stage.call.tiles);
    add(DensityStep::finish, 1);
  }

  Packer& packer_;
  Device& card_;
  Program program_;
  std::vector<std::shared_ptr<void>> released_;
  std::shared_ptr<void> slab_;
  std::size_t slab_used_ = 0;
};

/// Lays out the next steps of several programs in one table, and launches them depth by depth.
class Packer::Round {
 public:
  explicit Round(Device& card) : card_(card) {}

  void run(const std::vector<Program*>& programs) {
    table_.clear();
    deliveries_.clear();
    output_bytes_ = 0;
    for (auto& blocks : launches_) blocks.clear();
    for (Program* program : programs) take_steps(*program);
    launch();
    for (const auto& [destination, place] : deliveries_)
      std::copy_n(output_.data() + place, destination.size(), destination.begin());
  }

 private:
  struct Memory {
    std::shared_ptr<void> held;
    std::size_t bytes = 0;

    char* at_least(Device& card, std::size_t wanted) {
      if (wanted > bytes) held = card.allocate(bytes = 2 * wanted);
      return static_cast<char*>(held.get());
    }
  };

  /// Copies a program's arguments to the table, unless the step before had the same.
  struct Copier {
    Stretch last{};
    long place = 0;

    long operator()(const Program& program, Stretch wanted, std::string& table) {
      if (wanted.bytes == 0 || std::exchange(last, wanted) == wanted) return place;
      const char* from = program.arguments.data() + wanted.place;
      return place = static_cast<long>(append_aligned(table, from, wanted.bytes).place);
    }
  };

  void take_steps(Program& program) {
    Copier copy_work;
    Copier copy_chains;
    for (std::size_t depth = 0; depth < round_depth && program.next < program.steps.size();
         ++depth) {
      const Program::Step& step = program.steps[program.next++];
      const long work = copy_work(program, step.work, table_);
      long context = copy_chains(program, step.chains, table_);
      if (program.next == program.steps.size()) {
        context = static_cast<long>(output_bytes_);
        deliveries_.emplace_back(program.destination, output_bytes_);
        output_bytes_ += program.destination.size();
      }
      auto& blocks = launches_.at(2 * depth + (step.generated ? 1 : 0));
      for (int tile = 0; tile < step.tiles; ++tile) {
        for (int block = 0; block < kernels::grid_for(step.count).blocks; ++block)
          blocks.push_back({work, context, step.kind, step.count, block, tile});
      }
    }
  }

  void launch() {
    std::array<std::size_t, 2 * round_depth> places{};
    for (std::size_t i = 0; i < places.size(); ++i) {
      const std::span blocks(launches_[i]);
      if (blocks.empty()) continue;
      places[i] = append_aligned(table_, blocks.data(), blocks.size_bytes()).place;
    }
    char* table = table_on_card_.at_least(card_, table_.size());
    char* output = output_on_card_.at_least(card_, output_bytes_ + 1);
    card_.upload(table, table_.data(), table_.size());
    for (std::size_t i = 0; i < places.size(); ++i) {
      if (launches_[i].empty()) continue;
      const auto* blocks = reinterpret_cast<const kernels::BatchBlock*>(table + places[i]);
      card_.launch_batch({table, output, blocks, static_cast<int>(launches_[i].size())},
                         i % 2 == 1);
    }
    // With nothing to fetch this still waits, so that the fits that arrive meanwhile can join in.
    output_.resize(output_bytes_ + 1);
    card_.download(output_.data(), output, output_.size());
  }

  Device& card_;
  std::string table_;
  std::string output_;
  std::size_t output_bytes_ = 0;
  std::array<std::vector<kernels::BatchBlock>, 2 * round_depth> launches_;
  std::vector<std::pair<std::span<char>, std::size_t>> deliveries_;
  Memory table_on_card_;
  Memory output_on_card_;
};

Packer::Packer(std::unique_ptr<Device> card)
    : card_(std::move(card)), launcher_([this] { launch_rounds(); }) {}

Packer::~Packer() {
  {
    const std::lock_guard lock(queueing_);
    closing_ = true;
  }
  arrival_.notify_one();
  launcher_.join();
}

std::unique_ptr<Device> Packer::open() { return std::make_unique<Recorder>(*this); }

void Packer::run(Program& program) {
  program.next = 0;
  program.finished = {};
  std::future<void> finished = program.finished.get_future();
  {
    const std::lock_guard lock(queueing_);
    arrived_.push_back(&program);
  }
  arrival_.notify_one();
  finished.get();
}

void Packer::launch_rounds() {
  Round round(*card_);
  std::vector<Program*> running;
  for (;;) {
    {
      std::unique_lock lock(queueing_);
      arrival_.wait(lock, [&] { return closing_ || !running.empty() || !arrived_.empty(); });
      if (closing_) return;
      running.insert(running.end(), arrived_.begin(), arrived_.end());
      arrived_.clear();
    }
    std::exception_ptr failure;
    try {
      on_card([&] { round.run(running); });
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
    std::erase_if(running, [&](Program* program) {
      if (!failure && program->next < program->steps.size()) return false;
      // The fit may destroy its program as soon as it hears.
      std::promise<void> finished = std::move(program->finished);
      failure ? finished.set_exception(failure) : finished.set_value();
      return true;
    });
  }
}

}  // namespace kilochain
