// The threads of one process, each of which fits one whole group at a time.
//
// SIMD lanes hold chains, so on the CPU a thread for each core fills the machine. On a GPU there
// are many more, which spend their time waiting for a Packer.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <thread>

#include "host/backend/packer.hpp"
#include "host/fit/workbench.hpp"
#include "host/groups/job.hpp"

namespace kilochain::groups {

struct Finished {
  std::size_t index = 0;
  Group group;
};

class Crew {
 public:
  /// `share` is about how many groups it will get; if they are few, each has several of `threads`.
  Crew(const Job& job, int threads, std::size_t share);
  /// Abandons the groups under way.
  ~Crew();
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;

  /// How many groups it fits at once.
  std::size_t size() const { return drivers_.size(); }
  void assign(std::span<const std::size_t> indices);
  /// Waits up to so long for any to finish. Throws an error that is no fault of a group's.
  std::vector<Finished> collect(std::chrono::milliseconds patience);

 private:
  void drive();
  void stop();
  Group fit_group(std::size_t index, Options options) const;
  std::unique_ptr<Device> open(const DeviceRequest& request);

  const Job& job_;
  int threads_each_ = 1;

  std::mutex packing_;
  std::map<std::string, Packer> packers_;  ///< by source

  std::mutex queueing_;
  std::condition_variable assigned_;
  std::condition_variable finishing_;
  std::deque<std::size_t> waiting_;
  std::vector<Finished> finished_;
  std::exception_ptr failure_;
  std::atomic<bool> stopping_ = false;
  std::vector<std::thread> drivers_;
};

}  // namespace kilochain::groups
