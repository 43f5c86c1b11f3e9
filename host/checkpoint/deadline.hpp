// When to stop, and when to write the next checkpoint.
#pragma once

#include <algorithm>

#include "host/stopwatch.hpp"

namespace kilochain::checkpoint {

class Deadline {
 public:
  /// So many seconds from now; 0 for never.
  explicit Deadline(double seconds) : seconds_(seconds) {}

  bool passed() const { return seconds_ > 0 && since_start_.seconds() >= seconds_; }

 private:
  double seconds_;
  Stopwatch since_start_;
};

/// Spaces writes an interval apart, or further if they would take over 5% of the time.
class Pace {
 public:
  explicit Pace(double interval) : interval_(interval), wait_(interval) {}

  bool due() const { return since_last_.seconds() >= wait_; }

  template <class Write>
  void time(const Write& write) {
    const Stopwatch writing;
    write();
    if (interval_ > 0) wait_ = std::max(interval_, 20 * writing.seconds());
    since_last_ = {};
  }

 private:
  double interval_;
  double wait_;
  Stopwatch since_last_;
};

}  // namespace kilochain::checkpoint
