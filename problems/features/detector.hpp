#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "problems/symbolic/bounds.hpp"

namespace pdetrial::problems {

/// Tells from bounds whether a datum may do something on a box that a few points there would miss.
///
/// Sums and products of a few smooth terms hide nothing. Whatever is thin comes from one of a few functions, when its
/// argument sweeps a wide range: the bump in 1 + exp(-((x - 0.3)/1e-5)^2) shows on any box around 0.3, since the
/// argument runs from 0 to far below. Each such use of a function is a `Cause`. It is resolved on a box once its
/// argument's range is short, or once it can hardly move the datum there. Its height does not matter.
class Detector {
 public:
  enum class Kind : std::uint8_t {
    jump,    // a comparison, or the cut of atan2
    kink,    // abs, and so min and max
    growth,  // exp, a quotient or a high power: a bump, a layer or a pole
    front,   // tanh, erf, atan
    wave,    // sin, cos
    angle,   // atan2
    table,   // a field
  };

  struct Cause {
    Kind kind;
    /// Places among the bounds' nodes: the argument that sweeps, and the functions of it.
    int argument;
    std::vector<int> results;
    /// The most that it moves the datum by on any box on which it is resolved. Its tails are judged against this.
    double peak = 0;
  };

  /// A cause that a box does not resolve.
  struct Finding {
    int cause;
    /// How far its argument changes along each axis.
    ByAxis sweep;
    /// For a jump or kink: whether it is known to be one plane across the one axis along which the argument changes.
    bool is_plane;
  };

  /// `datum` is an expression in the axes alone, and `whole` the box on which it is studied.
  Detector(const Expr& datum, Box whole);

  [[nodiscard]] const Box& whole() const { return whole_; }
  [[nodiscard]] const std::vector<Cause>& causes() const { return causes_; }
  [[nodiscard]] const Expr& argument_of(int cause) const { return bounds_.nodes()[causes_[cause].argument].expression; }

  /// The unresolved causes, innermost first.
  [[nodiscard]] std::vector<Finding> examine(const Box& box) const;
  /// The same, while it learns the datum's mean size and the causes' peaks. Coarse boxes should come first.
  std::vector<Finding> explore(const Box& box);

  /// Where along an axis a plane finding's argument changes sign; nothing if it does not after all.
  [[nodiscard]] std::optional<double> locate(int cause, const Box& box, int axis) const;

 private:
  struct Reading {
    std::vector<Finding> findings;
    /// By cause: how far it moves the datum, if it is fully resolved.
    std::vector<double> resolved_effects;
    double at_centre;
  };

  void add_cause(Kind kind, const Expr& argument, const Expr& result);
  [[nodiscard]] Reading read(const Box& box) const;
  /// The share of the whole box's volume, along the axes on which this one is not flat.
  [[nodiscard]] double share_of(const Box& box) const;

  Bounds bounds_;
  int root_;
  Box whole_;
  std::vector<Cause> causes_;
  /// A lower estimate of the datum's mean absolute value.
  double size_ = 0;
};

}  // namespace pdetrial::problems
