#include "host/fit/balanced_batches.hpp"

namespace kilochain {

Eigen::ArrayXi in_balanced_batches(const Eigen::MatrixXd& points, Eigen::ArrayXi draws,
                                   Eigen::Index batch) {
  const Eigen::ArrayXd variances =
      (points(draws, Eigen::all).rowwise() - points(draws, Eigen::all).colwise().mean())
          .colwise()
          .squaredNorm();
  const Eigen::ArrayXd units = variances.max(1e-300).rsqrt();
  for (Eigen::Index half = draws.size() / 2; half >= batch; half /= 2) {
    for (Eigen::Index first = 0; first < draws.size(); first += 2 * half) {
      Eigen::ArrayXd excess = Eigen::ArrayXd::Zero(points.cols());
      for (Eigen::Index i = first; i < first + half; ++i) {
        const Eigen::ArrayXd gap =
            (points.row(draws(i)) - points.row(draws(i + half))).transpose().array() * units;
        const bool swaps = (excess * gap).sum() > 0;
        if (swaps) std::swap(draws(i), draws(i + half));
        excess += swaps ? (-gap).eval() : gap;
      }
    }
  }
  return draws;
}

}  // namespace kilochain
