// Writes random models, over the table below, that are mostly well formed.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tests/fuzz/cases.hpp"

namespace kilochain::fuzz {

inline constexpr const char* model_table =
    "lab,site,x,y,share,n,error,flag,gappy\n"
    "A,u,1.5,-2,0.25,0,0.1,0,1\n"
    "A,v,2.5,0.5,0.5,1,0.2,0,\n"
    "B,u,0.75,3,0.125,1,0,1,2\n"
    "B,v,2.5,0,0.75,0,0.3,0,\n"
    "C,u,4,1.25,0.5,1,0.1,-1,3\n";

/// Arguments are evaluated in braces, which fix their order, so a seed means one model anywhere.
class ModelWriter {
 public:
  explicit ModelWriter(Chance& chance) : chance_(chance) {}

  std::string model() {
    std::string text = "scale ~ half_normal(2)\n";
    for (std::size_t left = chance_.below(5); left > 0; --left) text += declaration(left) + "\n";
    values_.insert(values_.end(), {"x", "y", "share", "n", "gappy", "fill(gappy, scale)"});
    values_.insert(values_.end(), grouped_.begin(), grouped_.end());
    do {
      text += observation() + "\n";
    } while (chance_.one_in(4));
    return text;
  }

 private:
  static std::string call(const std::string& name, const Words& arguments) {
    return fmt::format("{}({})", name, fmt::join(arguments, ", "));
  }
  static std::string joined(const Words& parts) { return fmt::to_string(fmt::join(parts, " ")); }

  std::string value(int depth = 2) {
    if (chance_.one_in(60)) {
      return chance_.any_of({"0", "-1", "1e300", "1e-300", "inf", "lab", "row", "[1, 2]", "x"});
    }
    if (depth == 0 || chance_.one_in(2)) return chance_.any_of(values_);
    switch (chance_.below(8)) {
      case 0:
      case 1:
        return call(chance_.any_of(
                        {"sqrt",   "square", "exp",      "expm1", "log",      "log1p",      "sin",
                         "atan",   "tanh",   "logistic", "logit", "softplus", "normal_cdf", "erf",
                         "lgamma", "abs",    "sign",     "floor", "round",    "missing",    "-"}),
                    {value(depth - 1)});
      case 2: {
        const std::string name = chance_.any_of({"pow", "hypot", "atan2", "min", "max", "fill"});
        return call(name, {value(depth - 1), value(depth - 1)});
      }
      case 3: return call("where", {value(depth - 1), value(depth - 1), value(depth - 1)});
      case 4: {
        const std::string name = chance_.any_of({"sum", "mean", "sd", "min", "max"});
        return call(name, {chance_.any_of(reducible_)});
      }
      default:
        return joined({"(", value(depth - 1),
                       chance_.any_of({"+", "+", "-", "*", "*", "/", "^", "<", "==", ">="}),
                       value(depth - 1), ")"});
    }
  }

  std::string positive() {
    return chance_.one_in(3) ? call("exp", {value(1)}) : chance_.any_of({"scale", "1", "2.5"});
  }

  std::string family() {
    switch (chance_.below(8)) {
      case 0: return call("student_t", {positive(), value(), positive()});
      case 1: {
        const std::string name =
            chance_.any_of({"half_normal", "half_cauchy", "exponential", "rayleigh"});
        return call(name, {positive()});
      }
      case 2: {
        const std::string name = chance_.any_of({"gamma", "inverse_gamma", "beta"});
        return call(name, {positive(), positive()});
      }
      case 3:
        return chance_.one_in(2) ? call("uniform", {"-5", "5 + " + positive()})
                                 : "log_uniform(0.01, 9)";
      default: {
        const std::string name =
            chance_.any_of({"normal", "normal", "cauchy", "laplace", "lognormal"});
        return call(name, {value(), positive()});
      }
    }
  }

  std::string mixture(int depth, bool is_observed) {
    const std::string weights = chance_.any_of(weights_);
    if (!chance_.one_in(3))
      return call("mixture", {weights, law(depth - 1, is_observed), law(depth - 1, is_observed)});
    return call("mixture", {weights, call("normal", {chance_.any_of(pairs_), positive()})});
  }

  std::string law(int depth, bool is_observed) {
    switch (depth == 0 ? 0 : chance_.below(is_observed ? 8 : 5)) {
      case 3: return mixture(depth, is_observed);
      case 4:
        return call("truncate",
                    {law(depth - 1, is_observed), chance_.any_of({"-inf", "0", "-scale"}),
                     chance_.any_of({"inf", "9", "5 + scale"})});
      case 5:
        return call("measured",
                    {law(depth - 1, true), chance_.any_of({"error", "error, 0.2", "scale"})});
      case 6:
        return call("selected", {law(depth - 1, true), call("logistic", {"x + " + value(1)})});
      default: return family();
    }
  }

  std::string declaration(std::size_t number) {
    const std::string name = fmt::format("secret{}", number);
    std::string line;
    switch (chance_.below(9)) {
      case 0: line = name + " = " + value(3); break;
      case 1:
        line = name + " ~ beta(2, 2)";
        weights_.push_back(fmt::format("[1 - {0}, {0}]", name));
        break;
      case 2:
        line =
            name + "[2] ~ " + (chance_.one_in(2) ? law(1, false) : "multi_normal(0, scale, 0.3)");
        pairs_.insert(pairs_.end(), 3, name);
        reducible_.push_back(name);
        values_.push_back(name + "[1]");
        return line;
      case 3:
        weights_.insert(weights_.end(), 2, name);
        return name + "[2] ~ dirichlet(" + positive() + ")";
      case 4:
        line = joined({name, chance_.any_of({"[lab]", "[site]", "[row]"}), "~", law(1, false)});
        grouped_.insert(grouped_.end(), 3, name);
        reducible_.push_back(name);
        values_.push_back(chance_.one_in(4) ? name + "[A]" : "scale");
        return line;
      case 5: line = name + " ~ angle()"; break;
      default: line = name + " ~ " + law(2, false);
    }
    values_.insert(values_.end(), 2, name);
    return line;
  }

  std::string observation() {
    std::string line;
    switch (chance_.below(10)) {
      case 0: line = "n ~ " + call("poisson", {positive()}); break;
      case 1: line = "n ~ " + call("bernoulli", {call("logistic", {value()})}); break;
      case 2:
        line = "n ~ " +
               call("truncate", {call("binomial", {"3", call("logistic", {value()})}), "0", "2"});
        break;
      case 3:
        line = call("multi_normal", {chance_.any_of(pairs_), positive(), call("tanh", {value(1)})});
        line = "[x, y] ~ " + (chance_.one_in(2) ? call("measured", {line, "error"}) : line);
        break;
      case 4:
        line =
            call("kepler_rv", {"x", positive(), value(0), "logistic(scale)", value(0), positive()});
        line = "y ~ " + call("normal", {line, "1"});
        break;
      case 5: line = "x ~ " + call("censor", {law(2, true), "flag"}); break;
      default:
        line = joined({chance_.any_of({"x", "x", "share", "log(x)", "0.5"}), "~", law(3, true)});
    }
    return "observe " + line + (chance_.one_in(8) ? " weight n" : "");
  }

  Chance& chance_;
  Words values_{"0.5", "2", "scale"};
  Words grouped_;
  Words pairs_{"[0, scale]"};
  Words reducible_{"x", "gappy", "[1, scale]"};
  Words weights_{"[0.25, 0.75]"};
};

}  // namespace kilochain::fuzz
