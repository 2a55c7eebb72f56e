#pragma once

#include <functional>

#include "core/matrix.hpp"

namespace pdetrial::numerics {

/// Takes an iterate to its correction: the residual, solved for with some approximation of the Jacobian.
using Corrector = std::function<Vector(const Vector&)>;

/// The correction that the true Jacobian would give, to a relative 1e-6, by GMRES on differences of `approximate`.
/// `scale` is the typical size of each value. It is not finite where GMRES fails, since the approximation is too poor.
Vector true_correction(const Corrector& approximate, const Vector& values, const Vector& scale, bool is_linear);

}  // namespace pdetrial::numerics
