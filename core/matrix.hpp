#pragma once

#include <Eigen/Core>

namespace pdetrial {

/// Points and their values are tables: a row for each point, a contiguous column for each axis or quantity.
using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;
using Index = Eigen::Index;

}  // namespace pdetrial
