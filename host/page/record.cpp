#include "host/page/record.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

// Like the library's NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE, which before 3.12 knows only its plain
// json.
#define KILOCHAIN_RECORDED(Type, ...)                                                           \
  static void to_json(nlohmann::ordered_json& nlohmann_json_j, const Type& nlohmann_json_t) {   \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_TO, __VA_ARGS__))                    \
  }                                                                                             \
  static void from_json(const nlohmann::ordered_json& nlohmann_json_j, Type& nlohmann_json_t) { \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_FROM, __VA_ARGS__))                  \
  }

namespace kilochain {
KILOCHAIN_RECORDED(ModelText, name, text)
KILOCHAIN_RECORDED(PageOptions, plot, truth)
namespace plot {
KILOCHAIN_RECORDED(Rings, x, y, starts)
}  // namespace plot
}  // namespace kilochain

namespace kilochain::page {

KILOCHAIN_RECORDED(Figure, name, heading, caption, chart, table)
KILOCHAIN_RECORDED(Quantity, name, base, place, derived, least_mixed)
KILOCHAIN_RECORDED(ExactPosterior, parameters, places, densities, contours)
KILOCHAIN_RECORDED(Page, title, answer, trustworthy, warnings, summary, models, figures, quantities,
                   exact)
KILOCHAIN_RECORDED(Record, files, page, options)

std::string record_text(const Record& record) {
  nlohmann::ordered_json json{{"format_version", format_version}};
  to_json(json, record);
  return json.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + '\n';
}

Record read_record(std::string_view text) {
  try {
    const auto json = nlohmann::ordered_json::parse(text);
    if (json.contains("groups")) throw std::runtime_error("a run by groups has no page");
    if (json.at("format_version") != format_version) {
      throw std::runtime_error(fmt::format("its format is version {}, and this program reads {}",
                                           json.at("format_version").dump(), format_version));
    }
    auto record = json.get<Record>();
    const ExactPosterior& exact = record.page.exact;
    const auto is_paired = [](const plot::Rings& rings) {
      return rings.x.size() == rings.y.size();
    };
    if (exact.parameters.size() > 2 || exact.places[0].size() != exact.densities[0].size() ||
        exact.places[1].size() != exact.densities[1].size() ||
        !std::ranges::all_of(exact.contours, is_paired)) {
      throw std::runtime_error("its grid is damaged");
    }
    return record;
  } catch (const nlohmann::json::exception& error) {
    throw std::runtime_error(error.what());
  }
}

}  // namespace kilochain::page
