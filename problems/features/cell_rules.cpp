#include "problems/features/cell_rules.hpp"

#include <algorithm>
#include <set>

namespace pdetrial::problems {
namespace {

/// Whether two boxes share some volume along the first axes. A flat one need only touch the other.
bool meet(const Box& one, const Box& other, int axes) {
  for (int axis = 0; axis < axes; ++axis) {
    const double shared = std::min(one.upper[axis], other.upper[axis]) - std::max(one.lower[axis], other.lower[axis]);
    if (shared < 0 || (shared == 0 && !one.is_flat(axis) && !other.is_flat(axis))) return false;
  }
  return true;
}

/// The cuts of a scan at which most happens: its crossings, and those around its shortest pieces.
std::vector<double> main_cuts(const Scan& line) {
  constexpr double longest_beside_shortest = 6;
  std::vector<double> kept;
  for (const Scan::Crossing& crossing : line.crossings) kept.push_back(crossing.position);
  const std::vector<double>& cuts = line.cuts;
  if (cuts.size() == kept.size() + 2) return kept;
  double shortest = HUGE_VAL;
  for (std::size_t i = 1; i < cuts.size(); ++i) shortest = std::min(shortest, cuts[i] - cuts[i - 1]);
  for (std::size_t i = 1; i + 1 < cuts.size(); ++i) {
    if (std::min(cuts[i] - cuts[i - 1], cuts[i + 1] - cuts[i]) <= longest_beside_shortest * shortest)
      kept.push_back(cuts[i]);
  }
  return kept;
}

}  // namespace

CellRules::CellRules(Region region, Features features, bool in_space_only)
    : region_(std::move(region)),
      features_(std::move(features)),
      axes_(in_space_only ? region_.domain().space_dimension() : region_.domain().dimension()) {}

Box CellRules::integrated(const Box& cell) const {
  return axes_ == cell.dimension() ? cell : cell.with(axes_, cell.lower[axes_], cell.lower[axes_]);
}

std::vector<Box> CellRules::cells(int pieces) const {
  std::vector<const Box*> limits;
  for (const Box& cell : features_.cells) limits.push_back(&cell);
  for (const Extended& feature : features_.extended) {
    if (feature.moves && axes_ < region_.box().dimension()) continue;
    for (const Box& box : feature.crossed) limits.push_back(&box);
  }
  std::vector<const Joint*> joints;
  for (const Joint& joint : features_.joints) joints.push_back(&joint);
  std::vector<Box> cells;
  divide(region_.box(), std::move(limits), std::move(joints), 1.3 / pieces, cells);
  return cells;
}

void CellRules::divide(const Box& cell, std::vector<const Box*> limits, std::vector<const Joint*> joints,
                       double largest_share, std::vector<Box>& cells) const {
  if (region_.overlap(cell) == Overlap::none) return;
  std::erase_if(limits, [&](const Box* limit) { return !meet(*limit, cell, axes_); });
  std::erase_if(joints, [&](const Joint* joint) {
    const int axis = joint->axis;
    const double hair = 1e-13 * std::abs(joint->position());
    return axis >= axes_ || joint->position() <= cell.lower[axis] + hair ||
           joint->position() >= cell.upper[axis] - hair || !meet(joint->piece, cell, axes_);
  });
  const auto cut = [&](int axis, double position) {
    for (const Box& part : cell.cut(axis, position)) divide(part, limits, joints, largest_share, cells);
  };
  if (!joints.empty()) return cut(joints[0]->axis, joints[0]->position());

  // Among the axes along which the cell is too wide, the widest. That keeps cells small across a bump, and long along a
  // layer.
  ByAxis allowed = largest_share * region_.box().widths();
  for (const Box* limit : limits) allowed = (limit->widths() > 0).select(allowed.min(1.3 * limit->widths()), allowed);
  const ByAxis too_wide = (cell.widths() > allowed).select(integrated(cell).shares_of(region_.box()), 0);
  if (int axis = 0; too_wide.maxCoeff(&axis) > 0) return cut(axis, cell.off_centre(axis));
  cells.push_back(cell);
}

CellRules::Tracing CellRules::tracing_of(const Box& cell) const {
  Tracing tracing;
  ByAxis steepness = ByAxis::Zero(axes_);
  for (const Extended& feature : features_.extended) {
    if (!feature.is_traced || (feature.moves && axes_ < cell.dimension())) continue;
    for (const Detector::Finding& finding : feature.detector->examine(cell)) {
      if (finding.cause != feature.cause) continue;
      const ByAxis sweep = finding.sweep.head(axes_).min(1e300);
      if (sweep.maxCoeff() > 0) steepness += sweep / sweep.maxCoeff();
      if (std::ranges::count(tracing.detectors, feature.detector.get()) == 0)
        tracing.detectors.push_back(feature.detector.get());
    }
  }
  if (steepness.maxCoeff() > 0) {
    steepness.maxCoeff(&tracing.axis);
  } else {
    tracing.detectors.clear();
  }
  return tracing;
}

bool CellRules::is_plain(const Box& cell) const {
  return region_.overlap(cell) == Overlap::whole && tracing_of(cell).detectors.empty();
}

std::vector<Box> CellRules::strips_of(const Box& cell, const Tracing& tracing) const {
  if (tracing.detectors.empty()) return {cell};
  std::vector<int> others;
  for (int axis = 0; axis < axes_; ++axis) {
    if (axis != tracing.axis && !cell.is_flat(axis)) others.push_back(axis);
  }
  if (others.size() != 1) return {cell};
  const int across = others[0];
  std::set<double> cuts{cell.lower[across], cell.upper[across]};
  for (const double end : {cell.lower[tracing.axis], cell.upper[tracing.axis]}) {
    for (const Detector* detector : tracing.detectors)
      std::ranges::copy(main_cuts(scan(*detector, cell.with(tracing.axis, end, end), across)),
                        std::inserter(cuts, cuts.end()));
  }
  std::vector<Box> strips;
  for (auto cut = cuts.begin(); std::next(cut) != cuts.end(); ++cut)
    strips.push_back(cell.with(across, *cut, *std::next(cut)));
  return strips;
}

Rule CellRules::along_lines(const Box& cell, const Tracing& tracing, const Rule& unit) const {
  const int axis = tracing.axis;
  const auto [starts, lengths] = region_.chords(integrated(cell), axis, unit);
  std::vector<Rule> pieces{{Matrix(0, cell.dimension()), Vector()}};
  for (Index chord = 0; chord < lengths.size(); ++chord) {
    Box line = cell;
    line.lower.head(axes_) = line.upper.head(axes_) = starts.points.row(chord).head(axes_);
    line.upper[axis] += lengths[chord];
    std::vector<double> cuts{line.lower[axis], line.upper[axis]};
    for (const Detector* detector : tracing.detectors)
      std::ranges::copy(scan(*detector, line, axis).cuts, std::back_inserter(cuts));
    std::ranges::sort(cuts);
    for (std::size_t i = 1; i < cuts.size(); ++i) {
      if (cuts[i] == cuts[i - 1]) continue;
      const Rule along = stretched(unit, cuts[i - 1], cuts[i]);
      Rule& piece = pieces.emplace_back(starts.points.row(chord).replicate(unit.weights.size(), 1),
                                        starts.weights[chord] * along.weights);
      piece.points.col(axis) = along.points;
    }
  }
  return joined(pieces);
}

Rule CellRules::rule(const Box& cell, const Rule& unit) const {
  const Overlap overlap = region_.overlap(cell);
  if (overlap == Overlap::none) return {Matrix(0, axes_), Vector()};
  const Tracing tracing = tracing_of(cell);
  const bool plain = overlap == Overlap::whole && tracing.detectors.empty();
  std::vector<Rule> parts;
  for (const Box& strip : strips_of(cell, tracing))
    parts.push_back(plain ? stretched(unit, integrated(strip)) : along_lines(strip, tracing, unit));
  Rule result = region_.in_coordinates(parts.size() == 1 ? std::move(parts[0]) : joined(parts));
  result.points.conservativeResize(Eigen::NoChange, axes_);
  return result;
}

Rule CellRules::rule(const std::vector<Box>& cells, const Rule& unit) const {
  std::vector<Rule> rules(cells.size());
#pragma omp parallel for schedule(dynamic) if (!features_.extended.empty() || cells.size() > 1000)
  for (std::size_t i = 0; i < cells.size(); ++i) rules[i] = rule(cells[i], unit);
  return joined(rules);
}

}  // namespace pdetrial::problems
