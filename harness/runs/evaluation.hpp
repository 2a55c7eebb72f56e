#pragma once

#include "problems/case.hpp"
#include "solvers/solution.hpp"

namespace pdetrial::harness {

/// A row for each point, and a column for each expression in the case's names or, with none, for each unknown. Throws
/// InputError on a point outside the domain, a faulty expression, or a derivative that the solution does not have.
///
/// A solution that gives only values, as an outside method's does, is differenced. Its derivatives are then refused
/// unless two step sizes agree on them to a hundredth of their typical size.
Matrix evaluate_solution(const problems::Case& subject, const solvers::Solution& solution, const Matrix& points,
                         const std::vector<std::string>& expressions = {});

/// Throws InputError unless there is a column for each axis.
void require_columns(const problems::Domain& domain, const Matrix& points);

}  // namespace pdetrial::harness
