#include "host/groups/table_layout.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "host/report/group_report.hpp"
#include "host/save/csv.hpp"

namespace kilochain::groups {

void TableLayout::make_room_for(const GroupSummary& group) {
  has_best_ = has_best_ || !group.best.empty();
  for (const GroupFigure& figure : group.figures) {
    if (places_.try_emplace(figure.name, names_.size()).second) names_.push_back(figure.name);
  }
}

std::string TableLayout::header(const std::string& column) const {
  std::vector<std::string> names{"status", "rows"};
  if (has_best_) names.emplace_back("best");
  names.insert(names.end(), names_.begin(), names_.end());
  names.emplace_back("message");
  std::string text;
  csv::append_name(text, std::ranges::count(names, column) > 0 ? column + "_label" : column);
  for (const std::string& name : names) csv::append_name(text += ',', name);
  return text + '\n';
}

std::vector<double> TableLayout::values(const GroupSummary& group) const {
  std::vector<double> values(names_.size(), std::numeric_limits<double>::quiet_NaN());
  for (const auto& [name, value] : group.figures) values[places_.at(name)] = value;
  return values;
}

std::string TableLayout::line(const GroupSummary& group) const {
  std::string text;
  csv::append_label(text, group.label);
  text.append(",").append(status_name(group.status)).append(",");
  csv::append_number(text, group.rows);
  if (has_best_) csv::append_label(text += ',', group.best);
  for (const double value : values(group)) {
    text += ',';
    if (std::isfinite(value)) csv::append_number(text, value);
  }
  csv::append_text(text += ',', group.message.substr(0, group.message.find('\n')));
  return text + '\n';
}

}  // namespace kilochain::groups
