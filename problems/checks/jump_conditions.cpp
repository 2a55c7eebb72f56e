// A piecewise function solves an equation only if it leaves no point source on its joints. Across a joint with normal
// n, the derivative of F along axis a holds a source of strength n_a [F], where [F] is the jump of F. These must cancel
// over the equation's terms. For u_t + diff(f, x) that is Rankine and Hugoniot's condition, and for diff(k*u_x, x) the
// continuity of the flux. The same step, applied to the fluxes in turn, gives the continuity of u.
#include <algorithm>

#include "core/error.hpp"
#include "problems/analysis.hpp"
#include "problems/checks/ill_posed.hpp"
#include "problems/features/features.hpp"
#include "problems/scales.hpp"
#include "problems/symbolic/calculus.hpp"

namespace pdetrial::problems {
namespace {

/// A component of the normal of a joint.
Expr normal_along(int axis) { return Expr::slot({"normal"}, axis); }

/// Points on joints, a row each, with a step across each and the normal there, which points the same way.
struct JointPoints {
  Matrix at;
  Matrix across;
  Matrix normals;

  void add(const Domain& domain, const Vector& point, int axis, const Vector& normal) {
    const Axis& range = domain.axes[axis];
    if (!domain.contains(point, -1e-6) || !normal.allFinite() || !(std::abs(normal[axis]) > 0)) return;
    for (Matrix* table : {&at, &across, &normals}) table->conservativeResize(table->rows() + 1, point.size());
    at.bottomRows(1) = point.transpose();
    across.bottomRows(1) =
        std::max(range.length(), 1e-3 * std::abs(point[axis])) * Vector::Unit(point.size(), axis).transpose();
    normals.bottomRows(1) = normal.transpose() / normal[axis];
  }
};

JointPoints points_on_joints(const Case& subject) {
  const Domain& domain = subject.problem.domain;
  std::vector<Expr> pieces = subject.exact;
  pieces.insert(pieces.end(), subject.problem.equations.begin(), subject.problem.equations.end());
  std::erase_if(pieces, [](const Expr& e) { return e.is_smooth() && !e.has(Op::atan2); });
  const Features features = features_in(pieces, Region(domain));
  JointPoints points;
  for (const Joint& joint : features.joints) {
    const Matrix on_joint = stretched(gauss(6), joint.piece).points;
    for (const auto& point : on_joint.rowwise())
      points.add(domain, point, joint.axis, Vector::Unit(domain.dimension(), joint.axis));
  }
  for (const Extended& feature : features.extended) {
    if (feature.kind() != Detector::Kind::jump && feature.kind() != Detector::Kind::kink) continue;
    std::vector<Expr> gradient;
    for (int axis = 0; axis < domain.dimension(); ++axis)
      gradient.push_back(differentiate(feature.detector->argument_of(feature.cause), axis));
    for (const Box& box : feature.crossed) {
      for (int axis = 0; axis < domain.dimension(); ++axis) {
        const Box line = Box{box.centre(), box.centre()}.with(axis, box.lower[axis], box.upper[axis]);
        for (const Scan::Crossing& crossing : scan(*feature.detector, line, axis, feature.cause).crossings) {
          Vector point = box.centre();
          point[axis] = crossing.position;
          points.add(domain, point, axis, evaluate(gradient, point.transpose()).transpose());
        }
      }
    }
  }
  return points;
}

/// `coefficient * flux`. Slot a stands for the normal's component along axis a.
struct Part {
  Expr coefficient;
  Expr flux;
};

/// What the derivatives in some parts differentiate.
std::vector<Part> differentiated_in(const std::vector<Part>& parts) {
  std::map<Expr, Expr> coefficient_by_flux;
  for (const auto& [coefficient, e] : parts) {
    for (const Expr& diff : find_all({e}, Op::diff))
      coefficient_by_flux[diff[0]] += coefficient * partial(e, diff) * normal_along(diff.index());
    for (const Expr& jet : jets_of(e)) {
      if (jet.order() == 0) continue;
      const int axis = jet.derivative()[0];
      coefficient_by_flux[Expr::jet(jet.index(), reduced(jet.derivative(), axis))] +=
          coefficient * partial(e, jet) * normal_along(axis);
    }
  }
  std::vector<Part> inner;
  for (const auto& [flux, coefficient] : coefficient_by_flux) {
    if (!coefficient.is(0)) inner.push_back({expand(coefficient), flux});
  }
  return inner;
}

/// The exact solution a little to either side of the joints.
class Sides {
 public:
  /// For each point: the sum of the parts' jumps, that of the jumps' sizes, and that of the parts' own sizes.
  struct Jumps {
    Eigen::ArrayXd net;
    Eigen::ArrayXd gross;
    Eigen::ArrayXd size;
  };

  Sides(const Case& subject, const JointPoints& points, double hair)
      : exact_(subject.exact),
        normals_(points.normals),
        before_(points.at - hair * points.across),
        after_(points.at + hair * points.across) {}

  /// With the unknowns a share of the way from their values before the joint to those after it.
  [[nodiscard]] Eigen::ArrayXd between(const Expr& e, double share) const {
    std::vector<Expr> variables = jets_of(e);
    Matrix values(normals_.rows(), std::ssize(variables) + normals_.cols());
    for (Index j = 0; j < std::ssize(variables); ++j) {
      const Expr exact = with_unknowns(variables[j], exact_);
      values.col(j) = (1 - share) * evaluate(exact, before_) + share * evaluate(exact, after_);
    }
    for (int axis = 0; axis < normals_.cols(); ++axis) variables.push_back(normal_along(axis));
    values.rightCols(normals_.cols()) = normals_;
    return (1 - share) * evaluate(e, before_, variables, values) + share * evaluate(e, after_, variables, values);
  }

  /// A coefficient that depends on what jumps counts by its mean over the jump, so u*u_x is diff(u^2/2, x).
  [[nodiscard]] Jumps jumps_of(const std::vector<Part>& parts, const Sampled& inside) const {
    const Eigen::ArrayXd zero = Eigen::ArrayXd::Zero(normals_.rows());
    Jumps jumps{zero, zero, zero};
    const Rule path = gauss(24);
    for (const auto& [coefficient, flux] : parts) {
      // On a true shock the coefficient's terms along the axes cancel, so each counts for the size.
      Expr terms;
      for (int axis = 0; axis < normals_.cols(); ++axis)
        terms += abs(normal_along(axis) * partial(coefficient, normal_along(axis)));
      Eigen::ArrayXd mean = zero;
      Eigen::ArrayXd magnitude = zero;
      for (Index i = 0; i < path.weights.size(); ++i) {
        mean += path.weights[i] * between(coefficient, path.points(i));
        magnitude += path.weights[i] * between(terms, path.points(i));
      }
      const Expr exact = with_unknowns(flux, exact_);
      const Eigen::ArrayXd before = evaluate(exact, before_);
      const Eigen::ArrayXd after = evaluate(exact, after_);
      jumps.net += mean * (after - before);
      jumps.gross += magnitude * (after - before).abs();
      jumps.size +=
          magnitude * before.abs().max(after.abs()).max(inside.weights.dot(evaluate(exact, inside.points).cwiseAbs()));
    }
    return jumps;
  }

 private:
  const std::vector<Expr>& exact_;
  const Matrix& normals_;
  Matrix before_;
  Matrix after_;
};

using Mask = Eigen::ArrayX<bool>;

/// A steep but continuous function differs across a hair too, but by less across a finer one.
Mask is_real(const Eigen::ArrayXd& near, const Eigen::ArrayXd& farther, const Eigen::ArrayXd& size) {
  return near.abs() > 1e-8 * size && near.abs() > 0.7 * farther.abs();
}

/// Whether characteristics leave a jump on both sides. Such a jump opens into a fan at once.
Mask is_expansion(const Expr& equation, const Sides& sides, int time_axis) {
  Expr speed;
  for (int axis = 0; axis <= time_axis; ++axis) speed += normal_along(axis) * partial(equation, Expr::jet(0, {axis}));
  speed = speed / partial(equation, Expr::jet(0, {time_axis}));
  const Eigen::ArrayXd before = sides.between(speed, 0);
  const Eigen::ArrayXd after = sides.between(speed, 1);
  return before < -0.01 * (after - before) && after > 0.01 * (after - before) && after > before;
}

}  // namespace

void check_jump_conditions(const Case& subject) {
  const Problem& problem = subject.problem;
  const JointPoints points = points_on_joints(subject);
  if (points.at.rows() == 0) return;
  const Sampled inside = sampled(0, Region(problem.domain));
  const Sides near(subject, points, 1e-11);
  const Sides farther(subject, points, 1e-8);
  for (std::size_t i = 0; i < problem.equations.size(); ++i) {
    const Expr& equation = problem.equations[i];
    const auto refuse_any = [&](const Mask& failing, const std::string& cause) {
      if (const auto found = std::ranges::find(failing, true); found != failing.end()) {
        throw InputError("{}: the exact solution does not meet the equation \"{}\" at {}: {}",
                         subject.equations[i].location, subject.equations[i].text,
                         problem.domain.describe(points.at.row(found - failing.begin())), cause);
      }
    };
    std::vector<std::vector<Part>> levels;
    for (auto parts = differentiated_in({{1, equation}}); !parts.empty(); parts = differentiated_in(parts))
      levels.push_back(parts);

    // From u itself outwards. A wave may jump along a characteristic, and then the later conditions take another form.
    Mask jumped = Mask::Constant(points.at.rows(), false);
    for (auto level = levels.rbegin(); level != levels.rend(); ++level) {
      const Sides::Jumps jumps = near.jumps_of(*level, inside);
      const Sides::Jumps wider = farther.jumps_of(*level, inside);
      // The mean of a coefficient over a jump is only exact for a polynomial.
      const Mask failing = !jumped && is_real(jumps.net, wider.net, jumps.size + 1e4 * jumps.gross);
      refuse_any(failing, levels.size() == 1 ? "its jump there breaks the jump condition of Rankine and Hugoniot"
                          : level == levels.rbegin()   ? "it jumps there"
                          : level + 1 == levels.rend() ? "the flux jumps there"
                                                       : "a derivative that must be continuous jumps there");
      jumped = jumped || is_real(jumps.gross, wider.gross, jumps.size);
    }
    if (levels.size() == 1 && problem.unknown_count() == 1 && problem.domain.has_time() && !is_linear(equation)) {
      refuse_any(jumped && is_expansion(expand(equation), near, problem.domain.time_axis()),
                 "its jump there breaks the entropy condition, and would open into a fan");
    }
  }
}

}  // namespace pdetrial::problems
