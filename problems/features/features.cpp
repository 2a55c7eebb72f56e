#include "problems/features/features.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "problems/symbolic/calculus.hpp"

namespace pdetrial::problems {
namespace {

using Finding = Detector::Finding;
using Kind = Detector::Kind;

/// No box is cut below this share of the region along an axis. What is still unresolved there is a pole.
constexpr double least_share = 1e-12;
/// Around a pole, cells are reported no smaller than this share.
constexpr double pole_share = 1.0 / 16384;
constexpr std::size_t most_pieces_in_a_line = 20'000;

/// The axis along which a finding's argument changes most; -1 where the box is too small to cut.
int axis_to_cut(const Finding& finding, const Box& box, const Box& whole) {
  const ByAxis shares = box.shares_of(whole);
  const ByAxis rounding = 1e-13 * whole.lower.abs().max(whole.upper.abs());
  const bool slopes_tell = finding.sweep.allFinite() && finding.sweep.maxCoeff() > 0;
  ByAxis urgency = finding.sweep;
  if (!slopes_tell) urgency = (finding.sweep == 0).all() ? shares : ByAxis((finding.sweep != 0).select(shares, 0));
  int axis = 0;
  urgency.maxCoeff(&axis);
  return shares[axis] > least_share && box.widths()[axis] > rounding[axis] ? axis : -1;
}

bool is_sampled_anywhere(Kind kind) { return kind == Kind::wave || kind == Kind::table; }

/// Cuts a region's box in two again and again, level by level, until it resolves one datum.
class Search {
 public:
  Search(const Expr& datum, const Region& region)
      : region_(region), whole_(region.box()), detector_(std::make_shared<Detector>(datum, whole_)) {}

  Features run() {
    if (detector_->causes().empty()) return {};
    // A bump holds a bounded number of unresolved boxes at each level. A curve holds ever more.
    const auto free_axes = (whole_.widths() > 0).count();
    const std::size_t most_for_a_bump = free_axes <= 2 ? 256 : 3000;
    while (!resolve_all_but_extended(most_for_a_bump)) continue;
    merge_cells_at_poles();
    if (features_.cells.size() == 1) features_.cells.clear();
    for (const int cause : extended_) add_extended(cause, free_axes <= 2 ? 12 : 48);
    return std::move(features_);
  }

 private:
  /// Returns false, for a fresh start, when it finds another cause to be extended.
  bool resolve_all_but_extended(std::size_t most_boxes) {
    features_ = {};
    for (std::vector<Box> level{whole_}; !level.empty();) {
      std::vector<Box> next;
      std::map<int, std::size_t> boxes_by_cause;
      for (const Box& box : level) {
        if (region_.overlap(box) == Overlap::none) continue;
        const std::optional<int> cause = cut_for_first_cause(box, next);
        if (!cause) {
          features_.cells.push_back(box);
        } else if (++boxes_by_cause[*cause] > most_boxes) {
          extended_.insert(*cause);
          return false;
        }
      }
      level = std::move(next);
    }
    return true;
  }

  /// Adds the two parts of a box to `parts`, and returns the cause for which it was cut.
  std::optional<int> cut_for_first_cause(const Box& box, std::vector<Box>& parts) {
    for (const Finding& finding : detector_->explore(box)) {
      if (extended_.contains(finding.cause)) continue;
      const int axis = axis_to_cut(finding, box, whole_);
      if (axis < 0) {
        features_.poles.push_back(box);
        return std::nullopt;
      }
      const auto position = finding.is_plane ? detector_->locate(finding.cause, box, axis) : box.off_centre(axis);
      if (!position) continue;
      if (finding.is_plane) {
        const bool jumps = detector_->causes()[finding.cause].kind == Kind::jump;
        features_.joints.push_back({.axis = axis, .piece = box.with(axis, *position, *position), .jumps = jumps});
      }
      std::ranges::copy(box.cut(axis, *position), std::back_inserter(parts));
      return finding.cause;
    }
    return std::nullopt;
  }

  /// Nothing hides at a pole, which shows from afar; and no mesh could follow the cells all the way in.
  void merge_cells_at_poles() {
    const ByAxis reach = pole_share * whole_.widths();
    const auto is_small = [&](const Box& box) { return box.widths() < reach; };
    std::vector<Box> merged;
    for (const Box& pole : features_.poles) {
      const Box around{is_small(pole).select(pole.lower - reach, pole.lower).max(whole_.lower),
                       is_small(pole).select(pole.upper + reach, pole.upper).min(whole_.upper)};
      const auto is_within = [&](const Box& cell) {
        return (cell.lower <= around.upper && cell.upper >= around.lower).all() &&
               (is_small(cell) && is_small(pole)).any();
      };
      if (std::erase_if(features_.cells, is_within) > 0) merged.push_back(around);
    }
    features_.cells.insert(features_.cells.end(), merged.begin(), merged.end());
  }

  /// The boxes in which a cause is unresolved, at the first level that has this many.
  [[nodiscard]] std::vector<Box> boxes_crossed_by(int cause, std::size_t count) const {
    std::vector<Box> crossed;
    for (std::vector<Box> level{whole_}; !level.empty() && crossed.size() < count;) {
      std::vector<Box> unresolved;
      std::vector<Box> next;
      for (const Box& box : level) {
        const std::vector<Finding> findings = detector_->examine(box);
        const auto finding = std::ranges::find(findings, cause, &Finding::cause);
        if (finding == findings.end() || region_.overlap(box) == Overlap::none) continue;
        unresolved.push_back(box);
        if (const int axis = axis_to_cut(*finding, box, whole_); axis >= 0)
          std::ranges::copy(box.cut(axis, box.off_centre(axis)), std::back_inserter(next));
      }
      if (!unresolved.empty()) crossed = std::move(unresolved);
      level = std::move(next);
    }
    return crossed;
  }

  /// Scans lines through some of the boxes. Returns whether enough of them meet the feature for lines to be trusted:
  /// they pass by a thin tube in three dimensions.
  bool measure(Extended& feature) {
    constexpr std::size_t lines_per_axis = 12;
    const bool is_joint = feature.kind() == Kind::jump || feature.kind() == Kind::kink;
    std::size_t most_met = 0;
    for (int axis = 0; axis < whole_.dimension(); ++axis) {
      std::vector<double> lengths;
      std::size_t met = 0;
      for (std::size_t i = 0; i < lines_per_axis && !whole_.is_flat(axis); ++i) {
        const Box& box = feature.crossed[i * feature.crossed.size() / lines_per_axis];
        const ByAxis point = box.lower + box.widths() * (0.1 + 0.8 * std::fmod(0.618034 * static_cast<double>(i), 1));
        const Box line = Box{point, point}.with(axis, whole_.lower[axis], whole_.upper[axis]);
        const Scan own = scan(*detector_, line, axis, feature.cause);
        if (!own.complete && feature.is_traced) {
          feature.is_traced = features_.complete = false;  // every line would be cut without end
          return true;
        }
        if (own.cuts.size() > 2) ++met;
        // A piece between two jumps is thin, whichever comparisons make them.
        lengths.push_back(is_joint ? gap_between(scan(*detector_, line, axis).crossings, feature.cause)
                                   : shortest_piece(own.cuts));
      }
      std::ranges::sort(lengths);
      if (!lengths.empty()) feature.thickness[axis] = lengths[lengths.size() / 3];
      most_met = std::max(most_met, met);
    }
    return !feature.is_traced || 3 * most_met >= lines_per_axis;
  }

  static double shortest_piece(const std::vector<double>& cuts) {
    double shortest = HUGE_VAL;
    for (std::size_t i = 1; i < cuts.size() && cuts.size() > 2; ++i)
      shortest = std::min(shortest, cuts[i] - cuts[i - 1]);
    return shortest;
  }

  static double gap_between(const std::vector<Scan::Crossing>& crossings, int cause) {
    double shortest = HUGE_VAL;
    for (std::size_t i = 1; i < crossings.size(); ++i) {
      if (crossings[i].cause == cause || crossings[i - 1].cause == cause)
        shortest = std::min(shortest, crossings[i].position - crossings[i - 1].position);
    }
    return shortest;
  }

  void add_extended(int cause, std::size_t boxes) {
    Extended feature{.detector = detector_,
                     .cause = cause,
                     .crossed = boxes_crossed_by(cause, boxes),
                     .thickness = ByAxis::Constant(whole_.dimension(), HUGE_VAL),
                     .is_traced = !is_sampled_anywhere(detector_->causes()[cause].kind),
                     .moves = depends_on(detector_->argument_of(cause), Expr::axis(region_.domain().time_axis()))};
    if (feature.crossed.empty()) return;
    if (!measure(feature)) {
      feature.crossed = boxes_crossed_by(cause, 32 * boxes);
      features_.complete = measure(feature) && features_.complete;
    }
    features_.extended.push_back(std::move(feature));
  }

  const Region& region_;
  Box whole_;
  std::shared_ptr<Detector> detector_;
  std::set<int> extended_;
  Features features_;
};

/// A box on a side, as one in the domain that reaches as far in as it is wide. One that is wide along the whole side
/// stays flat, and tells only of time.
Box reaching_in(const Box& box, const Region& side) {
  const Domain& domain = side.domain();
  const Box whole = domain.bounds();
  const int space = domain.space_dimension();
  if (domain.is_initial(side.side())) return box;
  if (side.chart() != nullptr) {
    const Rule middle = side.in_coordinates({box.centre().matrix().transpose(), box.widths().head<1>()});
    const double half = box.widths()[0] < 0.1 ? middle.weights[0] / 2 : 0;
    const auto centre = middle.points.row(0);
    return box.with(0, centre[0] - half, centre[0] + half).with(1, centre[1] - half, centre[1] + half);
  }
  const Plane& plane = *domain.sides[side.side()].plane();
  const double width = (box.widths() > 0).select(box.widths(), HUGE_VAL).head(space).minCoeff();
  const double depth = width < 0.1 * whole.widths()[plane.axis] ? width : 0;
  const double at = domain.position(plane);
  return plane.upper ? box.with(plane.axis, at - depth, at) : box.with(plane.axis, at, at + depth);
}

Features in_the_domain(Features features, const Region& side) {
  // No plane through a shape continues a joint on its side, so a small cell marks the place.
  constexpr double share_at_a_joint = 1e-3;
  const Domain& domain = side.domain();
  std::erase_if(features.joints, [&](const Joint& joint) {
    if (domain.is_box() || domain.is_initial(side.side()) || joint.axis == domain.time_axis()) return false;
    const double half = share_at_a_joint * side.box().widths()[joint.axis] / 2;
    features.cells.push_back(joint.piece.with(joint.axis, joint.position() - half, joint.position() + half));
    return true;
  });
  for (Box& cell : features.cells) cell = reaching_in(cell, side);
  for (Box& pole : features.poles) pole = reaching_in(pole, side);
  for (Joint& joint : features.joints) {
    if (side.chart() != nullptr) joint.piece = domain.bounds().with(joint.axis, joint.position(), joint.position());
  }
  for (Extended& feature : features.extended) {
    for (Box& box : feature.crossed) box = reaching_in(box, side);
    if (side.chart() != nullptr) feature.thickness.head<2>() = feature.thickness[0] * side.chart()->measure;
    feature.is_traced = false;  // lines inside the domain do not meet it
  }
  return features;
}

}  // namespace

void Features::add(const Features& others) {
  cells.insert(cells.end(), others.cells.begin(), others.cells.end());
  joints.insert(joints.end(), others.joints.begin(), others.joints.end());
  extended.insert(extended.end(), others.extended.begin(), others.extended.end());
  poles.insert(poles.end(), others.poles.begin(), others.poles.end());
  complete = complete && others.complete;
}

std::vector<double> Features::joints_across(int axis, bool only_jumps) const {
  std::vector<double> positions;
  for (const Joint& joint : joints) {
    if (joint.axis == axis && (joint.jumps || !only_jumps)) positions.push_back(joint.position());
  }
  std::ranges::sort(positions);
  const auto repeats = std::ranges::unique(positions, [](double a, double b) { return b - a <= 1e-13 * std::abs(a); });
  positions.erase(repeats.begin(), repeats.end());
  return positions;
}

double Features::thinnest_cell(int axis) const {
  double thinnest = HUGE_VAL;
  for (const Box& cell : cells) {
    if (!cell.is_flat(axis)) thinnest = std::min(thinnest, cell.widths()[axis]);
  }
  return thinnest;
}

std::vector<Expr> data_in(const Expr& relation) {
  std::vector<Expr> data = fixed_parts({relation}, [](const Expr& leaf) { return leaf.op() == Op::jet; });
  for (Expr& datum : data) datum = expand(datum);
  return data;
}

Features features_in(const std::vector<Expr>& relations, const Region& region) {
  std::set<Expr> data;
  for (const Expr& relation : relations) std::ranges::copy(data_in(relation), std::inserter(data, data.end()));
  Features features;
  for (const Expr& datum : data) features.add(Search(region.in_parameters(datum), region).run());
  return features;
}

Features features_of(const Problem& problem) {
  const Domain& domain = problem.domain;
  std::vector<Expr> inside = problem.equations;
  for (const Constraint& constraint : problem.constraints) inside.push_back(constraint.residual);
  Features features = features_in(inside, Region(domain));
  for (int side = 0; side < std::ssize(domain.sides); ++side) {
    const Region region(domain, side);
    features.add(in_the_domain(features_in(problem.conditions_on(side), region), region));
  }
  return features;
}

Scan scan(const Detector& detector, const Box& line, int axis, std::optional<int> only) {
  Scan result{.cuts = {line.lower[axis], line.upper[axis]}, .crossings = {}};
  const auto matters = [&](const Finding& finding) {
    if (only) return finding.cause == *only;
    const bool moves = (finding.sweep > 0).count() > (finding.sweep[axis] > 0 ? 1 : 0);
    return !moves && !is_sampled_anywhere(detector.causes()[finding.cause].kind);
  };
  std::vector<Box> pieces{line};  // in the order of their levels, so that a budget is spent evenly
  for (std::size_t next = 0; next < pieces.size() && result.complete; ++next) {
    const Box piece = pieces[next];
    for (const Finding& finding : detector.examine(piece)) {
      if (!matters(finding) || axis_to_cut(finding, piece, detector.whole()) != axis) continue;
      const auto position = finding.is_plane ? detector.locate(finding.cause, piece, axis) : piece.off_centre(axis);
      if (!position) continue;
      result.cuts.push_back(*position);
      if (finding.is_plane) result.crossings.push_back({*position, finding.cause});
      std::ranges::copy(piece.cut(axis, *position), std::back_inserter(pieces));
      break;
    }
    result.complete = result.cuts.size() < most_pieces_in_a_line;
  }
  std::ranges::sort(result.cuts);
  std::ranges::sort(result.crossings, {}, &Scan::Crossing::position);
  return result;
}

}  // namespace pdetrial::problems
