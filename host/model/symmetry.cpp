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

/// For distributions that are alike.
Pairs paired_parameters(const Distribution& a, const Distribution& b) {
  const std::vector<Expr> first = a.expressions();
  const std::vector<Expr> second = b.expressions();
  Pairs pairs;
  for (std::size_t i = 0; i < first.size(); ++i) pair_parameters(first[i], second[i], pairs);
  return pairs;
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

std::set<int> moved_unknowns(const std::vector<Exchange>& exchanges) {
  std::set<int> all = exchanged_unknowns(exchanges);
  for (const Exchange& exchange : exchanges) {
    if (exchange.flip) all.insert(exchange.flip->unknown);
  }
  return all;
}

/// Compares expressions before a swap with expressions after it.
struct Comparison {
  Interpreter before;
  Interpreter after;

  bool match(const std::vector<Expr>& old_ones, const std::vector<Expr>& new_ones) {
    return std::ranges::equal(old_ones, new_ones,
                              [&](Expr x, Expr y) { return agree(before(x), after(y)); });
  }

  /// Whether they are one distribution, but for the order of any components.
  bool equivalent(const Distribution& old_one, const Distribution& new_one) {
    const auto same_effect = [&](const Effect& a, const Effect& b) {
      return a.kind == b.kind && match(a.arguments, b.arguments);
    };
    if (old_one.family != new_one.family || !match(old_one.arguments, new_one.arguments) ||
        !std::ranges::equal(old_one.effects, new_one.effects, same_effect)) {
      return false;
    }
    std::vector<std::size_t> unpaired(new_one.components.size());
    std::iota(unpaired.begin(), unpaired.end(), 0);
    for (std::size_t k = 0; k < old_one.components.size(); ++k) {
      const auto partner = std::ranges::find_if(unpaired, [&](std::size_t j) {
        return match({old_one.weights[k]}, {new_one.weights[j]}) &&
               equivalent(old_one.components[k], new_one.components[j]);
      });
      if (partner == unpaired.end()) return false;
      unpaired.erase(partner);
    }
    return unpaired.empty();
  }
};

class ExchangeFinder {
 public:
  ExchangeFinder(const Specification& model, const Distribution& mixture,
                 const Selection& selection, Interpreter& constants)
      : model_(model), mixture_(mixture), constants_(constants) {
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
    std::set<int> moved = moved_unknowns(found);
    for (Exchange& exchange : found) add_hyperparameters(exchange, moved);
    return found;
  }

 private:
  /// Where each member's prior has a parameter of its own in the same place, that goes with it.
  void add_hyperparameters(Exchange& exchange, std::set<int>& moved) {
    for (std::size_t slot = 0; slot < exchange.unknowns[0].size(); ++slot) {
      for (const auto& [first, owners] : hyperparameters_of(exchange, slot)) {
        const auto is_moved = [&](int unknown) { return moved.contains(unknown); };
        if (std::set(owners.begin(), owners.end()).size() < exchange.unknowns.size() ||
            std::ranges::any_of(owners, is_moved)) {
          continue;
        }
        Exchange wider = exchange;
        for (std::size_t m = 0; m < owners.size(); ++m) wider.unknowns[m].push_back(owners[m]);
        if (!holds(wider)) continue;
        exchange = std::move(wider);
        moved.insert(owners.begin(), owners.end());
      }
    }
  }

  /// For each parameter in the first member's prior: itself, then its counterparts in the others'.
  std::map<int, std::vector<int>> hyperparameters_of(const Exchange& exchange,
                                                     std::size_t slot) const {
    std::map<int, std::vector<int>> owners;
    const Distribution& first = model_.unknowns[exchange.unknowns[0][slot]].prior;
    for (const std::vector<int>& member : std::span(exchange.unknowns).subspan(1)) {
      const Distribution& other = model_.unknowns[member[slot]].prior;
      if (!alike(first, other)) return {};
      for (const auto& [a, b] : paired_parameters(first, other))
        owners.try_emplace(a, 1, a).first->second.push_back(b);
    }
    return owners;
  }

  std::optional<Exchange> find_pair(int first, int second) {
    if (!alike(mixture_.components[first], mixture_.components[second])) return std::nullopt;
    const Pairs pairs = paired_parameters(mixture_.components[first], mixture_.components[second]);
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

  bool holds(const Exchange& exchange) {
    for (int member = 1; member < std::ssize(exchange.components); ++member) {
      if (!swap_holds(exchange, member)) return false;
    }
    return true;
  }

  /// Whether the swap with the first member trades the two components' weights and arguments, and
  /// leaves each observation's distribution as it was.
  bool swap_holds(const Exchange& exchange, int member) {
    ParameterValues swapped = probe_;
    exchange.swap(swapped, 0, member);
    Comparison compared{with_parameters(model_, constants_, probe_),
                        with_parameters(model_, constants_, swapped)};
    std::vector<int> source(mixture_.components.size());
    std::iota(source.begin(), source.end(), 0);
    std::swap(source[exchange.components[0]], source[exchange.components[member]]);
    for (std::size_t k = 0; k < source.size(); ++k) {
      if (!compared.match({mixture_.weights[source[k]]}, {mixture_.weights[k]}) ||
          !compared.match(mixture_.components[source[k]].expressions(),
                          mixture_.components[k].expressions())) {
        return false;
      }
    }
    return thresholds_match(thresholds_of(model_), compared.before, compared.after) &&
           std::ranges::all_of(model_.observations, [&](const Observation& each) {
             return compared.equivalent(each.counted().distribution, each.counted().distribution);
           });
  }

  const Specification& model_;
  const Distribution& mixture_;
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

void Exchange::swap(ParameterValues& values, int a, int b) const {
  std::vector<int> source(components.size());
  std::iota(source.begin(), source.end(), 0);
  std::swap(source[a], source[b]);
  for (Eigen::Index draw = 0; draw < values[0].rows(); ++draw) permute(values, draw, source);
}

std::vector<Exchange> Symmetries::of_mixtures() const {
  std::vector<Exchange> exchanges = reported;
  for (const MixtureExchanges& other : unreported)
    exchanges.insert(exchanges.end(), other.exchanges.begin(), other.exchanges.end());
  return exchanges;
}

std::vector<Exchange> Symmetries::all() const {
  std::vector<Exchange> exchanges = of_mixtures();
  exchanges.insert(exchanges.end(), orbits.begin(), orbits.end());
  return exchanges;
}

Symmetries find_symmetries(const Specification& model, const Selection& selection,
                           Interpreter& constants) {
  const auto exchanges_of = [&](const Distribution& mixture) {
    return ExchangeFinder(model, mixture, selection, constants).find();
  };
  Symmetries found;
  const Observation* reported = model.reported_mixture();
  if (reported != nullptr) found.reported = exchanges_of(reported->distribution);
  if (model.orbits.size() > 1) found.orbits = exchanges_of(orbits_as_components(model));

  // Two exchanges that moved one parameter could not be folded one after the other.
  std::set<int> moved = moved_unknowns(found.all());
  const auto is_moved = [&](int unknown) { return moved.contains(unknown); };
  for (const Distribution* mixture : model.mixtures()) {
    const std::vector<int> own = leaves_of(mixture->expressions(), Op::parameter);
    if ((reported != nullptr && mixture == &reported->distribution) ||
        std::ranges::all_of(own, is_moved)) {
      continue;
    }
    std::vector<Exchange> exchanges = exchanges_of(*mixture);
    std::erase_if(exchanges, [&](const Exchange& exchange) {
      return std::ranges::any_of(moved_unknowns({exchange}), is_moved);
    });
    if (exchanges.empty()) continue;
    moved.merge(moved_unknowns(exchanges));
    found.unreported.push_back({mixture, std::move(exchanges)});
  }
  return found;
}

std::set<int> exchanged_unknowns(const std::vector<Exchange>& exchanges) {
  std::set<int> all;
  for (const Exchange& exchange : exchanges) {
    for (const auto& member : exchange.unknowns) all.insert(member.begin(), member.end());
  }
  return all;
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
