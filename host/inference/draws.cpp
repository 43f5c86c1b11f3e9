#include "host/inference/draws.hpp"

#include <tbb/parallel_for.h>

#include <span>

namespace kilochain {
namespace {

/// Each part is released once it has been copied. New pages cost more than the copy, so threads
/// share a large one.
template <class Matrix>
void join_rows(std::vector<Draws>& parts, Matrix Draws::* member) {
  Eigen::Index rows = 0;
  for (const Draws& part : parts) rows += (part.*member).rows();
  Matrix joined(rows, (parts.back().*member).cols());
  rows = 0;
  for (Draws& part : parts) {
    const Matrix own = std::move(part.*member);
    const tbb::blocked_range<Eigen::Index> all(0, own.cols(), 1 + (1 << 16) / (1 + own.rows()));
    tbb::parallel_for(all, [&](const tbb::blocked_range<Eigen::Index>& columns) {
      joined.block(rows, columns.begin(), own.rows(), columns.size()) =
          own.middleCols(columns.begin(), columns.size());
    });
    rows += own.rows();
  }
  parts.front().*member = std::move(joined);
}

}  // namespace

void Draws::append(std::vector<Draws> more) {
  if (more.empty()) return;
  if (trajectories > 0) more.insert(more.begin(), std::move(*this));
  if (more.size() > 1) {
    join_rows(more, &Draws::positions);
    join_rows(more, &Draws::labellings);
    join_rows(more, &Draws::divergent);
    join_rows(more, &Draws::proposed_log_weights);
    join_rows(more, &Draws::log_weights);
  }
  *this = std::move(more.front());
  for (const Draws& part : std::span(more).subspan(1)) {
    trajectories += part.trajectories;
    jumps += part.jumps;
    tallies += part.tallies;
  }
}

void Draws::append(Draws more) {
  std::vector<Draws> one;
  one.push_back(std::move(more));
  append(std::move(one));
}

Draws Draws::without_positions() const {
  return {chains,      nudged,       {},    labellings, divergent, proposed_log_weights,
          log_weights, trajectories, jumps, tallies};
}

Points Draws::thinned(Eigen::Index most) const {
  const Eigen::Index stride = (positions.rows() / most) | 1;
  return positions(Eigen::seqN(0, positions.rows() / stride, stride), Eigen::all);
}

}  // namespace kilochain
