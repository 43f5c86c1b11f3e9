#include "host/model/symmetry.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <set>

namespace kilochain::model {
namespace {

using Pairs = std::map<int, int>;

/// Walks two expressions side by side, and pairs the parameters that stand in the same places.
void pair_parameters(Expr a, Expr b, Pairs& pairs) {
  std::vector<std::pair<Expr, Expr>> pending{{a, b}};
  std::set<std::pair<int, int>> seen;
  while (!pending.empty()) {
    const auto [x, y] = pending.back();
    pending.pop_back();
    if (x == y || !x->varies || x->op != y->op || x->domain != y->domain ||
        x->inputs.size() != y->inputs.size() || !seen.emplace(x.id, y.id).second) {
      continue;
    }
    if (x->op == Op::parameter) pairs.emplace(x->index, y->index);
    for (std::size_t i = 0; i < x->inputs.size(); ++i) pending.emplace_back(x.input(i), y.input(i));
  }
}

/// Whether two distributions differ in their numbers alone.
bool alike(const Distribution& a, const Distribution& b) {
  return a.family == b.family && std::ranges::equal(a.components, b.components, alike) &&
         std::ranges::equal(a.effects, b.effects, {}, &Effect::kind, &Effect::kind);
}

/// The steps and corners in the likelihood. What holds at a random point on one side of them need
/// not hold on the other.
std::vector<Expr> thresholds_of(const Specification& model) {
  const std::vector<Expr> roots = model.observed_expressions();
  constexpr std::array piecewise{Op::less,    Op::less_equal, Op::minimum,
                                 Op::maximum, Op::floor,      Op::ceil};
  std::vector<Expr> thresholds;
  for (const int id : model.graph->closure(roots)) {
    const Expr node = model.graph->at(id);
    if (node->varies && std::ranges::count(piecewise, node->op) > 0) thresholds.push_back(node);
  }
  return thresholds;
}

Distribution orbits_as_components(const Specification& model) {
  Distribution all;
  for (const Orbit& orbit : model.fitted_orbits()) {
    all.weights.push_back(model.graph->literal(1));
    all.components.push_back({.arguments = orbit.elements()});
  }
  return all;
}

/// Whether each threshold has a counterpart that gets the same inputs after a swap.
bool thresholds_match(const std::vector<Expr>& thresholds, Interpreter& before,
                      Interpreter& after) {
  return std::ranges::all_of(thresholds, [&](Expr x) {
    return std::ranges::any_of(thresholds, [&](Expr y) {
      const auto same = [&](std::size_t i, std::size_t j) {
        return agree(before(x.input(i)), after(y.input(j)));
      };
      const std::size_t last = x->inputs.size() - 1;
      const bool commutes = x->op == Op::minimum || x->op == Op::maximum;
      return x->op == y->op &&
             ((same(0, 0) && same(last, last)) || (commutes && same(0, 1) && same(1, 0)));
    });
  });
}

/// The members are a mixture's components or, if there is no `mixture`, the orbits.
class ExchangeFinder {
 public:
  ExchangeFinder(const Specification& model, const Observation* mixture, const Selection& selection,
                 Interpreter& constants)
      : model_(model),
        observation_(mixture),
        mixture_(mixture != nullptr ? mixture->distribution : orbits_as_components(model)),
        constants_(constants) {
    RandomEngine random(0, Stream::checks);
    for (const Unknown& unknown : model.unknowns) {
      probe_.emplace_back(Values::NullaryExpr(1, selection.size(unknown.value->domain),
                                              [&] { return 0.1 + 0.8 * random.uniform(); }));
    }
  }

  std::vector<Exchange> find() {
    std::vector<Exchange> found;
    std::set<int> taken;
    const int count = static_cast<int>(mixture_.components.size());
    for (int first = 0; first < count; ++first) {
      if (taken.contains(first)) continue;
      std::optional<Exchange> grown;
      for (int other = first + 1; other < count && !(grown && grown->flip); ++other) {
        const auto pair = taken.contains(other) ? std::nullopt : find_pair(first, other);
        if (!pair || (grown && (pair->flip || pair->unknowns[0] != grown->unknowns[0]))) continue;
        if (grown) {
          grown->components.push_back(other);
          grown->unknowns.push_back(pair->unknowns[1]);
        } else {
          grown = pair;
        }
        taken.insert(other);
      }
      if (grown) found.push_back(*grown);
    }
    return found;
  }

 private:
  std::optional<Exchange> find_pair(int first, int second) {
    const std::vector<Expr> a = mixture_.components[first].expressions();
    const std::vector<Expr> b = mixture_.components[second].expressions();
    if (!alike(mixture_.components[first], mixture_.components[second])) {
      return std::nullopt;
    }
    Pairs pairs;
    for (std::size_t i = 0; i < a.size(); ++i) pair_parameters(a[i], b[i], pairs);
    if (pairs.empty()) return std::nullopt;
    Pairs with_weights = pairs;
    pair_parameters(mixture_.weights[first], mixture_.weights[second], with_weights);

    std::vector<Exchange> candidates{exchange_of(first, second, with_weights)};
    for (const int unknown : leaves_of({mixture_.weights[first]}, Op::parameter)) {
      if (model_.unknowns[unknown].value->domain != whole) continue;
      for (const auto kind :
           {Flip::Kind::one_minus, Flip::Kind::negative, Flip::Kind::reciprocal}) {
        candidates.push_back(exchange_of(first, second, pairs));
        candidates.back().flip = Flip{unknown, kind};
      }
    }
    const auto found =
        std::ranges::find_if(candidates, [&](const Exchange& e) { return holds(e); });
    return found == candidates.end() ? std::nullopt : std::optional(*found);
  }

  static Exchange exchange_of(int first, int second, const Pairs& pairs) {
    Exchange exchange{{first, second}, {{}, {}}, std::nullopt};
    std::set<int> used;
    for (const auto& [a, b] : pairs) {
      if (!used.insert(a).second || !used.insert(b).second) continue;
      exchange.unknowns[0].push_back(a);
      exchange.unknowns[1].push_back(b);
    }
    return exchange;
  }

  /// Whether the swap trades the two components' weights and arguments, and alters nothing else.
  bool holds(const Exchange& exchange) {
    ParameterValues swapped = probe_;
    exchange.swap_with_first(swapped, 1);
    Interpreter before = with_parameters(model_, constants_, probe_);
    Interpreter after = with_parameters(model_, constants_, swapped);
    const auto match = [&](const std::vector<Expr>& old_ones, const std::vector<Expr>& new_ones) {
      return std::ranges::equal(old_ones, new_ones,
                                [&](Expr x, Expr y) { return agree(before(x), after(y)); });
    };
    std::vector<int> source(mixture_.components.size());
    std::iota(source.begin(), source.end(), 0);
    std::swap(source[exchange.components[0]], source[exchange.components[1]]);
    for (std::size_t k = 0; k < source.size(); ++k) {
      if (!match({mixture_.weights[source[k]]}, {mixture_.weights[k]}) ||
          !match(mixture_.components[source[k]].expressions(),
                 mixture_.components[k].expressions())) {
        return false;
      }
    }
    for (const Effect& effect : mixture_.effects) {
      if (!match(effect.arguments, effect.arguments)) return false;
    }
    if (!thresholds_match(thresholds_of(model_), before, after)) return false;
    return std::ranges::all_of(model_.observations, [&](const Observation& each) {
      const Observation& other = each.counted();
      const std::vector<Expr> expressions = other.distribution.expressions();
      return &other == observation_ || match(expressions, expressions);
    });
  }

  const Specification& model_;
  const Observation* observation_;
  Distribution mixture_;
  Interpreter& constants_;
  ParameterValues probe_;
};

}  // namespace

void Exchange::permute(ParameterValues& values, Eigen::Index draw,
                       std::span<const int> source) const {
  std::array<double, max_components> moved;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  for (std::size_t slot = 0; slot < unknowns[0].size(); ++slot) {
    for (Eigen::Index item = 0; item < values[unknowns[0][slot]].cols(); ++item) {
      const auto cell = [&](std::size_t member) -> double& {
        return values[unknowns[member][slot]](draw, item);
      };
      for (std::size_t m = 0; m < source.size(); ++m) moved[m] = cell(source[m]);
      for (std::size_t m = 0; m < source.size(); ++m) cell(m) = moved[m];
    }
  }
  if (flip && source[0] != 0) {
    double& share = values[flip->unknown](draw);
    share = flip->kind == Flip::Kind::one_minus  ? 1 - share
            : flip->kind == Flip::Kind::negative ? -share
                                                 : 1 / share;
  }
}

void Exchange::swap_with_first(ParameterValues& values, int member) const {
  std::vector<int> source(components.size());
  std::iota(source.begin(), source.end(), 0);
  std::swap(source[0], source[member]);
  for (Eigen::Index draw = 0; draw < values[0].rows(); ++draw) permute(values, draw, source);
}

std::vector<Exchange> find_exchanges(const Specification& model, const Selection& selection,
                                     Interpreter& constants) {
  const Observation* observation = model.reported_mixture();
  if (observation == nullptr) return {};
  return ExchangeFinder(model, observation, selection, constants).find();
}

std::vector<Exchange> find_orbit_exchanges(const Specification& model, const Selection& selection,
                                           Interpreter& constants) {
  if (model.orbits.size() < 2) return {};
  return ExchangeFinder(model, nullptr, selection, constants).find();
}

Interpreter with_parameters(const Specification& model, Interpreter& constants,
                            const ParameterValues& values) {
  Interpreter interpreter = constants.for_draws();
  for (std::size_t i = 0; i < values.size(); ++i)
    interpreter.set(model.unknowns[i].value, values[i]);
  return interpreter;
}

bool agree(const Values& a, const Values& b) {
  return a.rows() == b.rows() && a.cols() == b.cols() &&
         (a == b || (a - b).abs() <= 1e-10 * a.abs() || (a.isNaN() && b.isNaN())).all();
}

}  // namespace kilochain::model
