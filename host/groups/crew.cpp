#include "host/groups/crew.hpp"

#include <algorithm>

#include "host/report/group_report.hpp"
#include "host/threads.hpp"

namespace kilochain::groups {
namespace {

/// A fit on the GPU waits some thirty times as long as it computes on the host.
constexpr std::size_t gpu_drivers_per_thread = 32;
constexpr std::size_t most_gpu_drivers = 1024;

}  // namespace

Crew::Crew(const Job& job, int threads, std::size_t share) : job_(job) {
  const int cores = tbb::info::default_concurrency();
  const auto usable = static_cast<std::size_t>(threads > 0 ? std::min(threads, cores) : cores);
  const std::size_t most = job.options.device == DeviceChoice::cuda
                               ? std::min(usable * gpu_drivers_per_thread, most_gpu_drivers)
                               : usable;
  const std::size_t count = std::clamp<std::size_t>(share, 1, most);
  threads_each_ = static_cast<int>(std::max<std::size_t>(usable / count, 1));
  try {
    while (drivers_.size() < count) drivers_.emplace_back([this] { drive(); });
  } catch (const std::exception&) {
    stop();
    throw;
  }
}

Crew::~Crew() { stop(); }

void Crew::stop() {
  {
    const std::lock_guard lock(queueing_);
    stopping_ = true;
  }
  assigned_.notify_all();
  for (std::thread& driver : drivers_) driver.join();
}

void Crew::assign(std::span<const std::size_t> indices) {
  const std::lock_guard lock(queueing_);
  for (const std::size_t index : indices) {
    waiting_.push_back(index);
    assigned_.notify_one();
  }
}

std::vector<Finished> Crew::collect(std::chrono::milliseconds patience) {
  std::unique_lock lock(queueing_);
  finishing_.wait_for(lock, patience,
                      [&] { return failure_ || (!finished_.empty() && waiting_.size() < size()); });
  if (failure_) std::rethrow_exception(failure_);
  return std::exchange(finished_, {});
}

void Crew::drive() try {
  std::vector<std::shared_ptr<model::Translation>> translations;
  const Workbench workbench{[this](const DeviceRequest& request) { return open(request); },
                            &translations};
  Options options = job_.options;
  options.threads = threads_each_;
  options.max_time = 0;
  options.checkpoint = {};
  options.progress = [this](const Progress& /*progress*/) { return !stopping_; };
  options.workbench = &workbench;
  for (std::unique_lock lock(queueing_);;) {
    assigned_.wait(lock, [&] { return stopping_ || !waiting_.empty(); });
    if (stopping_) return;
    const std::size_t index = waiting_.front();
    waiting_.pop_front();
    lock.unlock();
    Group group = with_threads(threads_each_, [&] { return fit_group(index, options); });
    lock.lock();
    finished_.push_back({index, std::move(group)});
    // While there is work in hand, the collector may as well sleep.
    if (waiting_.size() < size()) finishing_.notify_one();
  }
} catch (const std::exception&) {
  const std::lock_guard lock(queueing_);
  if (!failure_) failure_ = std::current_exception();
  finishing_.notify_one();
}

Group Crew::fit_group(std::size_t index, Options options) const {
  const std::string& label = job_.groups.labels[index];
  options.seed = group_seed(options.seed, label);
  Table rows = job_.table.subset(job_.groups[index]);
  Group group;
  try {
    GroupResult result = job_.call(rows, options);
    group.summary = summary_of_group(result);
    if (job_.keeps_results) group = {std::move(group.summary), std::move(result), std::move(rows)};
  } catch (const InputError& error) {
    group.summary = summary_of_error(GroupStatus::bad_input, error.what(), rows.row_count());
  } catch (const DeviceFailure&) {
    throw;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    group.summary = summary_of_error(GroupStatus::failed, error.what(), rows.row_count());
  }
  group.summary.label = label;
  return group;
}

std::unique_ptr<Device> Crew::open(const DeviceRequest& request) try {
  if (!request.gpu) return open_cpu(request.source, request.machine_code);
  const std::lock_guard lock(packing_);
  auto packer = packers_.find(request.source);
  if (packer == packers_.end())
    packer = packers_.try_emplace(request.source, open_cuda_batches(request.source)).first;
  return packer->second.open();
} catch (const std::runtime_error& error) {
  throw DeviceFailure(error.what());
}

}  // namespace kilochain::groups
