#pragma once

#include "fem/function_space.hpp"
#include "fem/weak_form.hpp"
#include "solvers/numerics/classical.hpp"

namespace pdetrial::fem {

/// The weak form on a space: a block for the cells, one for the faces between them, and those of each side.
numerics::Discretisation discretise(const WeakForm& form, const std::shared_ptr<const FunctionSpace>& space,
                                    const Faces& faces, const numerics::ThinLoads& thin);

}  // namespace pdetrial::fem
