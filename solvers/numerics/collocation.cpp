#include "solvers/numerics/collocation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "problems/analysis.hpp"
#include "problems/symbolic/calculus.hpp"
#include "solvers/numerics/dense.hpp"
#include "solvers/numerics/structure.hpp"

namespace pdetrial::numerics {
namespace {

using solvers::unsupported;

Place place_of(const Grid& grid, int node) {
  Place place{};
  for (int axis = 0; axis < grid.dimension(); ++axis) place[axis] = 2 * grid.index_along(node, axis);
  return place;
}

int node_at(const Grid& grid, const Place& place) {
  int node = 0;
  for (int axis = 0; axis < grid.dimension(); ++axis) node += place[axis] / 2 * grid.stride(axis);
  return node;
}

double length_around(const Line& line, int place) {
  const int middle = line.periodic() ? place : std::clamp(place, 1, 2 * line.cells() - 1);
  return line.position(middle + 1) - line.position(middle - 1);
}

struct Site {
  Contribution contribution;
  std::array<double, 3> point;
};

std::vector<Site> sites_of(const Grid& grid, const std::vector<Contribution>& contributions) {
  std::vector<Site> sites;
  sites.reserve(contributions.size());
  for (const Contribution& contribution : contributions) {
    const std::size_t first = sites.size();
    sites.push_back({contribution, {}});
    for (int axis = 0; axis < grid.dimension(); ++axis) {
      const Line& line = grid.line(axis);
      const int place = contribution.place[axis];
      const double here = line.position(place);
      for (std::size_t i = first, end = sites.size(); i < end; ++i) {
        sites[i].point[axis] = here;
        if (!line.is_interface(place)) continue;
        constexpr double hair = 1e-9;
        const double before = here - line.position(place - 1);
        const double after = line.position(place + 1) - here;
        Site other = sites[i];
        other.point[axis] = (place == 0 ? line.position(2 * line.cells()) : here) - hair * before;
        other.contribution.weight *= before / (before + after);
        sites[i].point[axis] += hair * after;
        sites[i].contribution.weight *= after / (before + after);
        sites.push_back(other);
      }
    }
  }
  return sites;
}

/// One derivative's stencils at every place of a line, padded with zeros to one width.
class LineStencils {
 public:
  LineStencils(const Line& line, int order, int accuracy, Trace trace, const std::vector<bool>& used)
      : firsts_(used.size()), kinds_(used.size()) {
    std::map<std::vector<double>, int> kind_of;
    for (int place = 0; place < std::ssize(used); ++place) {
      if (!used[place]) continue;
      Stencil stencil = line.stencil(place, order, accuracy, trace);
      const auto [entry, added] = kind_of.emplace(stencil.weights, kind_of.size());
      firsts_[place] = stencil.first;
      kinds_[place] = entry->second;
      width_ = std::max(width_, static_cast<int>(stencil.weights.size()));
      if (added) weights_.push_back(std::move(stencil.weights));
    }
  }

  [[nodiscard]] int width() const { return width_; }
  [[nodiscard]] int kind(int place) const { return kinds_[place]; }
  /// Padding repeats the stencil's last node, so that it adds nothing to the matrix's pattern.
  [[nodiscard]] int node(int place, int k) const { return firsts_[place] + std::min(k, size(place) - 1); }
  [[nodiscard]] double weight(int place, int k) const { return k < size(place) ? weights_[kinds_[place]][k] : 0; }

 private:
  [[nodiscard]] int size(int place) const { return static_cast<int>(weights_[kinds_[place]].size()); }

  std::vector<int> firsts_;
  std::vector<int> kinds_;
  std::vector<std::vector<double>> weights_;
  int width_ = 1;
};

/// A jet at the sites, by the lines' dense derivatives. Nothing where the stencils give it. `grid` must outlive it.
std::function<Vector(const Vector&)> dense_product(const Grid& grid, const Expr& jet, const std::vector<Site>& sites) {
  if (split(jet.derivative(), grid.dimension()).space.empty() || grid.line(0).dense_derivative(1) == nullptr) return {};
  std::vector<int> nodes;
  nodes.reserve(sites.size());
  for (const Site& site : sites) nodes.push_back(node_at(grid, site.contribution.place));
  return [&grid, jet, nodes = std::move(nodes)](const Vector& dofs) -> Vector {
    Vector values = dofs.segment(grid.first_dof(jet.index()), grid.count(jet.index()));
    for (int axis = 0; axis < grid.dimension(); ++axis) {
      if (const int order = problems::count_along(jet.derivative(), axis); order > 0)
        values = times_along(*grid.line(axis).dense_derivative(order), grid.stride(axis), values);
    }
    return values(nodes);
  };
}

Basis basis_for(const Grid& grid, const Expr& jet, int accuracy, const std::vector<Site>& sites) {
  Basis basis{.width = 1, .dense = dense_product(grid, jet, sites)};
  std::vector<LineStencils> lines;
  for (int axis = 0; axis < grid.dimension(); ++axis) {
    std::vector<bool> used(2 * grid.line(axis).cells() + 1);
    for (const Site& site : sites) used[site.contribution.place[axis]] = true;
    basis.width *=
        lines.emplace_back(grid.line(axis), problems::count_along(jet.derivative(), axis), accuracy, jet.trace(), used)
            .width();
  }
  std::vector<double>& tables = basis.tables[split(jet.derivative(), grid.dimension()).space];
  std::map<Place, int> table_of_kinds;
  const int first_dof = grid.first_dof(jet.index());
  basis.table_of_site.reserve(sites.size());
  basis.dofs.reserve(sites.size() * basis.width);
  for (const Site& site : sites) {
    const Place& place = site.contribution.place;
    Place kinds{};
    for (int axis = 0; axis < grid.dimension(); ++axis) kinds[axis] = lines[axis].kind(place[axis]);
    const auto [entry, added] = table_of_kinds.try_emplace(kinds, table_of_kinds.size());
    basis.table_of_site.push_back(entry->second);
    for (int k = 0; k < basis.width; ++k) {
      int dof = first_dof;
      double weight = 1;
      for (int axis = 0, rest = k; axis < grid.dimension(); rest /= lines[axis++].width()) {
        const int along = rest % lines[axis].width();
        dof += grid.stride(axis) * grid.line(axis).wrapped(lines[axis].node(place[axis], along));
        if (added) weight *= lines[axis].weight(place[axis], along);
      }
      basis.dofs.push_back(dof);
      if (added) tables.push_back(weight);
    }
  }
  return basis;
}

}  // namespace

Block stencil_block(const Grid& grid, const Expr& expression, int accuracy,
                    const std::vector<Contribution>& contributions) {
  const std::vector<Site> sites = sites_of(grid, contributions);
  const bool needs_lengths = expression.has(problems::Op::slot);
  Block block{.points = Matrix(std::ssize(sites), (needs_lengths ? 2 : 1) * grid.dimension()),
              .weights = Vector(std::ssize(sites)),
              .tests = {{expression, 0, {}}}};
  for (int axis = 0; axis < grid.dimension() && needs_lengths; ++axis) block.slots.push_back(cell_length(axis));
  std::vector<int> rows;
  rows.reserve(sites.size());
  for (Index i = 0; i < std::ssize(sites); ++i) {
    for (int axis = 0; axis < grid.dimension(); ++axis) block.points(i, axis) = sites[i].point[axis];
    for (int axis = 0; axis < grid.dimension() && needs_lengths; ++axis)
      block.points(i, grid.dimension() + axis) = length_around(grid.line(axis), sites[i].contribution.place[axis]);
    block.weights[i] = sites[i].contribution.weight;
    rows.push_back(sites[i].contribution.row);
  }
  block.bases.push_back(picking(std::move(rows)));
  for (const Expr& jet : jets_of(expression)) {
    block.trials.push_back({jet, static_cast<int>(block.bases.size())});
    block.bases.push_back(basis_for(grid, jet, accuracy, sites));
  }
  return block;
}

void add_at_nodes(const Expr& relation, int side, int accuracy, const std::vector<Contribution>& contributions,
                  const ThinLoads& loads, Discretisation& result) {
  const auto& grid = dynamic_cast<const Grid&>(*result.space);
  const auto [rest, load] = loads.split(relation, side);
  result.blocks.push_back(stencil_block(grid, rest, accuracy, contributions));
  if (load.is(0)) return;
  // Each node gets the load's mean under its hat.
  std::vector<ThinLoads::Row> row_of_node(grid.count(0), {-1, 0});
  for (const auto& [place, row, weight] : contributions) {
    const int node = node_at(grid, place);
    row_of_node[node] = {row, weight / loads.hat_volume(node, side)};
  }
  result.blocks.push_back(loads.block(load, side, loads.hats(), 0, std::move(row_of_node)));
}

Discretisation collocate_conditions(const Problem& problem, const std::shared_ptr<const Grid>& space, int accuracy,
                                    const ThinLoads& loads, const std::function<bool(int, int)>& is_imposed_otherwise) {
  const Grid& grid = *space;
  Discretisation result{.space = space, .blocks = {}, .holds_condition = std::vector<bool>(grid.size())};
  struct Claim {
    int depth;
    int order;
    int unknown;
    int side;
    Expr residual;
  };
  std::vector<Claim> claims;
  for (int side = 0; side < 2 * grid.dimension(); ++side) {
    const auto conditions = conditions_by_unknown(problem, side);
    for (int unknown = 0; unknown < grid.unknowns(); ++unknown) {
      if (is_imposed_otherwise && is_imposed_otherwise(side, unknown)) continue;
      for (int depth = 0; const Expr& residual : conditions[unknown])
        claims.push_back({depth++, space_order_of(residual, problem.domain), unknown, side, residual});
    }
  }
  std::ranges::stable_sort(claims, {}, [](const Claim& claim) { return std::pair(claim.depth, claim.order); });
  for (const auto& [depth, order, unknown, side, residual] : claims) {
    const problems::Plane& plane = *problem.domain.sides[side].plane();
    const int end = plane.upper ? grid.line(plane.axis).cells() : 0;
    std::vector<Contribution> contributions;
    for (int node = 0; node < grid.count(unknown); ++node) {
      if (grid.index_along(node, plane.axis) != end) continue;
      const int row = grid.first_dof(unknown) + node + (plane.upper ? -depth : depth) * grid.stride(plane.axis);
      if (result.holds_condition[row]) continue;
      result.holds_condition[row] = true;
      contributions.push_back({place_of(grid, node), row, 1});
    }
    if (order == 0) {
      result.blocks.push_back(stencil_block(grid, residual, accuracy, contributions));
    } else {
      add_at_nodes(residual, side, accuracy, contributions, loads, result);
    }
  }
  return result;
}

std::vector<Contribution> equation_rows(const Grid& grid, const Discretisation& discretisation, int unknown) {
  std::vector<Contribution> rows;
  rows.reserve(grid.count(unknown));
  const int first = grid.first_dof(unknown);
  for (int node = 0; node < grid.count(unknown); ++node) {
    if (!discretisation.holds_condition[first + node]) rows.push_back({place_of(grid, node), first + node, 1});
  }
  return rows;
}

std::vector<std::vector<double>> positions_of(const Grid& grid) {
  std::vector<std::vector<double>> positions;
  for (int axis = 0; axis < grid.dimension(); ++axis) positions.push_back(grid.line(axis).positions());
  return positions;
}

void require_collocation_support(const Problem& problem) {
  const Domain& domain = problem.domain;
  if (!domain.is_box()) unsupported("the domain is not a box");
  require_classical_support(problem);
  if (space_order(problem) > 4) unsupported("the equation has derivatives above the fourth");
  for (int unknown = 0; unknown < problem.unknown_count(); ++unknown) {
    if (is_multiplier(problem, unknown)) {
      unsupported(fmt::format("{} has no equation of its own, and would oscillate from node to node on one shared grid",
                              problem.unknowns[unknown]));
    }
    for (int side = 0; side < 2 * domain.space_dimension(); ++side) {
      const std::vector<Expr> conditions = conditions_by_unknown(problem, side)[unknown];
      if (std::ssize(conditions) > (space_order(problem, unknown) + 1) / 2) {
        unsupported(fmt::format("the side '{}' has more than its share of conditions on {}", domain.sides[side].name,
                                problem.unknowns[unknown]));
      }
      if (conditions.size() == 2 && domain.space_dimension() > 1 && space_order_of(conditions[0], domain) > 1) {
        unsupported("a free edge of a plate needs conditions at its corners");
      }
    }
  }
}

}  // namespace pdetrial::numerics
