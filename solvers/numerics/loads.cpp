#include "solvers/numerics/loads.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "problems/features/cell_rules.hpp"
#include "problems/symbolic/calculus.hpp"
#include "problems/symbolic/field.hpp"
#include "solvers/numerics/grid.hpp"
#include "solvers/numerics/interpolation.hpp"

namespace pdetrial::numerics {
namespace {

using problems::Box;
using problems::Op;
using problems::Region;
using problems::Rule;

/// A line that interpolates linearly between its nodes, and takes no derivatives.
class HatLine final : public Line {
 public:
  using Line::Line;

  void interpolate(double at, int /*order*/, Stencil& result) const override {
    result.first = interval_of(positions(), at);
    const double share = (at - positions()[result.first]) / (positions()[result.first + 1] - positions()[result.first]);
    result.weights = {1 - share, share};
  }
  [[nodiscard]] Stencil stencil(int /*place*/, int /*order*/, int /*accuracy*/, Trace /*trace*/) const override {
    return {};
  }
  [[nodiscard]] solvers::Json save() const override { return {}; }
};

/// Takes the terms with no unknown for which `is_wanted` holds out of `factor * e`, and adds them to `taken`.
Expr without_terms(const Expr& e, const Expr& factor, const std::function<bool(const Expr&)>& is_wanted, Expr& taken) {
  if (e.op() == Op::add || e.op() == Op::subtract) {
    const Expr second_factor = e.op() == Op::add ? factor : -factor;
    return e.with(
        {without_terms(e[0], factor, is_wanted, taken), without_terms(e[1], second_factor, is_wanted, taken)});
  }
  const bool is_data = !e.has(Op::jet);
  // Only a constant is multiplied into a sum of data: the sum may be far narrower than its terms.
  const auto spreads = [&](const Expr& by) {
    return is_data ? by.is_constant() : !by.has(Op::jet) && !by.has(Op::diff);
  };
  if (e.op() == Op::multiply && spreads(e[0])) return e[0] * without_terms(e[1], factor * e[0], is_wanted, taken);
  if (e.op() == Op::multiply && spreads(e[1])) return e[1] * without_terms(e[0], factor * e[1], is_wanted, taken);
  if (e.op() == Op::divide && spreads(e[1])) return without_terms(e[0], factor / e[1], is_wanted, taken) / e[1];
  if (!is_data || e.has(Op::diff) || e.is_constant() || !is_wanted(factor * e)) return e;
  taken += factor * e;
  return 0;
}

/// Cuts boxes at the positions along an axis.
std::vector<Box> cut_at(const std::vector<Box>& boxes, int axis, const std::vector<double>& positions) {
  std::vector<Box> parts;
  for (Box rest : boxes) {
    for (auto cut = std::ranges::upper_bound(positions, rest.lower[axis]);
         cut != positions.end() && *cut < rest.upper[axis]; ++cut) {
      parts.push_back(rest.with(axis, rest.lower[axis], *cut));
      rest.lower[axis] = *cut;
    }
    parts.push_back(rest);
  }
  return parts;
}

/// A table has a kink on each of its lines. One with very many is as smooth as its data.
std::vector<Box> cut_at_tables(std::vector<Box> boxes, const Expr& load, int space_dimension) {
  constexpr std::size_t most_values = 10'000;
  for (const Expr& table : problems::find_all({load}, Op::field)) {
    for (int i = 0; i < std::ssize(table.operands()) && table.data()->size() <= most_values; ++i) {
      if (table[i].op() == Op::axis && table[i].index() < space_dimension)
        boxes = cut_at(boxes, table[i].index(), table.data()->lines()[i]);
    }
  }
  return boxes;
}

bool has_moving(const problems::Features& features) {
  return std::ranges::any_of(features.extended,
                             [](const problems::Extended& feature) { return feature.is_traced && feature.moves; });
}

Expr at_time(const Expr& e, const problems::Domain& domain, double time) {
  return substitute(e, {{Expr::axis(domain.time_axis()), time}});
}

}  // namespace

SplitLoad split_terms(const Expr& relation, const std::function<bool(const Expr&)>& is_wanted) {
  Expr load;
  const Expr rest = without_terms(relation, 1, is_wanted, load);
  return {load.is(0) ? relation : rest, load};
}

ThinLoads::ThinLoads(const Spacing& spacing, std::vector<std::vector<double>> lines, int nodes_per_cell)
    : spacing_(spacing), lines_(std::move(lines)), nodes_per_cell_(nodes_per_cell) {}

bool ThinLoads::is_thin(const Expr& term, int side) const {
  const problems::Domain& domain = spacing_.domain();
  const Region region(domain, side);
  const problems::Features features = features_in({term}, region);
  if (is_thin(features, side, true)) return true;
  // What moves is judged at a few of the times at which it is there.
  for (const problems::Extended& feature : features.extended) {
    for (std::size_t i = 0; i < feature.crossed.size() && feature.is_traced && feature.moves;
         i += 1 + feature.crossed.size() / 5) {
      const Expr frozen = at_time(term, domain, feature.crossed[i].off_centre(domain.time_axis()));
      if (is_thin(features_in({frozen}, region), side, false)) return true;
    }
  }
  return false;
}

bool ThinLoads::is_thin(const problems::Features& features, int side, bool may_be_followed) const {
  const problems::Domain& domain = spacing_.domain();
  const Region region(domain, side);
  const auto& grading = spacing_.grading();
  // The longest step between nodes in a box, in the region's parameters.
  const auto node_spacing = [&](const Box& box, int axis) {
    if (region.chart() != nullptr) return spacing_.even_cell(0) / nodes_per_cell_ / region.chart()->measure;
    const std::vector<double>& line = lines_[axis];
    double longest = 0;
    for (int cell = interval_of(line, box.lower[axis]); cell <= interval_of(line, box.upper[axis]); ++cell)
      longest = std::max(longest, line[cell + 1] - line[cell]);
    return longest / nodes_per_cell_;
  };
  const bool is_followed = may_be_followed && grading && grading->follows_features;
  const bool is_initial = side != Region::inside && domain.is_initial(side);
  for (int axis = 0; axis < domain.space_dimension(); ++axis) {
    const auto is_narrow = [&](const Box& cell) {
      if (is_followed && (domain.is_box() || side != Region::inside || is_round(cell))) return false;
      return !cell.is_flat(axis) && cell.widths()[axis] < node_spacing(cell, axis);
    };
    const auto is_missed = [&](const problems::Extended& feature) {
      const bool jumps = feature.kind() == problems::Detector::Kind::jump;
      return feature.is_traced && !feature.moves &&
             (jumps || feature.thickness[axis] < node_spacing(region.box(), axis));
    };
    // Grid lines lie on the equations' joints, and a graded grid's on all. A node there takes one side's initial value.
    const bool is_on_lines = may_be_followed && (side == Region::inside || (grading && domain.is_box() && !is_initial));
    if ((!is_on_lines && !features.joints_across(axis, true).empty()) ||
        std::ranges::any_of(features.cells, is_narrow) || std::ranges::any_of(features.extended, is_missed))
      return true;
  }
  return false;
}

SplitLoad ThinLoads::split(const Expr& relation, int side) const {
  return split_terms(relation, [&](const Expr& term) { return is_thin(term, side); });
}

Rule ThinLoads::rule_for(const Expr& load, int side, bool everywhere) const {
  const problems::Domain& domain = spacing_.domain();
  const Region region(domain, side);
  const problems::CellRules rules(region, features_in({load}, region), true);
  std::vector<Box> cells = rules.cells(1);
  if (!everywhere) {
    const Expr in_parameters = region.in_parameters(load);
    const problems::Bounds bounds({in_parameters});
    std::vector<problems::Enclosure> enclosures;
    std::erase_if(cells, [&](const Box& cell) {
      bounds.enclose(cell, enclosures);
      return enclosures[bounds.place_of(in_parameters)].range.is_zero();
    });
  }
  if (region.chart() != nullptr) {
    constexpr int parts_of_an_edge = 4;  // the mesh's edges are not known here
    const double edges = std::max(region.chart()->measure / spacing_.even_cell(0), spacing_.grid() - 1.0);
    const Vector shares = Vector::LinSpaced(static_cast<Index>(parts_of_an_edge * edges) + 2, 0, 1);
    cells = cut_at(cells, 0, {shares.begin(), shares.end()});
  }
  for (int axis = 0; axis < domain.space_dimension() && region.chart() == nullptr; ++axis)
    cells = cut_at(cells, axis, lines_[axis]);

  if (region.chart() == nullptr) cells = cut_at_tables(std::move(cells), load, domain.space_dimension());

  // A whole cell of the grid holds no feature, so a short rule does there.
  const auto is_grid_cell = [&](const Box& cell) {
    for (int axis = 0; axis < domain.space_dimension(); ++axis) {
      const auto is_line = [&](double position) { return std::ranges::binary_search(lines_[axis], position); };
      if (!is_line(cell.lower[axis]) || !is_line(cell.upper[axis])) return false;
    }
    return rules.is_plain(cell);
  };
  const auto others = std::ranges::partition(cells, is_grid_cell);
  std::vector<Rule> parts{{Matrix(0, domain.space_dimension()), Vector()}};
  if (others.begin() != cells.begin())
    parts.push_back(rules.rule({cells.begin(), others.begin()}, problems::gauss(nodes_per_cell_ + 2)));
  if (!others.empty())
    parts.push_back(rules.rule({others.begin(), others.end()}, problems::gauss(domain.space_dimension() == 3 ? 4 : 6)));
  return joined(parts);
}

Block ThinLoads::block(const Expr& load, int side, std::shared_ptr<const Space> space, int unknown,
                       std::vector<Row> rows) const {
  if (!has_moving(features_in({load}, Region(spacing_.domain(), side))))
    return fixed_block(load, side, *space, unknown, rows);
  return {.at_time = [this, load, side, space = std::move(space), unknown, rows = std::move(rows)](double time) {
    return fixed_block(at_time(load, spacing_.domain(), time), side, *space, unknown, rows);
  }};
}

Block ThinLoads::fixed_block(const Expr& load, int side, const Space& space, int unknown,
                             const std::vector<Row>& rows) const {
  if (load.is(0)) return {};
  Rule points = rule_for(load, side, false);
  Basis functions;
  std::vector<double>& table = functions.tables[{}];
  LocalWeights local;
  for (Index i = 0; i < points.weights.size(); ++i) {
    space.weights_at(points.points.row(i), unknown, {{}}, local);
    functions.width = static_cast<int>(local.dofs.size());
    functions.table_of_site.push_back(static_cast<int>(i));
    for (int k = 0; k < functions.width; ++k) {
      const auto [row, factor] = rows[local.dofs[k]];
      functions.dofs.push_back(row);
      table.push_back(factor * local.weights(k, 0));
    }
  }
  return {.points = std::move(points.points),
          .weights = std::move(points.weights),
          .bases = {std::move(functions)},
          .tests = {{load, 0, {}}}};
}

std::shared_ptr<const Space> ThinLoads::hats() const {
  Grid::Lines lines;
  for (std::size_t axis = 0; axis < lines_.size(); ++axis)
    lines.push_back(std::make_shared<HatLine>(lines_[axis], spacing_.domain().axes[axis].periodic));
  return std::make_shared<Grid>(std::move(lines), 1, 0);
}

double ThinLoads::hat_volume(int node, int side) const {
  const problems::Domain& domain = spacing_.domain();
  double volume = 1;
  for (int axis = 0; axis < std::ssize(lines_); ++axis) {
    const std::vector<double>& line = lines_[axis];
    const int cells = static_cast<int>(line.size()) - 1;
    const bool periodic = domain.axes[axis].periodic;
    const int nodes = periodic ? cells : cells + 1;
    const int i = node % nodes;
    node /= nodes;
    if (side != Region::inside && domain.sides[side].plane()->axis == axis) continue;
    const double wrapped = periodic && i == 0 ? line[cells] - line[cells - 1] : 0;
    volume *= (line[std::min(i + 1, cells)] - line[std::max(i - 1, 0)] + wrapped) / 2;
  }
  return volume;
}

Expr ThinLoads::averaged(const Expr& initial_value) const {
  const problems::Domain& domain = spacing_.domain();
  const int side = domain.side_at(domain.time_axis(), false);
  const auto [rest, load] = split(initial_value, side);
  if (load.is(0)) return initial_value;
  const auto [points, weights] = rule_for(load, side, true);
  const Vector values = evaluate(load, points);
  const std::shared_ptr<const Space> space = hats();
  Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(space->size());
  Eigen::ArrayXd volumes = sums;
  LocalWeights local;
  for (Index i = 0; i < weights.size(); ++i) {
    space->weights_at(points.row(i), 0, {{}}, local);
    for (Index k = 0; k < std::ssize(local.dofs); ++k) {
      sums[local.dofs[k]] += weights[i] * local.weights(k, 0) * values[i];
      volumes[local.dofs[k]] += weights[i] * local.weights(k, 0);
    }
  }
  const Vector means = (volumes > 0).select(sums / volumes, 0);

  // A table has both ends of a periodic axis.
  std::vector<Rule> lines;
  for (const std::vector<double>& line : lines_)
    lines.push_back({Vector::Map(line.data(), std::ssize(line)), Vector::Ones(std::ssize(line))});
  const Matrix nodes = product(lines).points;
  std::vector<double> table;
  for (const auto& node : nodes.rowwise()) {
    space->weights_at(node, 0, {{}}, local);
    table.push_back(local.weights.col(0).dot(means(local.dofs)));
  }
  return rest + Expr::field(std::make_shared<const problems::Field>(lines_, std::move(table)),
                            problems::axes_up_to(nodes.cols()));
}

}  // namespace pdetrial::numerics
