// Prints problems/catalog/burgers.csv.
#include <fmt/format.h>

#include "problems/geometry/quadrature.hpp"
#include "tools/cole_hopf.hpp"

int main() {  // NOLINT(bugprone-exception-escape)
  using namespace pdetrial;
  problems::Rule across = problems::gauss(128, -1, 1);
  // x = sinh(6 s)/sinh(6) puts a quarter of the points within the front, which is 0.02 wide.
  constexpr double grading = 6;
  across.weights.array() *= grading * (grading * across.points.col(0).array()).cosh() / std::sinh(grading);
  across.points = (grading * across.points.array()).sinh() / std::sinh(grading);
  const auto [points, weights] = problems::product({across, problems::gauss(32)});
  fmt::print("x,t,weight,u\n");
  for (Index i = 0; i < weights.size(); ++i) {
    fmt::print("{:.14g},{:.14g},{:.9g},{:.13g}\n", points(i, 0), points(i, 1), weights[i],
               tools::cole_hopf(points(i, 0), points(i, 1), 0.01 / std::numbers::pi));
  }
}
