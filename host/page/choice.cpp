// Decides which parameters a page plots.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "host/page/draw_figures.hpp"

namespace kilochain::page {
namespace {

constexpr std::size_t most_plotted = 12;
constexpr std::size_t most_plotted_by_default = 9;
constexpr std::size_t plotted_of_many = 6;

InputError unknown_parameter(const Page& page, std::string_view option, std::string_view name) {
  std::vector<std::string_view> names;
  for (const Quantity& quantity : page.quantities) names.emplace_back(quantity.name);
  if (names.size() > 20) {
    names.resize(20);
    names.back() = "...";
  }
  return InputError(fmt::format("{} names '{}', which is not a parameter; this run has {}", option,
                                name,
                                names.empty() ? "none" : fmt::to_string(fmt::join(names, ", "))));
}

/// All the sampled parameters if they are few. Otherwise scalars go before the elements of vectors.
std::vector<std::size_t> plotted_by_default(const std::vector<Quantity>& quantities) {
  std::vector<std::size_t> sampled;
  std::map<std::string_view, std::size_t> lengths;
  for (std::size_t i = 0; i < quantities.size(); ++i) {
    if (!quantities[i].derived) sampled.push_back(i);
    ++lengths[quantities[i].base];
  }
  if (sampled.size() <= most_plotted_by_default) return sampled;
  std::ranges::stable_sort(sampled, {}, [&](std::size_t i) { return lengths[quantities[i].base]; });
  sampled.resize(plotted_of_many);
  std::ranges::sort(sampled);
  return sampled;
}

std::vector<std::size_t> plotted_by_name(const Page& page, const std::vector<std::string>& names) {
  std::vector<std::size_t> plotted;
  for (const std::string& name : names) {
    bool found = false;
    for (std::size_t i = 0; i < page.quantities.size(); ++i) {
      if (page.quantities[i].name != name && page.quantities[i].base != name) continue;
      found = true;
      if (std::ranges::find(plotted, i) == plotted.end()) plotted.push_back(i);
    }
    if (!found) throw unknown_parameter(page, "--plot", name);
  }
  if (plotted.size() > most_plotted) {
    throw InputError(fmt::format("--plot names {} parameters, and a corner plot holds {}",
                                 plotted.size(), most_plotted));
  }
  return plotted;
}

}  // namespace

Choice choose(const Page& page, const PageOptions& options) {
  Choice choice;
  choice.plotted = options.plot.empty() ? plotted_by_default(page.quantities)
                                        : plotted_by_name(page, options.plot);
  for (const auto& [name, value] : options.truth) {
    const auto found = std::ranges::find(page.quantities, name, &Quantity::name);
    if (found == page.quantities.end()) throw unknown_parameter(page, "--truth", name);
    choice.truth[found - page.quantities.begin()] = value;
  }
  return choice;
}

}  // namespace kilochain::page
