// The grammar of the model language.
#include <tao/pegtl.hpp>

#include "host/language/mistakes.hpp"
#include "host/language/syntax.hpp"
#include "host/language/tree_builder.hpp"

namespace kilochain::syntax {
namespace {

using namespace tao::pegtl;

// A rule that has told the builder anything either matches or throws, so nothing is ever undone.

template <auto Method>
struct Tell {
  template <class Input>
  static void apply(const Input& in, TreeBuilder& builder) {
    (builder.*Method)({builder.offset(in.begin()), builder.offset(in.end())});
  }
};
/// Matches the rules in turn, then passes their span to a method of the builder.
template <auto Method, class... Rules>
using Build = if_apply<seq<Rules...>, Tell<Method>>;

template <Expected What>
struct Fail {
  template <class Input>
  static void apply(const Input& in, TreeBuilder& builder) {
    builder.fail(What, builder.offset(in.begin()));
  }
};
template <Expected What, class... Choices>
using Expect = sor<Choices..., apply<Fail<What>>>;

struct InsideBrackets {
  static bool apply0(TreeBuilder& builder) {
    return builder.inside_brackets() || builder.in_test();
  }
};
struct InTest {
  static bool apply0(TreeBuilder& builder) { return builder.in_test(); }
};
struct Descend {
  template <class Input>
  static void apply(const Input& in, TreeBuilder& builder) {
    builder.descend(builder.offset(in.begin()));
  }
};
struct Ascend {
  static void apply0(TreeBuilder& builder) { builder.ascend(); }
};

// Tokens. Spaces include the no-break and zero-width ones that text pasted from a page carries.
struct Space : sor<blank, utf8::one<0xA0, 0x2009, 0x200B, 0x202F, 0xFEFF>> {};
struct Newline : one<'\r', '\n'> {};
struct Comment : seq<one<'#'>, star<not_one<'\r', '\n'>>> {};
struct Gap : star<sor<Space, Comment, seq<Newline, apply0<InsideBrackets>>>> {};

/// Micro, then accented Latin, Greek and Cyrillic letters.
struct WideLetter : utf8::ranges<0xC0, 0xD6, 0xD8, 0xF6, 0xF8, 0x24F, 0x386, 0x4FF, 0xB5> {};
struct NamePart : sor<identifier_other, WideLetter> {};
struct Name : Build<&TreeBuilder::name, sor<identifier_first, WideLetter>, star<NamePart>> {};
struct QuotedLetter : sor<not_one<'`', '\r', '\n'>, two<'`'>> {};
struct QuotedName : Build<&TreeBuilder::quoted_name, one<'`'>, plus<QuotedLetter>, one<'`'>> {};

template <char Quote>
using Quoted =
    Build<&TreeBuilder::string, one<Quote>, star<sor<not_one<Quote>, two<Quote>>>, one<Quote>>;
struct String : seq<apply0<InTest>, sor<Quoted<'"'>, Quoted<'\''>>> {};

struct Digits : plus<digit> {};
struct Mantissa : sor<seq<Digits, opt<one<'.'>, opt<Digits>>>, seq<one<'.'>, Digits>> {};
struct Number
    : Build<&TreeBuilder::number, Mantissa, opt<one<'e', 'E'>, opt<one<'+', '-'>>, Digits>> {};

// Expressions, tightest first. Each takes the gap that follows it.
struct Value;
struct Factor;

template <auto Method, char Opener, class Inside, char Closer>
using Bracketed = Build<Method, Build<&TreeBuilder::open, one<Opener>>, Gap, Inside,
                        Expect<Expected::closer, one<Closer>>>;
struct Items : seq<Value, star<one<','>, Gap, not_at<one<')', ']'>>, Value>, opt<one<','>, Gap>> {};
struct Arguments : Bracketed<&TreeBuilder::call, '(', sor<at<one<')'>>, Items>, ')'> {};
struct Vector : Bracketed<&TreeBuilder::vector, '[', Items, ']'> {};
struct Group : Bracketed<&TreeBuilder::group, '(', Value, ')'> {};
struct Index : Bracketed<&TreeBuilder::index, '[', Value, ']'> {};

struct Atom : Expect<Expected::value, Number, seq<Name, Gap, opt<Arguments>>, QuotedName, String,
                     Vector, Group> {};

template <class Operator, class Right>
using Operation = Build<&TreeBuilder::binary, Operator, Gap, Right>;
struct Power : seq<Atom, Gap, star<Index, Gap>, opt<Operation<one<'^'>, Factor>>> {};
struct Negation : Build<&TreeBuilder::negation, one<'-'>, Gap, Factor> {};
struct Factor
    : seq<apply<Descend>, sor<Negation, seq<one<'+'>, Gap, Factor>, Power>, apply0<Ascend>> {};
struct Product : seq<Factor, star<Operation<one<'*', '/'>, Factor>>> {};
struct Sum : seq<Product, star<Operation<one<'+', '-'>, Product>>> {};
struct Comparator : sor<seq<one<'<', '>', '=', '!'>, one<'='>>, one<'<', '>'>> {};
struct Comparison : Operation<Comparator, Sum> {};

// Only in a test on rows.
template <class Letters>
using Keyword = seq<Letters, not_at<NamePart>, Gap>;
struct NextLink : Build<&TreeBuilder::both, Build<&TreeBuilder::repeat_last_value, at<Comparator>>,
                        Comparison> {};
struct Chain : seq<Sum, opt<Comparison, star<NextLink>>> {};
struct Clause;
struct Opposite : Build<&TreeBuilder::opposite, Keyword<TAO_PEGTL_ISTRING("not")>, apply<Descend>,
                        Clause, apply0<Ascend>> {};
struct Clause : sor<Opposite, Chain> {};
struct Both
    : seq<Clause, star<Build<&TreeBuilder::both, Keyword<TAO_PEGTL_ISTRING("and")>, Clause>>> {};
struct Either
    : seq<Both, star<Build<&TreeBuilder::either, Keyword<TAO_PEGTL_ISTRING("or")>, Both>>> {};
struct Test : seq<Gap, Either, Expect<Expected::line_end, eof>> {};

struct Value : if_then_else<apply0<InTest>, Either, seq<Sum, opt<Comparison>>> {};

// Statements.
struct LineEnd : sor<Newline, eof> {};
struct RightSide : seq<Gap, Value, Expect<Expected::line_end, LineEnd>> {};
struct Observe : seq<TAO_PEGTL_STRING("observe"), not_at<NamePart>, Gap> {};
struct Weight : Build<&TreeBuilder::weight, Keyword<TAO_PEGTL_STRING("weight")>, Value> {};
struct Observation
    : Build<&TreeBuilder::observation, Observe, Value, Expect<Expected::tilde, one<'~'>>, Gap,
            Value, opt<Weight>, Expect<Expected::line_end, LineEnd>> {};
struct Prior : Build<&TreeBuilder::prior, one<'~'>, RightSide> {};
struct Definition : Build<&TreeBuilder::definition, one<'='>, RightSide> {};
struct Declaration : seq<Value, Expect<Expected::relation, Prior, Definition>> {};
struct Line : seq<Gap, Build<&TreeBuilder::begin_statement, success>,
                  sor<LineEnd, Observation, Declaration>> {};
struct File : until<eof, Line> {};

}  // namespace

std::vector<Statement> parse(const ModelText& model) {
  check_length(model);
  if (const std::size_t zero = model.text.find('\0'); zero != std::string::npos) {
    throw InputError(place(model, {zero, zero}) +
                     ": the model is binary or UTF-16; save it as plain UTF-8 text");
  }
  TreeBuilder builder(model);
  memory_input<tracking_mode::lazy> input(model.text, model.name);
  tao::pegtl::parse<File>(input, builder);
  return builder.take_statements();
}

Expression parse_test(const ModelText& test) {
  TreeBuilder builder(test, true);
  memory_input<tracking_mode::lazy> input(test.text, test.name);
  tao::pegtl::parse<Test>(input, builder);
  return builder.take_expression();
}

}  // namespace kilochain::syntax
