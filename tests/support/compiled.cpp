#include "tests/support/compiled.hpp"

#include <algorithm>

#include "host/inference/nudger.hpp"
#include "host/inference/population.hpp"
#include "host/model/table_model.hpp"
#include "tests/support/matrices.hpp"

namespace kilochain::test {
namespace {

using Eigen::Index;
using Eigen::VectorXd;

std::vector<Density> densities_of(const Evaluated& evaluated, const Labellings& labellings) {
  const kernels::PointRows rows{evaluated.dimension};
  const auto unfolded = [&](int first) {
    return rows_of(labellings.unfolded(evaluated.table.middleCols(first, rows.dimension),
                                       evaluated.labellings()));
  };
  const std::vector<Numbers> prior = unfolded(rows.prior_gradient());
  const std::vector<Numbers> likelihood = unfolded(rows.likelihood_gradient());
  std::vector<Density> densities(prior.size());
  for (Index i = 0; i < evaluated.table.rows(); ++i) {
    densities[i] = {evaluated.table(i, kernels::PointRows::log_prior),
                    evaluated.table(i, kernels::PointRows::log_likelihood), prior[i],
                    likelihood[i]};
  }
  return densities;
}

VectorXd centre_of(const Blob& blob) {
  return Eigen::Map<const VectorXd>(blob.centre.data(), std::ssize(blob.centre));
}

Proposal mixture_of(const std::vector<Blob>& blobs) {
  Proposal mixture;
  mixture.dof = 8;
  for (const Blob& blob : blobs) {
    const Index dimension = std::ssize(blob.centre);
    Ellipsoid shape{centre_of(blob), Eigen::MatrixXd::Zero(dimension, dimension)};
    for (Index i = 0; i < dimension; ++i) {
      shape.factor(i, i) = blob.scale;
      if (i > 0) shape.factor(i, i - 1) = 0.3 * blob.scale;
    }
    shape.spokes = shape.factor.diagonal().tail(blob.spokes);
    shape.factor.conservativeResize(dimension, dimension - blob.spokes);
    const Eigen::ArrayXd skews =
        Eigen::ArrayXd::NullaryExpr(dimension, [&](Index i) { return i % 2 == 0 ? blob.skew : 0; });
    mixture.components.push_back({shape, blob.weight, {}, skews});
  }
  return mixture;
}

/// The labelling that takes each folded point back to where it came from.
VectorXd labellings_of(const Points& points, const Points& folded, const Labellings& labellings) {
  VectorXd found = VectorXd::Zero(points.rows());
  for (int l = 1; l < labellings.count(); ++l) {
    const Points image = permuted(folded, labellings.to_model()[l]);
    for (Index i = 0; i < points.rows(); ++i) {
      if (image.row(i) == points.row(i)) found(i) = l;
    }
  }
  return found;
}

}  // namespace

struct Compiled::Parts {
  Parts(Backend backend, model::TableModel& model)
      : device(open_device(backend, model.source())),
        target(*device, model, model.density_input(packed_row_of), options) {}

  Population population(const std::vector<Point>& points, int islands = 1) {
    return {target, Extent::all_rows, static_cast<int>(points.size()) / islands, islands};
  }

  Options options;
  std::vector<int> packed_row_of;
  std::unique_ptr<Device> device;
  Target target;
};

Compiled::Compiled(Backend backend, const Interpreted& model)
    : parts_(std::make_unique<Parts>(backend, model.model())) {}

Compiled::~Compiled() = default;

std::vector<Density> Compiled::at(const std::vector<Point>& points, RowType type) const {
  Population chains = parts_->population(points);
  chains.use_single_precision(type == RowType::float32);
  return densities_of(chains.evaluate(matrix_of(points)), Labellings(parts_->target.dimension()));
}

std::vector<Numbers> Compiled::memberships(const std::vector<Point>& points,
                                           const std::vector<int>& labels, RowType type) const {
  Population chains = parts_->population(points);
  chains.use_single_precision(type == RowType::float32);
  std::vector<int> all_labels;
  for (std::size_t i = 0; i < points.size(); ++i) {
    all_labels.insert(all_labels.end(), labels.begin(), labels.end());
  }
  const auto packed = rows_of(chains.sum_memberships<double>(matrix_of(points), all_labels));
  std::vector<Numbers> totals;
  for (const int row : parts_->packed_row_of) totals.push_back(packed[row]);
  return totals;
}

Journey Compiled::advance(const std::vector<Point>& start, const Moves& moves) const {
  Model& model = parts_->target.model();
  const Labellings labellings =
      moves.folded ? Labellings(model, centre_of(moves.blobs[0]), VectorXd::Ones(model.dimension()))
                   : Labellings(model.dimension());
  Proposal mixture = mixture_of(moves.blobs);
  mixture.weigh_labellings(model, labellings);
  Population chains = parts_->population(start);
  chains.fold(labellings);
  chains.use_single_precision(true);
  chains.tune({{.metric = mixture,
                .proposal = mixture,
                .temperature = moves.temperature,
                .step_size = moves.step_size}});

  const Points folded = labellings.folded(matrix_of(start));
  const VectorXd first_labellings = labellings_of(matrix_of(start), folded, labellings);
  chains.place(folded, first_labellings);
  std::optional<Nudger> nudger;
  if (moves.nudges) nudger.emplace(parts_->target.device(), labellings, 0, folded);
  for (int move = 0; move < moves.count; ++move) {
    if (nudger) {
      chains.queue_nudge(nudger->view());
      if (move + 1 == moves.count) chains.queue_gradients();
    } else if (moves.sampler == SamplerChoice::nuts) {
      chains.run_nuts(moves.leapfrog_steps);
    } else if (moves.sampler == SamplerChoice::metropolis) {
      chains.queue_walk(moves.leapfrog_steps);
      if (move + 1 == moves.count) chains.queue_gradients();
    } else if (moves.leapfrog_steps > 0) {
      chains.queue_hmc(moves.leapfrog_steps);
    } else {
      // Runs of five jumps, every other one without gradients.
      if (moves.reflections && move % 5 > 0) {
        chains.queue_reflection(move % 10 >= 5);
      } else {
        chains.queue_jump(move % 5 > 0, move % 10 >= 5);
      }
      if (move % 10 == 4) chains.queue_gradients();
    }
  }
  chains.run();
  const Evaluated end = chains.current();
  return {rows_of(labellings.unfolded(folded, first_labellings)),
          rows_of(labellings.unfolded(end.positions(), end.labellings())),
          densities_of(end, labellings), labellings.count()};
}

std::vector<Point> Compiled::resample(const std::vector<Point>& points,
                                      const std::vector<IslandStep>& islands) const {
  Population particles = parts_->population(points, static_cast<int>(islands.size()));
  particles.place(matrix_of(points));
  const Eigen::ArrayXd log_likelihoods = particles.log_likelihoods();
  const Index size = std::ssize(points) / std::ssize(islands);
  std::vector<double> steps;
  for (Index i = 0; i < std::ssize(islands); ++i) {
    const double best = log_likelihoods.segment(i * size, size).maxCoeff();
    steps.insert(steps.end(), {islands[i].rise, best, islands[i].uniform});
  }
  particles.resample(steps);
  particles.run();
  return rows_of(particles.current().positions());
}

std::vector<Numbers> Compiled::mean_log_gradients(const std::vector<Point>& points,
                                                  int islands) const {
  Population particles = parts_->population(points, islands);
  particles.place(matrix_of(points));
  return rows_of(particles.mean_log_gradients());
}

}  // namespace kilochain::test
