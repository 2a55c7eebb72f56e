#pragma once

#include <array>
#include <unordered_map>
#include <vector>

#include "problems/symbolic/box.hpp"
#include "problems/symbolic/interval.hpp"

namespace pdetrial::problems {

/// What is known of an expression on a box.
struct Enclosure {
  Interval range;
  /// Its derivative along each axis, times half the box's width. Jumps do not count.
  std::array<Interval, max_axes> change;
  double at_centre;
  bool continuous;
};

/// Encloses expressions in the axes alone, and each of their subexpressions, on boxes.
///
/// Plain interval arithmetic takes the two x in x*x - 2*x to be unrelated, and so overestimates in proportion to the
/// box. The value at the centre plus the bounds on the slopes overestimates by the square of that. Both are used.
class Bounds {
 public:
  struct Node {
    Expr expression;
    /// Places of earlier nodes.
    std::array<int, max_axes> operands;
  };

  explicit Bounds(const std::vector<Expr>& roots);

  /// Operands come first.
  [[nodiscard]] const std::vector<Node>& nodes() const { return nodes_; }
  [[nodiscard]] int place_of(const Expr& e) const { return places_.at(e.id()); }
  /// Leaves an enclosure for each node in `result`.
  void enclose(const Box& box, std::vector<Enclosure>& result) const;

 private:
  std::vector<Node> nodes_;
  std::unordered_map<std::uint64_t, int> places_;
};

}  // namespace pdetrial::problems
