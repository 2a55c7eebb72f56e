#include "solvers/numerics/spacing.hpp"

#include <algorithm>
#include <cmath>

#include "problems/geometry/region.hpp"

namespace pdetrial::numerics {
namespace {

using problems::Axis;
using problems::Box;

/// An interval along an axis in which no piece may be longer than `length`. Pieces grow with their distance from it.
struct Zone {
  double lower;
  double upper;
  double length;

  [[nodiscard]] double longest_piece(double from, double to) const {
    return 1.3 * length + 2 * std::max({lower - to, from - upper, 0.0});
  }
};

/// Without those so close to each other or to an end that a cell between them would be lost to rounding.
std::vector<double> well_apart(const std::vector<double>& positions, const Axis& range, double least_share) {
  const double margin = least_share * range.length();
  std::vector<double> kept;
  for (const double position : positions) {
    if (position > (kept.empty() ? range.lower : kept.back()) + margin && position < range.upper - margin)
      kept.push_back(position);
  }
  return kept;
}

/// Adds the upper end of each piece of an interval, which is cut at `middle`, a share of it, until the zones allow it.
void add_pieces(double from, double to, const std::vector<Zone>& zones, double middle, std::vector<double>& ends) {
  const auto forbids = [&](const Zone& zone) { return to - from > zone.longest_piece(from, to); };
  if (std::ranges::none_of(zones, forbids)) return ends.push_back(to);
  const double cut = std::lerp(from, to, middle);
  add_pieces(from, cut, zones, middle, ends);
  add_pieces(cut, to, zones, middle, ends);
}

std::vector<double> piece_ends(const Axis& range, std::vector<double> joints, const std::vector<Zone>& zones,
                               double middle) {
  joints.push_back(range.upper);
  std::vector<double> ends;
  for (const double joint : joints) add_pieces(ends.empty() ? range.lower : ends.back(), joint, zones, middle, ends);
  return ends;
}

void add_cells(GridLine& line, double end, int cells) {
  const double start = line.positions.back();
  for (int i = 1; i <= cells; ++i) line.positions.push_back(std::lerp(start, end, static_cast<double>(i) / cells));
  line.breaks.push_back(line.breaks.back() + cells);
}

/// Shares out about `cells` among the pieces by their lengths, but gives each at least `least_cells`.
GridLine shared_out(const Axis& range, const std::vector<double>& ends, int cells, int least_cells) {
  GridLine line{.positions = {range.lower}, .breaks = {0}};
  int given = 0;
  for (const double end : ends) {
    const int due = static_cast<int>(std::lround(cells * (end - range.lower) / range.length()));
    add_cells(line, end, std::max(ends.size() > 1 ? least_cells : 1, due - given));
    given = due;
  }
  return line;
}

}  // namespace

std::optional<double> piece_for_layers(const problems::Extended& feature, int axis, const problems::Domain& domain) {
  constexpr double most_pieces = 8000;
  const double length = feature.thickness[axis];
  const bool is_layered = domain.is_box() && domain.space_dimension() > 1 && !feature.moves &&
                          feature.thickness.isFinite().count() == 1 && std::isfinite(length);
  return is_layered && length * most_pieces > domain.axes[axis].length() ? std::optional(length) : std::nullopt;
}

Spacing::Spacing(const problems::Problem& problem, int grid, std::optional<Grading> grading)
    : problem_(problem),
      grid_(grid),
      grading_(grading),
      features_(grading ? features_of(problem) : features_in(problem.equations, problems::Region(problem.domain))) {}

std::vector<double> Spacing::interfaces(int axis) const {
  return well_apart(features_.joints_across(axis, !grading_), domain().axes[axis], 1e-9);
}

std::vector<Box> Spacing::spots() const {
  if (!grading_ || !grading_->follows_features) return {};
  std::vector<Box> boxes = features_.cells;
  const Box whole = problems::Region(domain()).box();
  for (const problems::Extended& feature : features_.extended) {
    std::ranges::copy_if(feature.crossed, std::back_inserter(boxes),
                         [&](const Box& box) { return is_compact(box, whole); });
  }
  return boxes;
}

double Spacing::even_cell(int axis) const { return grid_spacing(domain(), axis, grid_); }

GridLine Spacing::graded_line(int axis, int cells_per_piece) const {
  const Axis& range = domain().axes[axis];
  const bool is_time = axis == domain().time_axis();
  std::vector<Zone> zones{{range.lower, range.upper, range.length() / grading_->pieces}};
  for (const Box& spot : spots()) {
    if (!spot.is_flat(axis)) zones.push_back({spot.lower[axis], spot.upper[axis], spot.widths()[axis]});
  }
  for (const problems::Extended& feature : features_.extended) {
    const auto length = grading_->follows_features ? piece_for_layers(feature, axis, domain()) : std::nullopt;
    if (length) zones.push_back({range.lower, range.upper, *length});
  }
  const auto shrink_towards = [&](double position, double share) {
    zones.push_back({position, position, share * range.length()});
  };
  const std::vector<double> jumps = well_apart(features_.joints_across(axis, true), range, 1e-9);
  const double at_jumps = is_time ? grading_->at_start : grading_->at_joints;
  for (std::size_t i = 0; i < jumps.size(); ++i) {
    // A short pulse is answered on the scale of its own length.
    const double gap = std::min(jumps[i] - (i > 0 ? jumps[i - 1] : range.lower),
                                (i + 1 < jumps.size() ? jumps[i + 1] : range.upper) - jumps[i]);
    shrink_towards(jumps[i], at_jumps < 1 ? std::min(at_jumps, gap / range.length() / (is_time ? 16 : 2)) : 1);
  }
  if (is_time) shrink_towards(range.lower, grading_->at_start);
  for (const double side : {range.lower, range.upper}) {
    if (!is_time && !range.periodic) shrink_towards(side, grading_->at_sides);
  }
  for (Zone& zone : zones) zone.length = std::max(zone.length, 1e-10 * range.length());
  // Uneven pieces in space make the grid unlike any run's. Even ones in time share their factorisations.
  const double middle = is_time ? 0.5 : Box{problems::ByAxis::Zero(1), problems::ByAxis::Ones(1)}.off_centre(0);
  GridLine line{.positions = {range.lower}, .breaks = {0}};
  for (const double end : piece_ends(range, interfaces(axis), zones, middle)) add_cells(line, end, cells_per_piece);
  return line;
}

GridLine Spacing::line(int axis, int least_cells) const {
  const Axis& range = domain().axes[axis];
  if (grading_ && domain().is_box()) return graded_line(axis, (grid_ - 1) / grading_->pieces);
  const int cells = static_cast<int>(std::lround(range.length() / even_cell(axis)));
  return shared_out(range, piece_ends(range, interfaces(axis), {}, 0.5), cells, least_cells);
}

Spacing::TimeLevels Spacing::time_levels(int steps, int least_steps) const {
  constexpr double longest_pulse = 1.0 / 16;
  const int axis = domain().time_axis();
  const Axis& range = domain().axes[axis];
  TimeLevels levels;
  std::vector<double> joints;
  if (grading_) {
    joints = interfaces(axis);
    levels.line = graded_line(axis, steps / grading_->pieces);
  } else {
    const problems::Features features = features_of(problem_);
    joints = well_apart(features.joints_across(axis, false), range, 1e-13);
    std::vector<Zone> pulses;
    for (const Box& cell : features.cells) {
      const double share = cell.widths()[axis] / range.length();
      if (share > 0 && share < longest_pulse)
        pulses.push_back({cell.lower[axis], cell.upper[axis], cell.widths()[axis] / 2});
    }
    const std::vector<double> ends = piece_ends(range, joints, pulses, 0.5);
    // More steps resolve a pulse better too, and at most double in number for it.
    const double for_a_pulse =
        pulses.empty() ? 0 : steps * std::min(longest_pulse, 1.0 / static_cast<double>(ends.size()));
    levels.line = shared_out(range, ends, steps, std::max(least_steps, static_cast<int>(for_a_pulse)));
  }
  for (const int end : levels.line.breaks) {
    if (std::ranges::binary_search(joints, levels.line.positions[end])) levels.joints.push_back(end);
  }
  return levels;
}

}  // namespace pdetrial::numerics
