#include "problems/symbolic/calculus.hpp"
#include "problems/symbolic/parser.hpp"
#include "problems/symbolic/program.hpp"
#include "tests/fuzz/fuzzer.hpp"

void pdetrial::fuzz::consume(const std::string& input) {
  using problems::Expr;
  const problems::Scope scope{.axes = {"x", "y", "t"},
                              .names = {{"u", [] { return Expr::jet(0); }},
                                        {"k", [] { return Expr(2); }},
                                        {"f", [] { return exp(Expr::axis(0)); }}},
                              .normal = {0.6, 0.8}};
  const Expr expression =
      input.find(" = ") == std::string::npos ? parse_expression(input, scope) : parse_relation(input, scope).left;
  problems::evaluate(with_unknowns(expression, {Expr::axis(0) * Expr::axis(1)}), Matrix{{0.3, -2, 0}});
}
