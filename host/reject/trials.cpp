#include "host/reject/trials.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/backend/buffer.hpp"

namespace kilochain::rejection {
namespace {

using kernels::block_chains;
using kernels::DrawTally;

/// The host collects the tallies after this many tries in each chain.
constexpr int round_steps = 64;

std::vector<kernels::ProposalPart> device_parts(const Variate& proposal) {
  std::vector<kernels::ProposalPart> parts;
  double from = 0;
  for (const Part& part : proposal.parts) {
    const auto [a, b, c] = part.arguments;
    parts.push_back({from, {a, b, c}, part.least, part.most, part.family->law});
    from += part.weight;
  }
  return parts;
}

/// Chains that each make one try a step.
class Trials {
 public:
  Trials(Device& device, const Ratio& ratio, const std::vector<double>& constants, int count,
         std::uint64_t seed)
      : device_(device),
        parts_(device, device_parts(ratio.proposal())),
        part_count_(static_cast<int>(ratio.proposal().parts.size())),
        constants_(device, constants),
        fit_of_block_(device, std::vector<int>(count / block_chains, 0)),
        point_(device, kernels::PointRows{1}.size(), count),
        notes_(device, kernels::Note::size, count),
        tallies_(device, DrawTally::size, count),
        kept_(device, round_steps, count) {
    kernels::RowSet no_rows{};
    no_rows.constants = constants_.data();
    fits_.assign(device, {no_rows});
    chains_.trial = point_.view();
    chains_.notes = notes_.view();
    chains_.tallies = tallies_.view();
    chains_.key = {static_cast<unsigned>(seed), static_cast<unsigned>(seed >> 32U)};
    chains_.count = count;
    chains_.dimension = 1;
    ratio_.rows = false;
    ratio_.call.fits = fits_.data();
    ratio_.call.fit_of_block = fit_of_block_.data();
    ratio_.call.point = ratio_.call.slots = ratio_.call.partials = point_.view();
    ratio_.call.dimension = 1;
  }

  /// Makes at most `round_steps` tries in each chain, and returns each chain's tallies.
  Eigen::MatrixXd run_round(std::uint64_t tries, double log_bound, double centre, bool keep) {
    const kernels::Matrix kept = keep ? kept_.view() : kernels::Matrix{};
    std::vector<kernels::Stage> stages;
    while (tries > 0) {
      const auto trying = std::min<std::uint64_t>(tries, chains_.count);
      stages.emplace_back(kernels::ProposeDraw{parts_.data(), part_count_, step_++});
      stages.emplace_back(ratio_);
      stages.emplace_back(kernels::AcceptDraw{kept, log_bound, centre, static_cast<int>(trying)});
      tries -= trying;
    }
    tallies_.zero();
    device_.run(chains_, stages, 0);
    return tallies_.download(0, DrawTally::size);
  }

  /// Appends the round's draws, in an order that does not depend on their values.
  void collect(const Eigen::VectorXd& accepted, std::size_t most, std::vector<double>& draws) {
    const Eigen::MatrixXd kept = kept_.download(0, std::max(std::lround(accepted.maxCoeff()), 1L));
    for (Eigen::Index place = 0; place < kept.cols(); ++place) {
      for (Eigen::Index chain = 0; chain < kept.rows() && draws.size() < most; ++chain) {
        if (static_cast<double>(place) < accepted(chain)) draws.push_back(kept(chain, place));
      }
    }
  }

 private:
  Device& device_;
  Buffer<kernels::ProposalPart> parts_;
  int part_count_;
  Buffer<double> constants_;
  Buffer<kernels::RowSet> fits_;
  Buffer<int> fit_of_block_;
  MatrixBuffer point_;
  MatrixBuffer notes_;
  MatrixBuffer tallies_;
  MatrixBuffer kept_;
  kernels::Chains chains_{};
  kernels::Evaluate ratio_{};
  unsigned step_ = 0;
};

/// Held draws are too many once they could move a share by a tenth of its standard error.
void check_tallies(const Eigen::VectorXd& total, double tries, double bound) {
  if (total(DrawTally::broken) > 0) {
    throw InputError(fmt::format(
        "at {} of the proposal's draws the ratio of the densities is over the bound of {}, or "
        "cannot be computed; give a larger bound, or rescale the distributions",
        total(DrawTally::broken), bound));
  }
  if (total(DrawTally::held) > 1 + 0.1 * std::sqrt(total(DrawTally::accepted))) {
    throw InputError(fmt::format(
        "about {:.3g}% of the target lies too near 0, 1 or infinity for float64 to tell its values "
        "apart, so the draws would be biased",
        100 * total(DrawTally::held) / total(DrawTally::accepted)));
  }
  // Both densities add up to 1, so this holds whatever they are. Chance breaks it once in 10^11.
  const double expected = tries / bound;
  const double allowed = 10 + 7 * std::sqrt(expected * std::max(1 - 1 / bound, 0.0)) +
                         kernels::AcceptDraw::slack * expected;
  if (std::abs(total(DrawTally::accepted) - expected) > allowed) {
    throw InputError(fmt::format(
        "{} draws were accepted where the bound predicts {:.0f}, so float64 cannot resolve these "
        "distributions and the draws would be biased; shift or rescale them",
        total(DrawTally::accepted), expected));
  }
  if (total(DrawTally::squares) == 0 && total(DrawTally::sum) != 0) {
    throw InputError("the draws are too small for float64 to give their sd; rescale them");
  }
}

}  // namespace

void run_trials(Device& device, const Ratio& ratio, const std::vector<double>& constants,
                const RejectRequest& request, const Options& options, Rejection& result) {
  const auto blocks = std::min<std::uint64_t>(device.geometry().parallel_tasks / block_chains,
                                              1 + request.tries / block_chains / round_steps);
  Trials trials(device, ratio, constants, static_cast<int>(blocks) * block_chains, options.seed);
  const auto& parts = ratio.target().parts;
  const double centre = std::ranges::max_element(parts, {}, &Part::weight)->quantile(0.5);

  Eigen::VectorXd total = Eigen::VectorXd::Zero(DrawTally::size);
  while (result.tries < request.tries && !result.interrupted) {
    const auto tries = std::min(request.tries - result.tries, blocks * block_chains * round_steps);
    const bool keep = result.draws.size() < request.keep;
    const Eigen::MatrixXd tallies = trials.run_round(tries, std::log(result.bound), centre, keep);
    if (keep) trials.collect(tallies.col(DrawTally::accepted), request.keep, result.draws);
    total += tallies.colwise().sum();
    result.tries += tries;
    const double done = static_cast<double>(result.tries) / static_cast<double>(request.tries);
    result.interrupted = options.progress && !options.progress({"sampling", done}) && done < 1;
  }
  check_tallies(total, static_cast<double>(result.tries), result.bound);

  const double count = total(DrawTally::accepted);
  const double shift = total(DrawTally::sum) / count;
  const double scatter = std::max(total(DrawTally::squares) - count * shift * shift, 0.0);
  result.accepted = static_cast<std::uint64_t>(count);
  result.mean = centre + shift;
  result.sd = count > 1 ? std::sqrt(scatter / (count - 1)) : std::nan("");
}

}  // namespace kilochain::rejection
