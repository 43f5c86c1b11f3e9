// The commands, which run without the GIL and take it back now and then to look for Ctrl-C.
#include <algorithm>
#include <chrono>

#include "python/extension/bindings.hpp"

namespace kilochain::python {
namespace {

/// Runs Python's signal handlers and the caller's `progress`, and stops the run if either raises.
class Watcher {
 public:
  explicit Watcher(nb::handle progress) : progress_(progress) {}

  /// Taking the GIL from a busy thread costs 5 ms, so it is done sparingly.
  bool operator()(const Progress& now) {
    const Clock::time_point time = Clock::now();
    const bool new_phase = !progress_.is_none() && now.phase != phase_;
    if (stopped_ || (!new_phase && time < next_look_)) return !stopped_;
    phase_ = now.phase;
    next_look_ = time + interval;
    if (const nb::gil_scoped_acquire gil; gil) stopped_ = !look(now);
    return !stopped_;
  }

  /// The exception that stopped the run, or None.
  const nb::object& raised() const { return raised_; }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds interval{100};

  bool look(const Progress& now) {
    try {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      return progress_.is_none() || nb::cast<bool>(progress_(phase_, now.fraction));
    } catch (const nb::python_error& error) {
      raised_ = nb::borrow(error.value());
      return false;
    }
  }

  nb::handle progress_;
  nb::object raised_ = nb::none();
  std::string phase_;
  Clock::time_point next_look_ = Clock::now() + interval;
  bool stopped_ = false;
};

/// Returns the outcome and the exception that cut it short. Either may be None.
template <class Call>
nb::tuple watched(Keywords keywords, nb::handle progress, const Call& call) {
  Watcher watcher(progress);
  std::optional<Outcome> outcome;
  try {
    const nb::gil_scoped_release release;
    outcome = call({std::move(keywords), std::ref(watcher)});
  } catch (const Interrupted&) {
    if (watcher.raised().is_none()) throw;
  }
  return nb::make_tuple(std::move(outcome), watcher.raised());
}

/// Binds a call as name(inputs..., keywords, progress).
template <class... Inputs, class Call>
void bind_call(nb::module_& core, const char* name, Call call) {
  core.def(
      name,
      [call](const Inputs&... inputs, Keywords keywords,
             const std::optional<nb::callable>& progress) {
        return watched(std::move(keywords), progress ? nb::handle(*progress) : nb::none(),
                       [&](const calls::Request& request) { return call(inputs..., request); });
      },
      (static_cast<void>(sizeof(Inputs)), nb::arg())..., nb::arg(), nb::arg().none());
}

/// The function gets a copy of the values, with a row for each parameter, since Python may keep it.
/// It returns a row of log likelihoods and then, if it has a gradient, a row for each derivative.
void evaluate_in_python(const nb::callable& function, const Batch& batch) {
  using Rows = nb::ndarray<const double, nb::ndim<2>, nb::c_contig, nb::device::cpu>;
  const nb::gil_scoped_acquire gil;
  if (!gil) throw Interrupted();  // Python is exiting
  const nb::ndarray<nb::numpy, double> values(const_cast<double*>(batch.values),
                                              {batch.parameters, batch.points}, nb::handle(),
                                              {static_cast<std::int64_t>(batch.stride), 1});
  const auto rows = nb::cast<Rows>(function(nb::cast(values, nb::rv_policy::copy)));
  std::copy_n(rows.data(), batch.points, batch.log_likelihood);
  for (std::size_t i = 0; batch.gradient != nullptr && i < batch.parameters; ++i) {
    std::copy_n(&rows(i + 1, 0), batch.points, batch.gradient + i * batch.stride);
  }
}

Outcome fit_function(const nb::callable& function, bool has_gradient, const ModelText& priors,
                     const calls::Request& request) {
  const auto evaluate = [&](const Batch& batch) { evaluate_in_python(function, batch); };
  return calls::fit_likelihood({evaluate, has_gradient}, priors, request);
}

}  // namespace

void bind_commands(nb::module_& core) {
  bind_call<SharedTable, ModelText>(core, "fit", calls::fit);
  bind_call<SharedTable, std::vector<ModelText>>(core, "compare", calls::compare);
  bind_call<SharedTable>(core, "mixture", calls::mixture);
  bind_call<SharedTable>(core, "blocks", calls::blocks);
  bind_call<SharedTable>(core, "knuth", calls::knuth);
  bind_call<>(core, "reject", calls::reject);
  core.def("report", calls::report, WithoutGil());
  bind_call<nb::callable, bool, ModelText>(core, "fit_likelihood", fit_function);
}

}  // namespace kilochain::python
