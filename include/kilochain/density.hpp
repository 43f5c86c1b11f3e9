// Fitting a likelihood that the caller computes, under priors written in the model language.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "kilochain/fit.hpp"

namespace kilochain {

/// Points at which the log likelihood is wanted. The memory is valid during the call alone.
struct Batch {
  std::size_t points = 0;
  std::size_t parameters = 0;
  std::size_t stride = 0;          ///< at least `points`
  const double* values = nullptr;  ///< [parameter * stride + point], in the parameters' own units
  /// To be filled: [point]. A value that is not finite stands for a likelihood of zero.
  double* log_likelihood = nullptr;
  /// To be filled unless it is null: the derivative by each value, laid out as `values` is.
  double* gradient = nullptr;
  void* stream = nullptr;  ///< the cudaStream_t to queue the work on, if Likelihood::on_device
};

struct Likelihood {
  /// Called on the caller's thread, one batch at a time. What it throws leaves `fit` unchanged.
  std::function<void(const Batch&)> evaluate;
  /// If not, Batch::gradient is always null, and the chains make moves that need none.
  bool has_gradient = false;
  /// If so, the fit runs on CUDA and a batch lies in the GPU's memory. It may then hold points
  /// outside the priors' support, whose results are ignored; a batch in host memory never does.
  bool on_device = false;
};

/// The parameters of a Batch, in order: those with a prior, a vector's elements as mu[0], mu[1].
/// Throws InputError unless `priors` is a valid model with no `observe` and no column.
std::vector<std::string> parameter_names(const ModelText& priors);

/// Samples the posterior. Throws InputError for bad priors or options.
Result fit(const Likelihood& likelihood, const ModelText& priors, const Options& options = {});

}  // namespace kilochain
