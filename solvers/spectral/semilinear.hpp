#pragma once

#include <map>
#include <optional>
#include <vector>

#include "problems/problem.hpp"
#include "solvers/spectral/waves.hpp"

namespace pdetrial::spectral {

using problems::Expr;

/// A problem on a periodic box as u_t = L u + N for each unknown. L has constant coefficients, so it acts on each wave
/// alone, and the remainder N has no derivative as high as L's.
struct Semilinear {
  struct Unknown {
    /// The coefficients of L.
    std::map<problems::Derivative, double> linear;
    Expr remainder;
    Expr initial;
    /// N is this derivative of `remainder`.
    problems::Derivative outer{};
  };
  std::vector<Unknown> unknowns;
  /// Whether products of derivatives are formed on half as many points again, so that their short waves do not fold
  /// back and feed themselves.
  bool dealiases = false;

  /// A column for each unknown's L.
  [[nodiscard]] Spectrum symbols(const Waves& waves) const;
  /// The points along an axis on which N is formed for waves up to `highest`, and the most waves that those hold.
  [[nodiscard]] int points_for(int highest) const { return fast_size(dealiases ? 3 * highest + 1 : 2 * highest + 2); }
  [[nodiscard]] int highest_on(int points) const { return dealiases ? (points - 1) / 3 : points / 2 - 1; }
};

/// Nothing where the problem has no such form, or its data are not smooth in space.
std::optional<Semilinear> as_semilinear(const problems::Problem& problem);

/// Forms the remainders at even points.
class Remainder {
 public:
  /// From a state on the waves `from` to amplitudes on `onto`.
  Remainder(const Semilinear& form, Waves from, Waves onto, const Counts& points);

  void operator()(const Spectrum& state, double time, Spectrum& result);
  [[nodiscard]] Index points() const { return transforms_[0].size(); }

 private:
  struct Jet {
    int unknown;
    /// Empty for the unknown itself.
    Eigen::ArrayXcd symbol;
  };

  /// Calls `use(transform, i)` for each i below `count`.
  template <class Use>
  void for_each_field(Index count, const Use& use);

  Waves from_;
  Waves onto_;
  /// One for each thread.
  std::vector<Transform> transforms_;
  std::vector<Jet> jets_;
  /// By unknown, that of its outer derivative. Empty with none.
  std::vector<Eigen::ArrayXcd> outer_symbols_;
  bool uses_time_ = false;
  /// Its inputs are the jets, the time, and what depends on position alone.
  problems::Program program_;
  Matrix inputs_;
  Matrix outputs_;
};

}  // namespace pdetrial::spectral
