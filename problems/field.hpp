#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "problems/expression.hpp"

namespace pdetrial::problems {

/// Data tabulated on a rectangular grid, interpolated linearly along each axis.
class Field {
 public:
  /// `lines` are the rising grid coordinates of each axis, two or more; in `values` the first axis varies fastest.
  Field(std::vector<std::vector<double>> lines, std::vector<double> values);

  /// `derivative` names each axis at most once.
  [[nodiscard]] double at(std::span<const double> point, const Derivative& derivative) const;
  [[nodiscard]] std::uint64_t id() const { return id_; }

 private:
  std::vector<std::vector<double>> lines_;
  std::vector<double> values_;
  std::uint64_t id_;
};

}  // namespace pdetrial::problems
