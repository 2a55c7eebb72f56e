#include "problems/symbolic/parser.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <numbers>

#include "core/error.hpp"
#include "problems/symbolic/calculus.hpp"

namespace pdetrial::problems {
namespace {

constexpr int max_nesting = 200;
constexpr int max_nesting_through_names = 1000;

using Arguments = std::vector<Expr>;

struct Function {
  std::size_t arity;
  std::function<Expr(const Arguments&)> apply;
};

Function native(Op op, std::size_t arity = 1) {
  return {arity, [op](const Arguments& arguments) { return Expr::apply(op, arguments); }};
}

// clang-format off
const std::map<std::string, Function, std::less<>> functions{
    {"sin", native(Op::sin)},     {"cos", native(Op::cos)},     {"tan", native(Op::tan)},
    {"asin", native(Op::asin)},   {"acos", native(Op::acos)},   {"atan", native(Op::atan)},
    {"sinh", native(Op::sinh)},   {"cosh", native(Op::cosh)},   {"tanh", native(Op::tanh)},
    {"exp", native(Op::exp)},     {"log", native(Op::log)},     {"ln", native(Op::log)},
    {"sqrt", native(Op::sqrt)},   {"erf", native(Op::erf)},     {"abs", native(Op::abs)},
    {"atan2", native(Op::atan2, 2)},                            {"where", native(Op::select, 3)},
    {"erfc", {1, [](const Arguments& a) { return 1 - Expr::apply(Op::erf, a); }}},
    {"sech", {1, [](const Arguments& a) { return 1 / Expr::apply(Op::cosh, a); }}},
    {"sign", {1, [](const Arguments& a) { return less(0, a[0]) - less(a[0], 0); }}},
    // Through abs, which tells the methods that these are continuous.
    {"min", {2, [](const Arguments& a) { return 0.5 * (a[0] + a[1] - abs(a[0] - a[1])); }}},
    {"max", {2, [](const Arguments& a) { return 0.5 * (a[0] + a[1] + abs(a[0] - a[1])); }}}};

/// NumPy's spellings, and further functions. Their names stay free for parameters.
const std::map<std::string, Function, std::less<>> unreserved_functions{
    {"arcsin", native(Op::asin)}, {"arccos", native(Op::acos)}, {"arctan", native(Op::atan)},
    {"arctan2", native(Op::atan2, 2)},
    {"log2", {1, [](const Arguments& a) { return Expr::apply(Op::log, a) / std::numbers::ln2; }}},
    {"log10", {1, [](const Arguments& a) { return Expr::apply(Op::log, a) / std::numbers::ln10; }}}};
// clang-format on

const Function* function_named(std::string_view name) {
  for (const auto* table : {&functions, &unreserved_functions}) {
    if (const auto found = table->find(name); found != table->end()) return &found->second;
  }
  return nullptr;
}

bool is_letter(char c) { return std::isalpha(static_cast<unsigned char>(c)) != 0; }
bool is_digit(char c) { return std::isdigit(static_cast<unsigned char>(c)) != 0; }
bool continues_name(char c) { return is_letter(c) || is_digit(c) || c == '_'; }

/// Keeps the derivative unexpanded where the divergence form says more than the product rule would.
Expr derivative_of(const Expr& e, int axis) {
  const auto varies = [&](const Expr& jet) { return !partial(e, jet).is_constant(); };
  const bool keep = e.has(Op::diff) || !e.is_smooth() || (e.has(Op::jet) && std::ranges::any_of(jets_of(e), varies));
  return keep ? Expr::diff(e, axis) : differentiate(e, axis);
}

/// Recursive descent, with one member for each level of precedence.
class Parser {
 public:
  Parser(std::string_view text, const Scope& scope) : text_(text), scope_(scope) {}

  Expr expression() {
    Expr result = sum();
    finish();
    return result;
  }

  Relation relation() {
    Relation result{.left = sum(), .right = std::nullopt};
    if (!take("==") && !take("=")) fail_expecting("'=' between two sides");
    if (!take_word("exact")) result.right = sum();
    finish();
    return result;
  }

 private:
  [[noreturn]] void fail(std::string_view cause) const {
    constexpr std::size_t longest_quote = 120;
    const auto starts_character = [](unsigned char c) { return (c & 0xC0U) != 0x80U; };
    const auto column = 1 + std::ranges::count_if(text_.substr(0, at_), starts_character);
    if (text_.size() > longest_quote) throw InputError("at column {} of the expression: {}", column, cause);
    throw InputError("at column {} of \"{}\": {}", column, text_, cause);
  }

  char peek() {
    constexpr std::string_view no_break_space = "\u00A0";
    while (at_ < text_.size() && (std::isspace(static_cast<unsigned char>(text_[at_])) != 0 ||
                                  text_.substr(at_).starts_with(no_break_space))) {
      at_ += text_[at_] == no_break_space[0] ? no_break_space.size() : 1;
    }
    return at_ < text_.size() ? text_[at_] : '\0';
  }

  bool take(std::string_view token) {
    peek();
    if (!text_.substr(at_).starts_with(token)) return false;
    at_ += token.size();
    return true;
  }

  std::string_view next_word() {
    peek();
    const std::string_view rest = text_.substr(at_);
    return rest.substr(0, std::ranges::find_if_not(rest, continues_name) - rest.begin());
  }

  bool take_word(std::string_view word) { return next_word() == word && take(word); }

  bool take_minus() { return take("-") || take("−") || take("–"); }

  [[noreturn]] void fail_expecting(std::string_view wanted) {
    const bool is_symbol = static_cast<unsigned char>(peek()) >= 0x80;
    fail(fmt::format("expected {}{}", wanted,
                     is_symbol ? "; write symbols in plain letters, as in nu, sqrt(x), u_x and lap(u)" : ""));
  }

  void expect(std::string_view token) {
    if (!take(token)) fail_expecting(fmt::format("'{}'", token));
  }

  void finish() {
    peek();
    if (at_ < text_.size()) fail_expecting("an operator or the end of the expression");
  }

  Expr either() {
    Expr result = both();
    while (take_word("or") || take("||") || take("|")) result = select(result, 1, both());
    return result;
  }

  Expr both() {
    Expr result = comparison();
    while (take_word("and") || take("&&") || take("&")) result *= comparison();
    return result;
  }

  /// A chain such as 0 < x < 1 holds where each link does.
  Expr comparison() {
    Expr left = sum();
    std::optional<Expr> chain;
    while (peek() == '<' || peek() == '>') {
      const bool rising = text_[at_++] == '<';
      const bool inclusive = take("=");
      const Expr right = sum();
      const Expr strict = rising != inclusive ? less(left, right) : less(right, left);
      chain = chain.value_or(1) * (inclusive ? 1 - strict : strict);
      left = right;
    }
    return chain.value_or(left);
  }

  Expr sum() {
    Expr result = product();
    while (true) {
      if (take("+")) {
        result += product();
      } else if (take_minus()) {
        result -= product();
      } else {
        return result;
      }
    }
  }

  Expr product() {
    Expr result = signed_power();
    while (true) {
      if (take("*") || take("·") || take("⋅") || take("×")) {
        result *= signed_power();
      } else if (take("/")) {
        const Expr divisor = signed_power();
        if (divisor.is(0)) fail("division by zero");
        result = finite(result / divisor);
      } else {
        return finite(result);
      }
    }
  }

  Expr signed_power() {
    if (++nesting_ > max_nesting) fail(fmt::format("the expression is nested more than {} deep", max_nesting));
    if (++scope_.nesting > max_nesting_through_names)
      fail(fmt::format("definitions are nested in each other more than {} deep", max_nesting_through_names));
    Expr result;
    if (take_minus()) {
      result = -signed_power();
    } else if (take("+")) {
      result = signed_power();
    } else {
      result = power();
    }
    --nesting_;
    --scope_.nesting;
    return result;
  }

  std::optional<double> superscript() {
    constexpr std::array<std::string_view, 10> digits{"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    const auto next_digit = [&] { return std::ranges::find_if(digits, [&](auto digit) { return take(digit); }); };
    const bool negative = take("⁻");
    std::optional<double> value;
    for (const auto* digit = next_digit(); digit != digits.end(); digit = next_digit())
      value = 10 * value.value_or(0) + static_cast<double>(digit - digits.begin());
    if (negative && !value) fail("expected a digit of the exponent");
    return negative ? -*value : value;
  }

  Expr power() {
    Expr result = atom();
    if (const auto exponent = superscript()) result = finite(pow(result, *exponent));
    if (peek() == '\'' || take("′") || take("″")) fail("write a derivative with its axis, as in u_x or u_xx");
    if (peek() == '(' && result.op() == Op::jet)
      fail("an unknown takes no arguments: write u, or u*(...) for a product; a condition's key says where it holds");
    if (take("^") || take("**")) result = finite(pow(result, signed_power()));
    const std::string_view word = next_word();
    if ((!word.empty() && word != "and" && word != "or") || peek() == '(' || text_.substr(at_).starts_with("π")) {
      fail("an operator is missing; write a product with '*', as in 2*x");
    }
    return result;
  }

  [[nodiscard]] Expr finite(const Expr& e) const {
    if (e.is_constant() && !std::isfinite(e.value())) fail("the value up to here is not a finite number");
    return e;
  }

  Expr atom() {
    if (take("(")) {
      Expr inner = either();
      expect(")");
      return inner;
    }
    if (is_digit(peek()) || peek() == '.') return number();
    if (take("π")) return std::numbers::pi;
    if (!is_letter(peek())) fail_expecting("a number, a name or '('");
    for (const std::string_view module : {"np.", "numpy.", "math.", "torch."}) take(module);
    const std::string_view name = next_word();
    const std::size_t start = at_;
    at_ += name.size();
    const bool called = peek() == '(' && !scope_.names.contains(name);
    at_ = start;
    Expr result = called ? call(name) : value_of(name);
    if (!called) at_ += name.size();
    return result;
  }

  Expr number() {
    std::string typed;
    const std::size_t start = at_;
    for (; at_ < text_.size() && (is_digit(text_[at_]) || text_[at_] == '.'); ++at_) typed += text_[at_];
    for (const std::string_view sign : {"", "+", "-", "−", "–"}) {
      const std::string_view rest = text_.substr(at_);
      const std::size_t digit = 1 + sign.size();
      if (rest.size() <= digit || std::tolower(static_cast<unsigned char>(rest[0])) != 'e' ||
          !rest.substr(1).starts_with(sign) || !is_digit(rest[digit]))
        continue;
      typed += sign.empty() || sign == "+" ? "e" : "e-";
      for (at_ += digit; at_ < text_.size() && is_digit(text_[at_]); ++at_) typed += text_[at_];
    }
    double value = 0;
    const auto [end, error] = std::from_chars(typed.data(), typed.data() + typed.size(), value);
    if (error == std::errc() && end == typed.data() + typed.size()) return value;
    at_ = start;
    fail("this is not a number in the range of double precision");
  }

  Expr call(std::string_view name) {
    const Function* function = function_named(name);
    if (function == nullptr && name != "lap" && name != "diff") {
      std::vector<std::string> known{"lap", "diff"};
      for (const auto& entry : functions) known.push_back(entry.first);
      fail(unknown_name("function", name, known));
    }
    take(name);
    expect("(");
    const std::size_t order = name == "lap" ? 2 : name == "diff" ? 1 : 0;
    require_order(order);
    order_ += order;
    Arguments arguments{either()};
    while (take(",")) arguments.push_back(either());
    order_ -= order;
    expect(")");
    if (name == "diff") return diff(arguments);
    const std::size_t arity = name == "lap" ? 1 : function->arity;
    if (arguments.size() != arity) fail(fmt::format("{} takes {} argument(s), not {}", name, arity, arguments.size()));
    return name == "lap" ? laplacian(arguments[0]) : finite(function->apply(arguments));
  }

  /// Counts as it is written, so that the refusal comes before the work.
  void require_order(std::size_t order) const {
    if (order_ + order > max_derivative_order)
      fail(fmt::format("a derivative has an order above {}", max_derivative_order));
  }

  [[nodiscard]] Expr diff(const Arguments& arguments) const {
    if (arguments.size() < 2) fail("diff takes an expression and an axis, as in diff(k*u_x, x)");
    require_order(arguments.size() - 1);
    Expr result = arguments[0];
    for (std::size_t i = 1; i < arguments.size(); ++i) {
      if (arguments[i].op() != Op::axis) fail("diff differentiates along an axis, as in diff(k*u_x, x)");
      result = derivative_of(result, arguments[i].index());
    }
    return result;
  }

  [[nodiscard]] Expr laplacian(const Expr& e) const {
    Expr result;
    for (int axis = 0; axis < std::ssize(scope_.axes); ++axis) {
      if (scope_.axes[axis] != "t") result += derivative_of(derivative_of(e, axis), axis);
    }
    return result;
  }

  [[nodiscard]] std::optional<int> axis_named(std::string_view name) const {
    const auto found = std::ranges::find(scope_.axes, name);
    return found == scope_.axes.end() ? std::nullopt : std::optional<int>(found - scope_.axes.begin());
  }

  [[nodiscard]] Expr value_of(std::string_view name) const {
    if (const auto found = scope_.names.find(name); found != scope_.names.end()) return found->second();
    if (const auto axis = axis_named(name)) return Expr::axis(*axis);
    if (name == "pi") return std::numbers::pi;
    if (name == "exact") fail("'exact' may only be the whole right side of an equation or a condition");
    if (functions.contains(name)) fail(fmt::format("{0} is a function; write {0}(...), or {0}(...)^2", name));
    if (name == "e") fail("'e' is not declared; for Euler's number write exp(...)");
    const std::size_t bar = name.rfind('_');
    if (const auto base = scope_.names.find(name.substr(0, bar)); base != scope_.names.end()) {
      if (const Expr value = base->second(); !value.is_constant()) return suffixed(value, name.substr(bar + 1));
    }
    std::vector<std::string> known = scope_.axes;
    known.emplace_back("pi");
    for (const auto& entry : scope_.names) known.push_back(entry.first);
    fail(fmt::format("'{}' is not declared (numbers are declared under [parameters]): {}", name,
                     unknown_name("name", name, known)));
  }

  [[nodiscard]] Expr suffixed(const Expr& e, std::string_view suffix) const {
    if (suffix.empty()) fail("a derivative needs an axis after the '_', as in u_x");
    require_order(suffix.size());
    const std::string_view last = suffix.substr(suffix.size() - 1);
    const auto rest_of = [&](const Expr& inner) {
      return suffix.size() == 1 ? inner : suffixed(inner, suffix.substr(0, suffix.size() - 1));
    };
    if (const auto axis = axis_named(last)) return rest_of(derivative_of(e, *axis));
    if (last != "n") fail(fmt::format("the derivative '_{}' is not along an axis of this domain", last));
    if (scope_.normal.empty()) fail("a normal derivative only has a meaning in a boundary condition");
    Expr result;  // the normal is held fixed: u_nn is n·(∇∇u)·n
    for (int axis = 0; axis < std::ssize(scope_.normal); ++axis) {
      if (!scope_.normal[axis].is(0)) result += scope_.normal[axis] * rest_of(derivative_of(e, axis));
    }
    return result;
  }

  std::string_view text_;
  const Scope& scope_;
  std::size_t at_ = 0;
  int nesting_ = 0;
  /// Of the derivatives that enclose the current place.
  std::size_t order_ = 0;
};

}  // namespace

Expr parse_expression(std::string_view text, const Scope& scope) { return Parser(text, scope).expression(); }

Relation parse_relation(std::string_view text, const Scope& scope) { return Parser(text, scope).relation(); }

double parse_number(std::string_view text) { return parse_expression(text, {}).value(); }

Parameters parse_parameters(const Settings& given) {
  Parameters parameters;
  for (const auto& [name, value] : given) {
    try {
      parameters[name] = parse_number(to_string(value));
    } catch (const InputError& error) {
      throw InputError("the parameter {}: {}", name, error.what());
    }
  }
  return parameters;
}

bool is_free_name(std::string_view name) {
  constexpr std::array<std::string_view, 6> reserved{"pi", "exact", "lap", "diff", "and", "or"};
  return !name.empty() && is_letter(name[0]) && std::ranges::all_of(name, continues_name) &&
         !functions.contains(name) && std::ranges::count(reserved, name) == 0;
}

}  // namespace pdetrial::problems
