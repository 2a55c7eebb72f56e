#include "problems/field.hpp"

#include <algorithm>
#include <array>

#include "problems/hash.hpp"

namespace pdetrial::problems {

Field::Field(std::vector<std::vector<double>> lines, std::vector<double> values)
    : lines_(std::move(lines)), values_(std::move(values)), id_(hash_of(values_)) {
  for (const auto& line : lines_) id_ = hash_of(line, id_);
}

double Field::at(std::span<const double> point, const Derivative& derivative) const {
  std::array<double, 16> weights{1};  // of the corners of the cell around the point
  std::array<std::size_t, 16> offsets{};
  std::size_t corners = 1;
  std::size_t stride = 1;
  for (int axis = 0; axis < std::ssize(lines_); ++axis) {
    const auto& line = lines_[axis];
    const auto cell = std::upper_bound(line.begin() + 1, line.end() - 1, point[axis]) - line.begin() - 1;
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
