#pragma once

#include <functional>

#include "tests/support/support.hpp"

/// True errors, from answers and quadrature that owe nothing to the scorer.
namespace pdetrial::tests {

/// A place towards which panels shrink, down to a share of `width`.
struct Spot {
  double position;
  double width;
};
using Spots = std::vector<Spot>;

struct Points {
  Matrix at;
  Vector weights;
};

/// Four Gauss points on each of `panels` even panels, which are cut further around the spots.
Points line(double lower, double upper, const Spots& spots = {}, int panels = 97);
/// Each point of `outer` after the points that `inner` gives for its first coordinate.
Points iterated(const std::function<Points(double)>& inner, const Points& outer);
Points crossed(const Points& inner, const Points& outer);
/// About the origin. `radii` gives the points along the ray at an angle.
Points polar(const std::function<Points(double angle)>& radii, int panels = 67);

/// The integral of a function from `lower`, to about 1e-14 of its size.
class Antiderivative {
 public:
  Antiderivative(std::function<double(double)> function, double lower, double upper, const Spots& spots,
                 int panels = 64);
  double operator()(double to) const;

 private:
  [[nodiscard]] double between(double from, double to) const;

  std::function<double(double)> function_;
  std::vector<double> cuts_;
  std::vector<double> sums_{0};
};

/// Of the first two coordinates.
using Formula = std::function<double(double, double)>;

struct Truth {
  Truth(Points where, std::initializer_list<Formula> unknowns);
  Truth(Points where, Matrix known) : points(std::move(where)), values(std::move(known)) {}

  Points points;
  /// A column for each of the first unknowns.
  Matrix values;
};

inline std::string trust_case(const std::string& name) {
  return source_folder / "tests/cases/trust" / (name + ".toml");
}

/// A run, with its solution if it is ok.
struct Solved {
  Json record;
  std::shared_ptr<const solvers::Solution> solution;
  std::vector<std::string> unknowns;
};
Solved solve_and_keep(const std::string& problem, const std::string& method, const Json& settings = Json::object());

/// The worst unknown's relative L2 error. One that is zero is measured against the scale that the record names, and `p`
/// about its mean.
double true_error(const Solved& run, const Truth& truth);

/// Checks that the record's error is within a tenth of the truth, or else that it has no exact solution, is marked
/// `unresolved` and holds the truth within its uncertainty.
void check_honest(const Json& record, double truth);

bool has_caveat(const Json& record, const std::string& caveat);

}  // namespace pdetrial::tests
