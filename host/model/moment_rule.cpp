#include "host/model/moment_rule.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <map>

namespace kilochain::model {
namespace {

constexpr int beyond_quadratic = 3;

int degree_of(const Node& node, const std::map<int, int>& degrees) {
  if (node.domain == whole) return 0;
  if (!node.varies) return 1;
  if (node.inputs.empty()) return beyond_quadratic;
  const int first = degrees.at(node.inputs.front());
  const int last = degrees.at(node.inputs.back());
  switch (node.op) {
    case Op::add:
    case Op::subtract:
    case Op::negate: return std::max(first, last);
    case Op::multiply:
    case Op::square: return std::min(first + last, beyond_quadratic);
    default: return beyond_quadratic;
  }
}

}  // namespace

bool rows_are_quadratic(const GeneratedCode& code) {
  if (code.mesh || code.columns.empty()) return false;
  const Graph& graph = *code.columns[0].graph;
  std::vector<Expr> terms;
  for (const Expr sum : code.sums.nodes()) {
    if (sum->op != Op::row_sum) return false;
    terms.push_back(sum.input(0));
  }
  std::map<int, int> degrees;
  const auto is_read = [&](int id) { return graph[id].domain == whole || !graph[id].varies; };
  for (const int id : graph.closure(terms, is_read)) degrees[id] = degree_of(graph[id], degrees);
  return std::ranges::all_of(terms, [&](Expr term) { return degrees.at(term.id) <= 2; });
}

std::optional<PackedRows> moment_rule(const PackedRows& rows, int segment_rows) {
  const Eigen::Index k = std::ssize(rows.values) / rows.row_count;
  const Eigen::Map<const Eigen::MatrixXd> all(rows.values.data(), k, rows.row_count);
  const auto own = [&](const kernels::Segment& segment) {
    return all.middleCols(segment.begin, segment.end - segment.begin);
  };
  double total = 0;
  Eigen::VectorXd mean = Eigen::VectorXd::Zero(k);
  for (const kernels::Segment& segment : rows.segments) {
    total += segment.weight * (segment.end - segment.begin);
    mean += segment.weight * (own(segment).colwise() - all.col(0)).rowwise().sum();
  }
  mean = all.col(0) + mean / total;
  Eigen::MatrixXd covariance = Eigen::MatrixXd::Zero(k, k);
  for (const kernels::Segment& segment : rows.segments) {
    const Eigen::MatrixXd offsets = own(segment).colwise() - mean;
    covariance.noalias() += segment.weight / total * offsets * offsets.transpose();
  }
  const Eigen::LDLT<Eigen::MatrixXd> factors(covariance);
  const Eigen::VectorXd reach =
      (static_cast<double>(k) * factors.vectorD()).cwiseMax(0).cwiseSqrt();
  const Eigen::MatrixXd arms = factors.transpositionsP().transpose() *
                               (Eigen::MatrixXd(factors.matrixL()) * reach.asDiagonal());
  if (!covariance.allFinite() || !arms.allFinite()) return std::nullopt;

  PackedRows rule;
  rule.row_count = static_cast<int>(2 * k);
  rule.values.resize(rule.row_count * k);
  Eigen::Map<Eigen::MatrixXd>(rule.values.data(), k, rule.row_count) << arms.colwise() + mean,
      (-arms).colwise() + mean;
  for (int first = 0; first < rule.row_count; first += segment_rows) {
    rule.segments.push_back(
        {first, std::min(first + segment_rows, rule.row_count), total / rule.row_count});
  }
  return rule;
}

}  // namespace kilochain::model
