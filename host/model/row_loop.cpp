#include "host/model/row_loop.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "host/model/node_code.hpp"

namespace kilochain::model {
namespace {

using fmt::format;

/// An operation that would wait this long for its inputs goes to the next stage.
constexpr int stage_cycles = 18;
constexpr int quick_cycles = 3;

/// Roughly how long an operation's result takes to arrive.
int cycles_of(Op op) {
  switch (op) {
    case Op::add:
    case Op::subtract:
    case Op::multiply:
    case Op::guarded_multiply:
    case Op::square:
    case Op::negate:
    case Op::fabs:
    case Op::floor:
    case Op::ceil:
    case Op::minimum:
    case Op::maximum:
    case Op::less:
    case Op::less_equal:
    case Op::equal:
    case Op::where:
    case Op::detach: return quick_cycles;
    case Op::divide:
    case Op::sqrt:
    case Op::reciprocal_above_one:
    case Op::share: return 12;
    default: return 30;
  }
}

/// An integral is a loop already, and a guard would have to be kept.
bool is_one_stage(const RowBody& body) {
  const auto is_integral = [](Expr node) { return node->op == Op::integral; };
  return !body.guard.empty() || std::ranges::any_of(body.computed, is_integral);
}

/// The stage of each node that is gathered or computed: the earliest that has room for it.
std::map<int, int> stages_of(const RowBody& body) {
  const bool one_stage = is_one_stage(body);
  std::map<int, int> stages;
  std::map<int, int> done;  // in cycles from the start of its stage
  for (const RowStatement& gather : body.gathers) stages[gather.node.id] = 0;
  for (const Expr node : body.computed) {
    std::pair<int, int> ready{0, 0};
    for (const int input : node->inputs) {
      if (stages.contains(input)) ready = std::max(ready, {stages[input], done[input]});
    }
    const auto [stage, start] = ready;
    const bool fits = one_stage || start < stage_cycles;
    stages[node.id] = fits ? stage : stage + 1;
    done[node.id] = (fits ? start : 0) + cycles_of(node->op);
  }
  return stages;
}

/// Those that take at most two quick operations on the row's cells, such as a x + b. They are
/// cheaper to compute again than to keep.
std::set<int> light_nodes(const RowBody& body) {
  constexpr int most = 2;
  std::map<int, int> operations;
  for (const RowStatement& gather : body.gathers) operations[gather.node.id] = most + 1;
  std::set<int> light;
  for (const Expr node : body.computed) {
    int count = cycles_of(node->op) / quick_cycles;
    for (const int input : node->inputs) count += operations[input];
    operations[node.id] = std::min(count, most + 1);
    if (count <= most) light.insert(node.id);
  }
  return light;
}

/// Writes each value just before its first use, so that few are in registers at once.
class StageWriter {
 public:
  explicit StageWriter(const RowBody& body)
      : body_(body), stages_(stages_of(body)), light_(light_nodes(body)) {
    for (const RowStatement& column : body.columns) reads_[column.node.id] = column.code;
    for (const RowStatement& gather : body.gathers) reads_[gather.node.id] = gather.code;
  }

  int last_stage() const {
    int last = 0;
    for (const auto& [id, stage] : stages_) last = std::max(last, stage);
    return last;
  }

  /// Later stages must be written first, since they decide what this one keeps.
  std::string code(int stage) {
    stage_ = stage;
    values_.clear();
    mixtures_.clear();
    if (is_one_stage(body_)) {
      // In order, since the chains are of any length.
      for (const Expr node : body_.computed) write(node, node->op == Op::mixture);
    }
    for (const auto& [id, node] : kept_mixtures_) {
      if (stage_of(node) == stage) write_mixture(node);
    }
    for (const auto& [id, node] : kept_values_) {
      if (stage_of(node) != stage) continue;
      write_value(node);
      text_ += format("own.v{0} = v{0};\n", id);
    }
    for (const RowStatement& sum : body_.sums) {
      if (stage_of(sum.node) != stage) continue;
      write(sum.node, sum.reads_mixture);
      text_ += sum.code;
    }
    return std::exchange(text_, {});
  }

  /// The members of the struct `Kept`, of which each row has one, called `own`.
  std::string kept_members() const {
    std::string text;
    for (const auto& [id, node] : kept_mixtures_) text += declare_components(node, "Row");
    for (const auto& [id, node] : kept_values_) text += format("Row v{};\n", id);
    return text;
  }

 private:
  int stage_of(Expr node) const { return stages_.contains(node.id) ? stages_.at(node.id) : 0; }

  void write(Expr node, bool as_mixture) { as_mixture ? write_mixture(node) : write_value(node); }

  void write_inputs(Expr node) {
    for (std::size_t i = 0; i < node->inputs.size(); ++i) write_value(node.input(i));
  }

  void write_value(Expr node) {
    if (!values_.insert(node.id).second) return;
    const bool in_loop = stages_.contains(node.id);
    if (in_loop && stage_of(node) < stage_ && !light_.contains(node.id)) {
      kept_values_[node.id] = node;
      text_ += declare("Row", node, format("own.v{}", node.id));
    } else if (reads_.contains(node.id)) {
      text_ += reads_.at(node.id);
    } else if (in_loop && node->op == Op::mixture) {
      write_mixture(node);
      text_ += mixture_value_code(node, "Row");
    } else if (in_loop) {
      node->op == Op::share ? write_mixture(node.input(0)) : write_inputs(node);
      text_ += operation_code(node, "Row", body_.slopes);
    }
  }

  /// Without its value: that costs a logarithm, which the compiler may not see to be unused.
  void write_mixture(Expr node) {
    if (!mixtures_.insert(node.id).second) return;
    if (stage_of(node) < stage_) kept_mixtures_[node.id] = node;
    text_ += kept_mixtures_.contains(node.id) ? format("auto& c{0} = own.c{0};\n", node.id)
                                              : declare_components(node, "Row");
    if (stage_of(node) < stage_) return;
    write_inputs(node);
    text_ += mixture_code(node);
  }

  const RowBody& body_;
  std::map<int, int> stages_;
  std::set<int> light_;
  std::map<int, std::string> reads_;
  std::map<int, Expr> kept_values_;
  std::map<int, Expr> kept_mixtures_;

  int stage_ = 0;
  std::string text_;
  std::set<int> values_;  ///< those that the stage has written
  std::set<int> mixtures_;
};

}  // namespace

std::string row_loop(const RowBody& body) {
  StageWriter stages(body);
  if (stages.last_stage() == 0) {
    return format(
        "KILOCHAIN_ROW_LOOP for (long row = segment.begin; row < segment.end; ++row) {{\n{}{}}}\n",
        body.guard, stages.code(0));
  }
  std::string loops;
  for (int stage = stages.last_stage(); stage >= 0; --stage) {
    loops.insert(0, format("for (long row = first; row < end; ++row) {{\n"
                           "Kept& own = kept[row - first];\n{}}}\n",
                           stages.code(stage)));
  }
  return format(R"(struct Kept {{
{}}};
constexpr int batch = staged_rows<Row, Kept>;
KILOCHAIN_ROW_LOOP for (long first = segment.begin; first < segment.end; first += batch) {{
const long end = batch == 1 || first + batch < segment.end ? first + batch : segment.end;
Kept kept[batch];
{}}}
)",
                stages.kept_members(), loops);
}

}  // namespace kilochain::model
