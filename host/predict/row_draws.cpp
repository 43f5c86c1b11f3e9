#include "host/predict/row_draws.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <array>
#include <atomic>

#include "host/model/joint_simulator.hpp"
#include "host/model/simulator.hpp"
#include "host/model/tiled_nodes.hpp"
#include "kernels/chains.hpp"
#include "kernels/functions.hpp"
#include "kernels/real_simd.hpp"

namespace kilochain {
namespace {

using Eigen::Index;
using model::Values;

/// A node's values on a tile stay in the cache. Each tile has its own random numbers.
constexpr Index tile_draws = 128;
constexpr Index tile_rows = 64;
static_assert(tile_draws % kernels::block_chains == 0);

/// `draw_tile` turns the nodes' values on a tile into one random value for each of its cells.
template <class Cell, class DrawTile>
std::vector<Cell> draw_by_tiles(const FinishedRun& run, std::size_t observation,
                                const DrawSet& draws, Stream stream,
                                const std::vector<model::Expr>& nodes, DrawTile draw_tile) {
  const auto& observations = run.model.specification().observations;
  const Index rows = run.model.selection().size(observations[observation].domain());
  const model::TiledNodes tiled(run.model.selection(), run.model.at(draws.values), nodes);
  const Index across = (rows + tile_rows - 1) / tile_rows;
  const Index tiles = across * ((draws.count() + tile_draws - 1) / tile_draws);
  std::vector<Cell> cells(draws.count() * rows);
  std::atomic<Index> done = 0;
  tbb::parallel_for(Index{0}, tiles, [&](Index number) {
    const Index first_row = number % across * tile_rows;
    const Index first_draw = number / across * tile_draws;
    const model::Tile tile{first_draw, std::min(tile_draws, draws.count() - first_draw),
                           model::run_of_rows(first_row, std::min(first_row + tile_rows, rows))};
    // The elements of a multivariate observation share their random numbers.
    RandomEngine random(
        run.target.options().seed, stream,
        number * observations.size() + observation - observations[observation].axis);
    const Values drawn = draw_tile(tiled(tile), random);
    for (Index i = 0; i < tile.draws; ++i) {
      const Index draw = first_draw + i;
      const Index place = draw % draws.chains * draws.per_chain + draw / draws.chains;
      Eigen::Map<Eigen::Array<Cell, 1, Eigen::Dynamic>>(&cells[place * rows + first_row],
                                                        drawn.cols()) = drawn.row(i).cast<Cell>();
    }
    run.report(static_cast<double>(++done) / static_cast<double>(tiles));
  });
  return cells;
}

using Lanes = kernels::Pack<double>;

/// In (0, 1), to 32 bits.
Lanes uniform_lanes(RandomEngine& random) {
  std::array<double, kernels::pack_lanes> counts{};
  for (std::size_t i = 0; i < counts.size(); i += 2) {
    const std::uint64_t bits = random();
    counts[i] = static_cast<std::uint32_t>(bits);
    counts[i + 1] = static_cast<std::uint32_t>(bits >> 32U);
  }
  return (kernels::load<Lanes>(counts.data()) + 0.5) * 0x1p-32;
}

/// The label is the number of cumulative sums of 2^level that a uniform share of their total
/// passes.
Values choose_labels(const std::vector<Values>& levels, RandomEngine& random) {
  Values labels(levels[0].rows(), levels[0].cols());
  std::vector<Lanes> sums(levels.size());
  for (Index cell = 0; cell < labels.size(); cell += kernels::pack_lanes) {
    const auto level = [&](std::size_t k) { return kernels::load<Lanes>(&levels[k](cell)); };
    Lanes peak = level(0);
    for (std::size_t k = 1; k < levels.size(); ++k) peak = kernels::fast_max(peak, level(k));
    Lanes total = 0.0;
    for (std::size_t k = 0; k < levels.size(); ++k)
      sums[k] = total += kernels::fast_exp2(level(k) - peak);
    const Lanes share = uniform_lanes(random) * total;
    Lanes label = 0.0;
    for (const Lanes& sum : sums) label += kernels::less(sum, share);
    kernels::store(&labels(cell), label);
  }
  return labels;
}

}  // namespace

std::vector<std::uint8_t> draw_labels(const FinishedRun& run, std::size_t observation,
                                      const DrawSet& draws) {
  const model::Observation& mixture = run.model.specification().observations[observation].counted();
  return draw_by_tiles<std::uint8_t>(run, observation, draws, Stream::row_labels,
                                     component_levels(mixture.distribution, mixture.value),
                                     choose_labels);
}

std::vector<double> draw_observations(const FinishedRun& run, std::size_t observation,
                                      const DrawSet& draws, Stream stream) {
  const auto draw_with = [&](const auto& simulate) {
    return draw_by_tiles<double>(run, observation, draws, stream, simulate.inputs(),
                                 std::cref(simulate));
  };
  const model::Observation& observed = run.model.specification().observations[observation];
  return observed.joint ? draw_with(model::JointSimulator(*observed.joint, observed.axis))
                        : draw_with(model::Simulator(observed.distribution));
}

}  // namespace kilochain
