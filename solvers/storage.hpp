#pragma once

#include <nlohmann/json.hpp>

#include "solvers/solution.hpp"

/// The parts of which saved solutions are made.
namespace pdetrial::solvers {

/// {"rows": R, "columns": C, "values": the doubles as bytes, column by column}
Json save_matrix(const Matrix& matrix);
Matrix load_matrix(const Json& saved);

/// The nodes of an expression with no field, operands first, each as [name, number, operands...]. A jet has the axes of
/// its derivative in place of operands.
Json save_expression(const Expr& expression);
/// Of an expression in axes and slots.
Expr load_expression(const Json& saved);

}  // namespace pdetrial::solvers
