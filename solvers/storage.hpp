#pragma once

#include <nlohmann/json.hpp>

#include "solvers/solution.hpp"

/// The parts of which saved solutions are made.
namespace pdetrial::solvers {

/// {"rows": R, "columns": C, "values": the doubles as bytes, column by column}
Json save_matrix(const Matrix& matrix);
Matrix load_matrix(const Json& saved);

using Fields = std::vector<std::shared_ptr<const problems::Field>>;

/// The nodes of an expression, operands first, each as [name, number, operands..., the axes of its derivative...].
/// A field's number is its place in `fields`, to which it is added if it is new.
Json save_expression(const Expr& expression, Fields* fields = nullptr);
/// Of an expression in the axes alone, with no field.
Expr load_expression(const Json& saved);

}  // namespace pdetrial::solvers
