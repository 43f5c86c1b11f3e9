// Runs a job on the caller's thread, with a limit on the threads that its loops may use.
#pragma once

#include <tbb/info.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <map>
#include <mutex>

namespace kilochain {

/// Arenas are lent out and used again, since oneTBB 2021 keeps 7 KB of each that it discards.
class LentArena {
 public:
  explicit LentArena(int threads) {
    const std::lock_guard lock(pool().lending);
    auto found = pool().idle.find(threads);
    if (found == pool().idle.end()) found = pool().idle.emplace(threads, threads);
    held_ = pool().idle.extract(found);
  }
  ~LentArena() {
    const std::lock_guard lock(pool().lending);
    pool().idle.insert(std::move(held_));
  }

  tbb::task_arena& arena() const { return held_.mapped(); }

 private:
  using Arenas = std::multimap<int, tbb::task_arena>;
  struct Pool {
    std::mutex lending;
    Arenas idle;
  };

  /// Never destroyed, since a caller's threads may still be at work while the process exits.
  static Pool& pool() {
    static auto& only = *new Pool();
    return only;
  }

  Arenas::node_type held_;
};

/// `threads` is 0 for every core.
template <class Job>
auto with_threads(int threads, const Job& job) {
  const int cores = tbb::info::default_concurrency();
  return LentArena(threads > 0 ? std::min(threads, cores) : cores).arena().execute(job);
}

}  // namespace kilochain
