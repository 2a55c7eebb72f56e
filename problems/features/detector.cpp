#include "problems/features/detector.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>

#include "problems/symbolic/calculus.hpp"
#include "problems/symbolic/field.hpp"

namespace pdetrial::problems {
namespace {

using Kind = Detector::Kind;
using std::numbers::pi;

/// What a cause may add to the datum's L2 norm, as a share of the datum's mean size, and still be left unresolved.
constexpr double negligible = 1e-13;
/// The e-foldings of a growth that one box may hold near its peak. Half a Gaussian's core takes one box.
constexpr double foldings_per_box = 3;
/// Products of a higher degree, and higher powers, can be as thin as an exponential.
constexpr double highest_plain_degree = 24;

/// The comparisons' two sides, as one argument each.
std::vector<Expr> with_levels(const Expr& datum) {
  std::vector<Expr> roots{datum};
  for (const Expr& test : find_all({datum}, Op::less)) roots.push_back(test[0] - test[1]);
  return roots;
}

double foldings(const Interval& range) {
  return range.width() == 0 ? 0 : std::log(range.magnitude() / range.distance_from_zero());
}

double table_excess(const Expr& table, const Enclosure& values) {
  constexpr double least_share_of_spread = 1e-3;  // below this lie the table's last digits
  constexpr double rises_per_box = 5;
  if (values.range.width() <= least_share_of_spread * table.data()->spread()) return 0;
  double rise = 0;
  for (const Interval& change : values.change) rise = std::max(rise, 2 * change.magnitude());
  return rise / values.range.width() / rises_per_box;
}

/// How many times too large the box is for a function; at most 1 where it resolves it.
double excess_of(Kind kind, const Expr& function, const Enclosure& argument, const Enclosure& result) {
  const Interval& range = argument.range;
  switch (kind) {
    case Kind::jump:
    case Kind::kink:
      return range.has_both_signs() ? HUGE_VAL : 0;
    case Kind::front:
      return range.width() / (3 + 2 * range.distance_from_zero());
    case Kind::wave:
      return range.width() / (2.1 * pi);
    case Kind::table:
      return table_excess(function, result);
    case Kind::angle:
    case Kind::growth:
      break;
  }
  if (function.op() == Op::exp) return range.width() / foldings_per_box;
  if (function.op() == Op::sinh || function.op() == Op::cosh) return range.width() / (2 * foldings_per_box);
  if (function.op() == Op::tan) return std::log1p(result.range.width()) / foldings_per_box;
  return foldings(function.op() == Op::divide ? range : result.range) / foldings_per_box;
}

/// The same for atan2(y, x), which jumps across the negative x axis, and turns quickly near the origin.
double excess_of_angle(Kind kind, const Interval& y, const Interval& x) {
  if (kind == Kind::jump) return y.has_both_signs() && x.lower < 0 ? HUGE_VAL : 0;
  return std::hypot(y.width(), x.width()) / (3 * std::hypot(y.distance_from_zero(), x.distance_from_zero()));
}

/// The share of a node's range that one operand's range can account for.
double share_from(const Expr& e, int operand, const Interval& a, const Interval& b, const Interval& result) {
  const Interval& own = operand == 0 ? a : b;
  if (own.width() == 0) return 0;
  const bool is_arithmetic =
      e.op() == Op::add || e.op() == Op::subtract || e.op() == Op::multiply || e.op() == Op::divide;
  if (!is_arithmetic) return 1;
  const double share = slope_of(e.op(), operand, a, b, result).magnitude() * own.width() / result.width();
  return share < 1 ? share : 1;
}

/// For each node, about how far its changes over the box move the root.
std::vector<double> effects_of(const Bounds& bounds, const std::vector<Enclosure>& enclosures, int root) {
  std::vector<double> effects(enclosures.size());
  effects[root] = enclosures[root].range.width();
  for (int place = root; place >= 0; --place) {
    const auto& [e, operands] = bounds.nodes()[place];
    const auto count = static_cast<int>(e.operands().size());
    if (effects[place] == 0 || count == 0) continue;
    const Interval& first = enclosures[operands[0]].range;
    const Interval& last = enclosures[operands[count - 1]].range;
    for (int operand = 0; operand < count; ++operand) {
      double share = 1;
      if (e.op() == Op::select) {
        const bool passed_over = (operand == 1 && first.is_zero()) || (operand == 2 && first.distance_from_zero() > 0);
        share = passed_over || enclosures[operands[operand]].range.width() == 0 ? 0 : 1;
      } else if (e.op() != Op::field) {
        share = share_from(e, operand, first, last, enclosures[place].range);
      }
      if (share > 0) effects[operands[operand]] = std::max(effects[operands[operand]], share * effects[place]);
    }
  }
  return effects;
}

/// A box without its faces, on which a joint may lie.
Box opened(const Box& box, const Box& whole) {
  const ByAxis hair = (1e-14 * whole.lower.abs().max(whole.upper.abs())).min(box.widths() / 4);
  return {box.lower + hair, box.upper - hair};
}

Detector::Finding finding_of(int cause, Kind kind, const Enclosure& argument, int dimension) {
  Detector::Finding finding{.cause = cause, .sweep = ByAxis(dimension), .is_plane = false};
  bool monotone = argument.continuous;
  for (int axis = 0; axis < dimension; ++axis) {
    finding.sweep[axis] = argument.change[axis].magnitude();
    monotone = monotone && !argument.change[axis].has_both_signs();
  }
  finding.is_plane = (kind == Kind::jump || kind == Kind::kink) && monotone && (finding.sweep > 0).count() == 1;
  return finding;
}

}  // namespace

Detector::Detector(const Expr& datum, Box whole)
    : bounds_(with_levels(datum)), root_(bounds_.place_of(datum)), whole_(std::move(whole)) {
  std::vector<double> degrees(root_ + 1, 1);
  for (int place = 0; place <= root_; ++place) {
    const auto& [e, operands] = bounds_.nodes()[place];
    // clang-format off
    switch (e.op()) {
      case Op::constant: degrees[place] = 0; break;
      case Op::add: case Op::subtract: degrees[place] = std::max(degrees[operands[0]], degrees[operands[1]]); break;
      case Op::multiply: degrees[place] = degrees[operands[0]] + degrees[operands[1]]; break;
      case Op::less: add_cause(Kind::jump, e[0] - e[1], e); break;
      case Op::abs: add_cause(Kind::kink, e[0], e); break;
      case Op::exp: case Op::sinh: case Op::cosh: case Op::tan: add_cause(Kind::growth, e[0], e); break;
      case Op::divide: add_cause(Kind::growth, e[1], e); break;
      case Op::tanh: case Op::erf: case Op::atan: add_cause(Kind::front, e[0], e); break;
      case Op::sin: case Op::cos: add_cause(Kind::wave, e[0], e); break;
      case Op::atan2: add_cause(Kind::jump, e[0], e); add_cause(Kind::angle, e, e); break;
      case Op::field: add_cause(Kind::table, e, e); break;
      default: break;
    }
    // clang-format on
    if (e.op() == Op::power && e[1].is_constant()) degrees[place] = e[1].value() * degrees[operands[0]];
    const bool is_power = e.op() == Op::power || (e.op() == Op::multiply && e[0] == e[1]);
    if (e.op() == Op::power && !e[1].is_constant()) {
      add_cause(Kind::growth, e, e);
    } else if (is_power && (degrees[place] < 0 || degrees[place] > highest_plain_degree)) {
      add_cause(Kind::growth, e[0], e);
      degrees[place] = 1;
    }
  }
}

void Detector::add_cause(Kind kind, const Expr& argument, const Expr& result) {
  if (argument.is_constant()) return;
  const int place = bounds_.place_of(argument);
  auto same =
      std::ranges::find_if(causes_, [&](const Cause& cause) { return cause.kind == kind && cause.argument == place; });
  if (same == causes_.end()) same = causes_.insert(same, {.kind = kind, .argument = place, .results = {}});
  same->results.push_back(bounds_.place_of(result));
}

double Detector::share_of(const Box& box) const { return (box.widths() > 0).select(box.shares_of(whole_), 1).prod(); }

Detector::Reading Detector::read(const Box& box) const {
  thread_local std::vector<Enclosure> enclosures;
  bounds_.enclose(opened(box, whole_), enclosures);
  const std::vector<double> effects = effects_of(bounds_, enclosures, root_);
  const double least_effect = negligible * size_ / std::sqrt(share_of(box));
  Reading reading{.findings = {},
                  .resolved_effects = std::vector<double>(causes_.size()),
                  .at_centre = enclosures[root_].at_centre};
  for (int index = 0; index < std::ssize(causes_); ++index) {
    const Cause& cause = causes_[index];
    double effect = 0;
    double excess = 0;
    for (const int result : cause.results) {
      if (effects[result] <= least_effect) continue;
      effect = std::max(effect, effects[result]);
      const auto& [function, operands] = bounds_.nodes()[result];
      excess = std::max(excess,
                        function.op() == Op::atan2
                            ? excess_of_angle(cause.kind, enclosures[operands[0]].range, enclosures[operands[1]].range)
                            : excess_of(cause.kind, function, enclosures[cause.argument], enclosures[result]));
    }
    if (excess <= 1) {
      reading.resolved_effects[index] = std::isfinite(effect) ? effect : 0;
      continue;
    }
    // The further a box lies down the tail of a bump, the more of the tail it may hold.
    const double depth = cause.kind == Kind::growth && cause.peak > effect ? std::log(cause.peak / effect) : 0;
    if (excess > 1 + depth * depth / 8)
      reading.findings.push_back(finding_of(index, cause.kind, enclosures[cause.argument], box.dimension()));
  }
  return reading;
}

std::vector<Detector::Finding> Detector::examine(const Box& box) const { return read(box).findings; }

std::vector<Detector::Finding> Detector::explore(const Box& box) {
  Reading reading = read(box);
  if (std::isfinite(reading.at_centre)) size_ = std::max(size_, std::abs(reading.at_centre) * share_of(box));
  for (std::size_t index = 0; index < causes_.size(); ++index)
    causes_[index].peak = std::max(causes_[index].peak, reading.resolved_effects[index]);
  return std::move(reading.findings);
}

std::optional<double> Detector::locate(int cause, const Box& box, int axis) const {
  std::vector<Enclosure> enclosures;
  const auto level_at = [&](double position) {
    bounds_.enclose(Box{box.centre(), box.centre()}.with(axis, position, position), enclosures);
    return enclosures[causes_[cause].argument].at_centre;
  };
  const Box open = opened(box, whole_);
  double lower = open.lower[axis];
  double upper = open.upper[axis];
  double at_lower = level_at(lower);
  double at_upper = level_at(upper);
  if (!((at_lower < 0 && at_upper > 0) || (at_lower > 0 && at_upper < 0))) return std::nullopt;
  // Secants, which hit a straight level at once, take turns with bisection, which is sure.
  for (int step = 0; step < 200 && at_lower != 0 && at_upper != 0 && std::nextafter(lower, upper) < upper; ++step) {
    const double guess = std::lerp(lower, upper, step % 3 == 2 ? 0.5 : at_lower / (at_lower - at_upper));
    const double position = std::isfinite(guess)
                                ? std::clamp(guess, std::nextafter(lower, upper), std::nextafter(upper, lower))
                                : std::midpoint(lower, upper);
    const double level = level_at(position);
    if ((level < 0) == (at_lower < 0)) {
      lower = position;
      at_lower = level;
    } else {
      upper = position;
      at_upper = level;
    }
  }
  return std::abs(at_lower) < std::abs(at_upper) ? lower : upper;
}

}  // namespace pdetrial::problems
