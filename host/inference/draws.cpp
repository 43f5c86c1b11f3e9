#include "host/inference/draws.hpp"

namespace kilochain {
namespace {

template <class Matrix>
void append_rows(Matrix& to, const Matrix& more) {
  Matrix joined(to.rows() + more.rows(), more.cols());
  if (to.rows() > 0) joined.topRows(to.rows()) = to;
  joined.bottomRows(more.rows()) = more;
  to = std::move(joined);
}

}  // namespace

void Draws::append(Draws more) {
  if (trajectories == 0) {
    *this = std::move(more);
    return;
  }
  append_rows(positions, more.positions);
  append_rows(labellings, more.labellings);
  append_rows(divergent, more.divergent);
  append_rows(proposed_log_weights, more.proposed_log_weights);
  append_rows(log_weights, more.log_weights);
  trajectories += more.trajectories;
  jumps += more.jumps;
  tallies += more.tallies;
}

Points Draws::thinned(Eigen::Index most) const {
  const Eigen::Index stride = (positions.rows() / most) | 1;
  return positions(Eigen::seqN(0, positions.rows() / stride, stride), Eigen::all);
}

}  // namespace kilochain
