#include "host/inference/population.hpp"

#include <algorithm>
#include <limits>

namespace kilochain {
namespace {

using Eigen::Index;
using kernels::block_chains;
using kernels::PointRows;

/// A tile's partial sums are written and read back in every evaluation, so a model with many of
/// them (many groups) gets longer tiles.
int tiles_for(const kernels::RowSet& rows, int chains, int sums, const Geometry& geometry) {
  const int by_rows =
      (rows.row_count + rows.segment_count) / std::max(geometry.tile_rows, 4 * sums);
  return std::max(1,
                  std::min({by_rows, rows.segment_count, geometry.parallel_tasks / chains, 256}));
}

std::vector<int> joined(const std::vector<SignedPermutation>& permutations) {
  std::vector<int> all;
  for (const SignedPermutation& one : permutations) all.insert(all.end(), one.begin(), one.end());
  return all;
}

}  // namespace

Eigen::ArrayXd Evaluated::log_density() const {
  const Eigen::ArrayXd sum = table.col(PointRows::log_prior).array() + log_likelihood();
  return sum.isFinite().select(sum, -std::numeric_limits<double>::infinity());
}

Points Evaluated::gradients() const {
  return table.middleCols(PointRows{dimension}.prior_gradient(), dimension) +
         likelihood_gradients();
}

Population::Population(Target& target, Extent extent, int chains_per_fit, int fits)
    : target_(target),
      device_(target.device()),
      fits_(fits),
      row_count_(target.rows(extent).row_count),
      cost_(target.callers_likelihood() != nullptr
                ? 0
                : static_cast<int>(std::min(target.plain_cost(extent), 1e9))),
      tables_(2 * static_cast<std::size_t>(fits)) {
  const int d = target.dimension();
  const int count = fits * whole_blocks(chains_per_fit);
  const int tiles = tiles_for(target.rows(extent), count, target.sums(), device_.geometry());
  const auto matrix = [&](long rows) { return MatrixBuffer(device_, rows, count); };
  current_ = matrix(PointRows{d}.size());
  trial_ = matrix(PointRows{d}.size());
  momentum_ = matrix(d);
  work_ = matrix(d);
  notes_ = matrix(kernels::Note::size);
  tallies_ = matrix(kernels::Tally::travel + d);
  slots_ = matrix(target.slots());
  partials_ = matrix(static_cast<long>(tiles) * target.sums());

  std::vector<int> fit_of_block(count / block_chains);
  for (int block = 0; block < count / block_chains; ++block) {
    fit_of_block[block] = block * block_chains / (count / fits);
  }
  fit_of_block_.assign(device_, fit_of_block);
  row_sets_.assign(device_, std::vector(fits, target.rows(extent)));
  tunings_.assign(device_, std::vector(fits, kernels::Tuning{{}, {}, 1, 1, 1}));

  const std::uint64_t seed = target.options().seed;
  chains_ = {.tunings = tunings_.data(),
             .fit_of_block = fit_of_block_.data(),
             .current = current_.view(),
             .trial = trial_.view(),
             .momentum = momentum_.view(),
             .work = work_.view(),
             .terms = {},
             .notes = notes_.view(),
             .tallies = tallies_.view(),
             .key = {static_cast<unsigned>(seed), static_cast<unsigned>(seed >> 32U)},
             .count = count,
             .dimension = d};
  call_ = {.fits = row_sets_.data(),
           .fit_of_block = fit_of_block_.data(),
           .group_sizes = target.group_sizes(),
           .point = trial_.view(),
           .slots = slots_.view(),
           .partials = partials_.view(),
           .dimension = d,
           .sums = target.sums(),
           .tiles = tiles,
           .single = false,
           .gradients = true};
}

void Population::fold(const Labellings& labellings) {
  if (!labellings.folds()) return;
  to_model_.assign(device_, joined(labellings.to_model()));
  from_model_.assign(device_, joined(labellings.from_model()));
  if (const Eigen::ArrayXd& weights = labellings.log_weights(); !weights.isZero(0))
    labelling_weights_.assign(device_, {weights.begin(), weights.end()});
  order_.assign(device_, labellings.order_pairs());
  model_point_ = MatrixBuffer(device_, trial_.rows(), count());
  call_.point = model_point_.view();
  folding_ = {to_model_.data(),
              from_model_.data(),
              labelling_weights_.data(),
              order_.data(),
              static_cast<int>(labellings.order_pairs().size() / 2),
              model_point_.view()};
}

kernels::StudentMixture Population::MixtureTables::upload(Device& device, const Proposal& mixture) {
  if (mixture.components.empty()) return {};
  const StudentComponent& first = mixture.components.front();
  table.assign(device, mixture.table());
  labellings.assign(device, mixture.labelling_table());
  return {.table = table.data(),
          .labelling_table = labellings.data(),
          .layout = mixture.layout(),
          .count = static_cast<int>(mixture.components.size()),
          .labellings = std::max(1, static_cast<int>(first.labellings.size())),
          .dof = mixture.dof};
}

void Population::tune(const std::vector<Tuning>& tunings) {
  std::vector<kernels::Tuning> uploaded;
  for (std::size_t fit = 0; fit < tunings.size(); ++fit) {
    const Tuning& tuning = tunings[fit];
    uploaded.push_back({tables_[2 * fit].upload(device_, tuning.metric),
                        tables_[2 * fit + 1].upload(device_, tuning.proposal), tuning.temperature,
                        tuning.step_size, tuning.short_step_share});
    const int components = std::max(uploaded.back().metric.count, uploaded.back().proposal.count);
    if (components > terms_.rows()) terms_ = MatrixBuffer(device_, components, count());
  }
  tunings_.assign(device_, uploaded);
  chains_.terms = terms_.view();
}

void Population::upload_trial(const Points& points, const Eigen::VectorXd& labellings) {
  Eigen::MatrixXd table(count(), 1 + points.cols());
  table.col(0).setZero();
  for (Index first = 0; first < count(); first += points.rows()) {
    const Index size = std::min(points.rows(), count() - first);
    if (labellings.size() > 0) table.col(0).segment(first, size) = labellings.head(size);
    table.block(first, 1, size, points.cols()) = points.topRows(size);
  }
  trial_.upload(PointRows::labelling, table);
}

void Population::queue_adoption() {
  queue(kernels::Copy{chains_.trial, chains_.current, PointRows{chains_.dimension}.size()});
}

void Population::place(const Points& points, const Eigen::VectorXd& labellings,
                       bool with_gradients) {
  upload_trial(points, labellings);
  queue_evaluation(with_gradients);
  queue_adoption();
  run();
}

Evaluated Population::evaluate(const Points& points, bool with_gradients,
                               const Eigen::VectorXd& labellings) {
  place(points, labellings, with_gradients);
  return {current().table.topRows(points.rows()), chains_.dimension};
}

template <class Scalar>
Eigen::MatrixX<Scalar> Population::sum_memberships(const Points& points,
                                                   const std::vector<int>& labels) {
  upload_trial(points, {});
  queue(kernels::Evaluate{call_, false});
  run();
  const auto draws = static_cast<int>(points.rows());
  const long components = std::ssize(labels) / draws;
  const Buffer<int> device_labels(device_, labels);
  const MatrixBuffer totals(device_, components, whole_blocks(row_count_));
  device_.sum_memberships({call_, device_labels.data(), totals.view(), draws}, row_count_);
  Eigen::MatrixX<Scalar> sums(row_count_, components);
  Eigen::VectorXd piece;
  for (Index label = 0; label < components; ++label) {
    for (Index first = 0; first < row_count_; first += piece.size()) {
      piece.resize(std::min<Index>(row_count_ - first, 1 << 18));
      device_.download(piece.data(), totals.view().from(label).data + first,
                       piece.size() * sizeof(double));
      sums.col(label).segment(first, piece.size()) = piece.cast<Scalar>();
    }
  }
  return sums;
}

template Eigen::MatrixXf Population::sum_memberships(const Points&, const std::vector<int>&);
template Eigen::MatrixXd Population::sum_memberships(const Points&, const std::vector<int>&);

void Population::run() {
  device_.run(chains_, program_, cost_);
  program_.clear();
}

void Population::resample(const std::vector<double>& islands) {
  islands_.assign(device_, islands);
  if (cumulative_.data() == nullptr) cumulative_ = Buffer<unsigned long long>(device_, count());
  device_.resample({chains_, count() / fits_, islands_.data(), cumulative_.data()});
  queue_adoption();
}

Pooled Population::pool(const MatrixBuffer& matrix, kernels::Pooling::Of of) {
  const int blocks = count() / block_chains;
  if (block_sums_.data() == nullptr)
    block_sums_ = Buffer<double>(device_, tallies_.rows() * blocks);
  Eigen::ArrayXXd sums(blocks, matrix.rows());
  device_.pool({matrix.view(), static_cast<int>(matrix.rows()), blocks, of, block_sums_.data()});
  device_.download(sums.data(), block_sums_.data(), sums.size() * sizeof(double));
  const Index blocks_each = blocks / fits_;
  Pooled means(fits_, matrix.rows());
  for (Index fit = 0; fit < fits_; ++fit) {
    means.row(fit) =
        sums.middleRows(fit * blocks_each, blocks_each).colwise().mean() / block_chains;
  }
  return means;
}

Pooled Population::collect_tallies() {
  Pooled means = pool(tallies_, kernels::Pooling::Of::values);
  tallies_.zero();
  return means;
}

Pooled Population::mean_log_gradients() {
  queue(kernels::TemperedGradient{});
  run();
  return pool(work_, kernels::Pooling::Of::log_magnitudes);
}

Evaluated Population::current() const {
  return {current_.download(0, current_.rows()), chains_.dimension};
}

Eigen::ArrayXd Population::log_likelihoods() const {
  const Evaluated head{current_.download(0, PointRows::position), 0};
  return head.log_density().isFinite().select(head.log_likelihood(), head.log_density());
}

}  // namespace kilochain
