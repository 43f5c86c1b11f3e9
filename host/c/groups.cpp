// Reading the groups of a result.
#include <algorithm>
#include <limits>

#include "host/c/handles.hpp"

using namespace kilochain;

namespace {

const GroupSummary* group_of(const kc_result* result, size_t index) {
  return index < kc_groups(result) ? &result->outcome.groups->summaries[index] : nullptr;
}

const char* text_of_group(const kc_result* result, size_t index, std::string GroupSummary::* text) {
  const GroupSummary* group = group_of(result, index);
  return group != nullptr ? (group->*text).c_str() : nullptr;
}

}  // namespace

kc_result::kc_result(Outcome whole) : outcome(std::move(whole)) {
  if (!outcome.groups) return;
  for (const std::optional<Outcome>& part : outcome.groups->outcomes)
    groups.push_back(part ? std::make_unique<kc_result>(*part) : nullptr);
}

size_t kc_groups(const kc_result* result) {
  return result != nullptr && result->outcome.groups ? result->outcome.groups->summaries.size() : 0;
}

kc_status kc_group_status(const kc_result* result, size_t group) {
  const GroupSummary* found = group_of(result, group);
  return found != nullptr ? static_cast<kc_status>(found->status) : KC_BAD_INPUT;
}

const char* kc_group_label(const kc_result* result, size_t group) {
  return text_of_group(result, group, &GroupSummary::label);
}

const char* kc_group_best(const kc_result* result, size_t group) {
  return text_of_group(result, group, &GroupSummary::best);
}

const char* kc_group_message(const kc_result* result, size_t group) {
  return text_of_group(result, group, &GroupSummary::message);
}

const char* kc_group_json(const kc_result* result, size_t group) {
  return text_of_group(result, group, &GroupSummary::json);
}

double kc_group_figure(const kc_result* result, size_t group, const char* name) {
  if (const GroupSummary* found = group_of(result, group); found != nullptr && name != nullptr) {
    const auto figure = std::ranges::find(found->figures, name, &GroupFigure::name);
    if (figure != found->figures.end()) return figure->value;
  }
  return std::numeric_limits<double>::quiet_NaN();
}

const kc_result* kc_group_result(const kc_result* result, size_t group) {
  return result != nullptr && group < result->groups.size() ? result->groups[group].get() : nullptr;
}
