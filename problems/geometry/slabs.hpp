#pragma once

#include "problems/geometry/curves.hpp"

/// Integration inside an outline. It is cut into slabs, within which the outline is smooth, and those into lines.
namespace pdetrial::problems {

/// Whether a curve passes through the inside of a cell's rectangle in x and y.
bool enters(const Curve& curve, const Box& cell);

/// A Gauss rule with about `count` points along each of the bounding box's `widths`.
Rule rule_inside(const Outline& curves, const ByAxis& widths, int count);

/// As `Shape::chords`.
Chords chords_inside(const Outline& outline, const Box& cell, int axis, const Rule& unit);

}  // namespace pdetrial::problems
