#include "solvers/storage.hpp"

#include <algorithm>
#include <map>
#include <span>

#include "core/error.hpp"
#include "problems/symbolic/calculus.hpp"

namespace pdetrial::solvers {
namespace {

using problems::Op;

// Stored solutions hold these names, so they never change.
const std::map<Op, std::string> op_names{
    {Op::constant, "number"}, {Op::axis, "axis"},  {Op::add, "+"},       {Op::subtract, "-"}, {Op::multiply, "*"},
    {Op::divide, "/"},        {Op::power, "^"},    {Op::atan2, "atan2"}, {Op::sin, "sin"},    {Op::cos, "cos"},
    {Op::tan, "tan"},         {Op::asin, "asin"},  {Op::acos, "acos"},   {Op::atan, "atan"},  {Op::sinh, "sinh"},
    {Op::cosh, "cosh"},       {Op::tanh, "tanh"},  {Op::exp, "exp"},     {Op::log, "log"},    {Op::sqrt, "sqrt"},
    {Op::erf, "erf"},         {Op::abs, "abs"},    {Op::jet, "jet"},     {Op::diff, "diff"},  {Op::less, "<"},
    {Op::select, "where"},    {Op::field, "field"}};

std::size_t number_of(const std::shared_ptr<const problems::Field>& field, Fields* fields) {
  if (fields == nullptr) throw std::logic_error("an expression with a tabulated field is saved without its table");
  const std::size_t number = std::ranges::find(*fields, field) - fields->begin();
  if (number == fields->size()) fields->push_back(field);
  return number;
}

}  // namespace

Json save_matrix(const Matrix& matrix) {
  std::vector<std::uint8_t> bytes(matrix.size() * sizeof(double));
  std::ranges::copy(std::as_bytes(std::span(matrix.data(), matrix.size())),
                    std::as_writable_bytes(std::span(bytes)).begin());
  return {{"rows", matrix.rows()}, {"columns", matrix.cols()}, {"values", Json::binary(std::move(bytes))}};
}

Matrix load_matrix(const Json& saved) {
  const auto& bytes = saved.at("values").get_binary();
  const std::size_t rows = saved.at("rows");
  const std::size_t columns = saved.at("columns");
  if (bytes.size() != rows * columns * sizeof(double)) throw InputError("a stored table has the wrong size");
  Matrix matrix(rows, columns);
  std::ranges::copy(std::as_bytes(std::span(bytes)),
                    std::as_writable_bytes(std::span(matrix.data(), matrix.size())).begin());
  return matrix;
}

Json save_expression(const Expr& expression, Fields* fields) {
  Json nodes = Json::array();
  std::map<Expr, std::size_t> place;
  problems::for_each_node({expression}, [&](const Expr& e) {
    Json node{op_names.at(e.op()), e.is_constant() ? e.value() : e.index()};
    if (e.op() == Op::field) node[1] = number_of(e.data(), fields);
    for (const Expr& operand : e.operands()) node.push_back(place.at(operand));
    for (const int axis : e.derivative()) node.push_back(axis);
    place[e] = nodes.size();
    nodes.push_back(std::move(node));
  });
  return nodes;
}

Expr load_expression(const Json& saved) {
  std::vector<Expr> nodes;
  for (const Json& node : saved) {
    const auto entry = std::ranges::find_if(op_names, [&](const auto& named) { return node.at(0) == named.second; });
    if (entry == op_names.end())
      throw InputError("a stored expression has the unknown operation {}", node.at(0).dump());
    std::vector<Expr> operands;
    for (std::size_t i = 2; i < node.size(); ++i) operands.push_back(nodes.at(node[i]));
    if (!operands.empty()) {
      nodes.push_back(Expr::apply(entry->first, std::move(operands)));
    } else if (entry->first == Op::constant) {
      nodes.emplace_back(node.at(1).get<double>());
    } else {
      nodes.push_back(Expr::axis(node.at(1)));
    }
  }
  return nodes.at(nodes.size() - 1);
}

}  // namespace pdetrial::solvers
