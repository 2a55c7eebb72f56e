#include "problems/symbolic/field.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "core/hash.hpp"

namespace pdetrial::problems {

Field::Field(std::vector<std::vector<double>> lines, std::vector<double> values)
    : lines_(std::move(lines)),
      values_(std::move(values)),
      spread_(std::ranges::max(values_) - std::ranges::min(values_)),
      id_(hash_of(values_)) {
  for (const auto& line : lines_) id_ = hash_of(line, id_);
}

std::size_t Field::cell_at(int axis, double position) const {
  const auto& line = lines_[axis];
  return std::upper_bound(line.begin() + 1, line.end() - 1, position) - line.begin() - 1;
}

Field::Extremes Field::extremes(std::span<const Interval> box) const {
  const Interval empty{HUGE_VAL, -HUGE_VAL};
  Extremes result{empty, {empty, empty, empty, empty}};
  const std::size_t axes = lines_.size();
  std::array<std::size_t, 4> first{};
  std::array<std::size_t, 4> last{};
  std::array<std::size_t, 4> strides{};
  for (std::size_t axis = 0; axis < axes; ++axis) {
    first[axis] = cell_at(static_cast<int>(axis), box[axis].lower);
    last[axis] = cell_at(static_cast<int>(axis), box[axis].upper) + 1;
    strides[axis] = axis == 0 ? 1 : strides[axis - 1] * lines_[axis - 1].size();
  }
  for (std::array node = first; node[axes - 1] <= last[axes - 1];) {
    const std::size_t place = std::inner_product(node.begin(), node.end(), strides.begin(), std::size_t{0});
    result.values = hull(result.values, Interval::of(values_[place]));
    for (std::size_t axis = 0; axis < axes; ++axis) {
      if (node[axis] == last[axis]) continue;
      const double run = lines_[axis][node[axis] + 1] - lines_[axis][node[axis]];
      result.slopes[axis] =
          hull(result.slopes[axis], Interval::of((values_[place + strides[axis]] - values_[place]) / run));
    }
    ++node[0];
    for (std::size_t axis = 0; axis + 1 < axes && node[axis] > last[axis]; ++axis) {
      node[axis] = first[axis];
      ++node[axis + 1];
    }
  }
  return result;
}

double Field::at(std::span<const double> point, const Derivative& derivative) const {
  std::array<double, 16> weights{1};  // of the corners of the cell around the point
  std::array<std::size_t, 16> offsets{};
  std::size_t corners = 1;
  std::size_t stride = 1;
  for (int axis = 0; axis < std::ssize(lines_); ++axis) {
    const auto& line = lines_[axis];
    const std::size_t cell = cell_at(axis, point[axis]);
    const double width = line[cell + 1] - line[cell];
    const bool differentiated = std::ranges::count(derivative, axis) > 0;
    const double upper = differentiated ? 1 / width : (point[axis] - line[cell]) / width;
    for (std::size_t corner = 0; corner < corners; ++corner) {
      offsets[corner] += cell * stride;
      offsets[corners + corner] = offsets[corner] + stride;
      weights[corners + corner] = weights[corner] * upper;
      weights[corner] *= differentiated ? -upper : 1 - upper;
    }
    corners *= 2;
    stride *= line.size();
  }
  double sum = 0;
  for (std::size_t corner = 0; corner < corners; ++corner) sum += weights[corner] * values_[offsets[corner]];
  return sum;
}

}  // namespace pdetrial::problems
