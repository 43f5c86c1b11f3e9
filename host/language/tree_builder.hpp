// Assembles syntax trees on a stack as the grammar recognises their parts.
#pragma once

#include <algorithm>
#include <charconv>
#include <string>
#include <utility>
#include <vector>

#include "host/language/mistakes.hpp"
#include "host/language/syntax.hpp"

namespace kilochain::syntax {

/// How many brackets, signs and powers may be open at once; bounds the parser's own recursion.
inline constexpr int max_nesting = 100;
/// The most levels in an Expression, so that whatever walks one may recurse.
inline constexpr int max_height = 500;
/// Of a chain of comparisons, which doubles its middle values, and so any chain within them.
inline constexpr int max_chain_height = 24;
inline constexpr std::size_t max_chain_bytes = 1000;
inline constexpr std::size_t max_statements = 10'000;

class TreeBuilder {
 public:
  explicit TreeBuilder(const ModelText& model, bool in_test = false)
      : model_(model), in_test_(in_test) {}

  std::size_t offset(const char* position) const {
    return static_cast<std::size_t>(position - model_.text.data());
  }
  bool inside_brackets() const { return !brackets_.empty(); }
  bool in_test() const { return in_test_; }
  Expression take_expression() { return std::move(from_top(0)); }
  std::vector<Statement> take_statements() { return std::move(statements_); }

  [[noreturn]] void fail(Expected expected, std::size_t at) const {
    DeadEnd stop{expected, at, statement_begin_, {}, in_test_};
    if (inside_brackets()) stop.opener = brackets_.back().offset;
    throw explain(model_, stop);
  }

  void descend(std::size_t at) {
    if (++nesting_ <= max_nesting) return;
    throw too_much({at, at + 1}, "is nested too deeply", max_nesting);
  }
  void ascend() { --nesting_; }

  void number(Span span) {
    Expression& node = reduce(Expression::Kind::number, span, text_of(span), 0);
    const char* text = model_.text.data();
    if (std::from_chars(text + span.begin, text + span.end, node.number).ec != std::errc{}) {
      throw error_at(model_, span, "this number is outside the range of about 1e-308 to 1e308");
    }
  }
  void name(Span span) { reduce(Expression::Kind::name, span, text_of(span), 0); }
  /// Two backticks inside the name stand for one.
  void quoted_name(Span span) {
    reduce(Expression::Kind::name, span, unquoted(span), 0).quoted = true;
  }

  void open(Span span) { brackets_.push_back({span.begin, stack_.size()}); }
  void group(Span span) {
    close();
    stack_.back().expression.span = span;
  }
  void vector(Span span) { reduce(Expression::Kind::vector, span, "", close()); }
  void index(Span span) {
    close();
    reduce(Expression::Kind::index, {from_top(1).span.begin, span.end}, "", 2);
  }
  void call(Span span) {
    const std::size_t count = close();
    const Expression function = std::move(from_top(count));
    stack_.erase(stack_.end() - static_cast<std::ptrdiff_t>(count) - 1);
    reduce(Expression::Kind::call, {function.span.begin, span.end}, function.text, count);
  }

  void negation(Span span) {
    reduce(Expression::Kind::unary, {span.begin, from_top(0).span.end}, "-", 1);
  }
  /// `span` starts at the operator.
  void binary(Span span) {
    const std::size_t length = model_.text[span.begin + 1] == '=' ? 2 : 1;
    reduce(Expression::Kind::binary, {from_top(1).span.begin, from_top(0).span.end},
           model_.text.substr(span.begin, length), 2);
  }

  /// Two of its quotes inside it stand for one.
  void string(Span span) {
    reduce(Expression::Kind::name, span, unquoted(span), 0).is_string = true;
  }
  void both(Span /*span*/) { connect("and"); }
  void either(Span /*span*/) { connect("or"); }
  void opposite(Span span) {
    reduce(Expression::Kind::unary, {span.begin, from_top(0).span.end}, "not", 1);
  }
  /// Starts the next link of a chain, `a < b < c`, with a copy of the last value.
  void repeat_last_value(Span /*span*/) {
    const Span chain = from_top(0).span;
    if (stack_.back().height > max_chain_height || chain.end - chain.begin > max_chain_bytes) {
      throw error_at(model_, chain, "this chain is too long; split it with 'and'");
    }
    const Expression* link = &from_top(0);
    if (link->text == "and") link = &link->operands[1];
    Node copy{link->operands[1], stack_.back().height - 1};
    stack_.push_back(std::move(copy));
  }

  void begin_statement(Span span) { statement_begin_ = span.begin; }
  void weight(Span /*span*/) {
    weight_ = std::move(from_top(0));
    stack_.pop_back();
  }
  void observation(Span /*span*/) { end_statement(Statement::Kind::observation); }
  void prior(Span /*span*/) {
    const Expression& left = from_top(1);
    const Expression& named = left.kind == Expression::Kind::index ? left.operands[0] : left;
    if (named.kind != Expression::Kind::name) {
      throw error_at(model_, left.span,
                     "only a parameter's name can take a prior; if this is data, start the line "
                     "with 'observe'");
    }
    end_statement(Statement::Kind::prior);
  }
  void definition(Span /*span*/) {
    if (from_top(1).kind != Expression::Kind::name) {
      throw error_at(model_, from_top(1).span,
                     "only a plain name can stand left of '='; define a vector whole, as in "
                     "v = [a, b], and give a prior with '~'");
    }
    end_statement(Statement::Kind::definition);
  }

 private:
  struct Node {
    Expression expression;
    int height = 1;
  };
  struct Bracket {
    std::size_t offset = 0;
    std::size_t stack_size = 0;
  };

  std::string text_of(Span span) const {
    return model_.text.substr(span.begin, span.end - span.begin);
  }
  std::string unquoted(Span span) const {
    const char quote = model_.text[span.begin];
    std::string text = text_of({span.begin + 1, span.end - 1});
    for (auto at = text.find(quote); at != std::string::npos; at = text.find(quote, at + 1)) {
      text.erase(at, 1);
    }
    return text;
  }
  void connect(const char* word) {
    reduce(Expression::Kind::binary, {from_top(1).span.begin, from_top(0).span.end}, word, 2);
  }
  Expression& from_top(std::size_t depth) { return stack_[stack_.size() - 1 - depth].expression; }

  InputError too_much(Span span, const std::string& fault, int limit) const {
    return error_at(model_, span,
                    "this expression " + fault + " (the limit is " + std::to_string(limit) +
                        "); name parts of it with '=', or add many terms with sum([...])");
  }

  /// Returns how many values the bracket held.
  std::size_t close() {
    const std::size_t count = stack_.size() - brackets_.back().stack_size;
    brackets_.pop_back();
    return count;
  }

  /// Replaces the top `count` nodes by a new one that has them as its operands.
  Expression& reduce(Expression::Kind kind, Span span, std::string text, std::size_t count) {
    Node node{{kind, span, 0, std::move(text), false, {}}, 1};
    for (std::size_t i = stack_.size() - count; i < stack_.size(); ++i) {
      node.height = std::max(node.height, stack_[i].height + 1);
      node.expression.operands.push_back(std::move(stack_[i].expression));
    }
    if (node.height > max_height) throw too_much(span, "chains too many operations", max_height);
    stack_.resize(stack_.size() - count);
    return stack_.emplace_back(std::move(node)).expression;
  }

  void end_statement(Statement::Kind kind) {
    const Span span{statement_begin_, from_top(0).span.end};
    if (statements_.size() == max_statements) {
      throw error_at(model_, span,
                     "a model has at most " + std::to_string(max_statements) +
                         " statements; use vectors or groups");
    }
    statements_.push_back({kind, span, std::move(from_top(1)), std::move(from_top(0)),
                           std::exchange(weight_, std::nullopt)});
    stack_.clear();
  }

  const ModelText& model_;
  bool in_test_;
  std::vector<Node> stack_;
  std::vector<Bracket> brackets_;
  std::vector<Statement> statements_;
  std::optional<Expression> weight_;
  std::size_t statement_begin_ = 0;
  int nesting_ = 0;
};

}  // namespace kilochain::syntax
