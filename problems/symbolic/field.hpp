#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "problems/symbolic/interval.hpp"

namespace pdetrial::problems {

/// Data tabulated on a rectangular grid, interpolated linearly along each axis.
class Field {
 public:
  /// `lines` are the rising grid coordinates of each axis, two or more; in `values` the first axis varies fastest.
  Field(std::vector<std::vector<double>> lines, std::vector<double> values);

  /// `derivative` names each axis at most once.
  [[nodiscard]] double at(std::span<const double> point, const Derivative& derivative) const;

  struct Extremes {
    Interval values;
    std::array<Interval, 4> slopes;
  };
  /// Over the cells of the table that a box touches.
  [[nodiscard]] Extremes extremes(std::span<const Interval> box) const;
  /// From the least value to the greatest.
  [[nodiscard]] double spread() const { return spread_; }
  [[nodiscard]] const std::vector<std::vector<double>>& lines() const { return lines_; }
  [[nodiscard]] const std::vector<double>& values() const { return values_; }
  [[nodiscard]] std::size_t size() const { return values_.size(); }
  [[nodiscard]] std::uint64_t id() const { return id_; }

 private:
  /// The cell along an axis that holds a position, or the nearest one.
  [[nodiscard]] std::size_t cell_at(int axis, double position) const;

  std::vector<std::vector<double>> lines_;
  std::vector<double> values_;
  double spread_;
  std::uint64_t id_;
};

}  // namespace pdetrial::problems
