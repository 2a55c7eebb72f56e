#pragma once

#include <memory>

#include "solvers/method.hpp"

namespace pdetrial::harness {

/// The same method, for problems that run backward in time too. It gets their forward form, and so cannot misread them.
std::unique_ptr<solvers::Method> either_way_in_time(std::unique_ptr<solvers::Method> method);

/// A problem's solution, given that of its forward form. Both must outlive it, unless `owned` keeps them.
std::shared_ptr<const solvers::Solution> in_its_own_time(const problems::Domain& domain,
                                                         const solvers::Solution& forward,
                                                         std::shared_ptr<const void> owned = nullptr);

}  // namespace pdetrial::harness
