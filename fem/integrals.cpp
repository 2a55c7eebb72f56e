#include "fem/integrals.hpp"

#include <algorithm>
#include <cmath>

#include "problems/symbolic/calculus.hpp"

namespace pdetrial::fem {
namespace {

using numerics::Basis;
using numerics::Block;

constexpr int whole_cell = -1;

/// What is integrated over: a cell (`opposite` is `whole_cell`), a face of one, or a face as two cells see it.
using Site = std::vector<Face>;

/// What a basis is for.
struct Role {
  /// Which cell of the site.
  int cell;
  int unknown;
  bool is_test;

  auto operator<=>(const Role&) const = default;
};

/// Builds one block, site by site. Congruent cells share their tables, so a regular mesh has only a few.
class BlockBuilder {
 public:
  /// With `essential`, the form fills the rows that hold conditions, unweighted; without, it fills the others.
  BlockBuilder(const FunctionSpace& space, const Form& form, Rule rule, const std::vector<bool>& holds_condition,
               bool essential)
      : space_(space),
        geometry_(space.geometry()),
        dimension_(geometry_.dimension()),
        rule_(std::move(rule)),
        holds_condition_(holds_condition),
        essential_(essential) {
    block_.points_per_site = static_cast<int>(rule_.weights.size());
    std::vector<Expr> coefficients;
    for (const auto& [jet, coefficient] : form) {
      if (coefficient.is(0)) continue;
      block_.tests.push_back({coefficient, basis_for(jet, true), jet.derivative()});
      coefficients.push_back(coefficient);
    }
    for (const Expr& jet : find_all(coefficients, problems::Op::jet))
      block_.trials.push_back({jet, basis_for(jet, false)});
  }

  template <class SiteAt>
  Block build(Index count, const SiteAt& site_at) {
    if (block_.tests.empty()) return {};
    const Index per_site = block_.points_per_site;
    const bool is_on_faces = count > 0 && site_at(0)[0].opposite != whole_cell;
    for (int axis = 0; axis < dimension_; ++axis)
      block_.slots.push_back(is_on_faces ? face_normal(axis) : cell_extent(axis));
    block_.slots.push_back(face_height());
    block_.points.resize(count * per_site, 2 * Index{dimension_} + 1);
    block_.weights.resize(count * per_site);
    for (Index i = 0; i < count; ++i) {
      const Site site = site_at(i);
      const int table = table_for(site);
      block_.points.middleRows(i * per_site, per_site) = patterns_[table].inputs;
      block_.points.block(i * per_site, 0, per_site, dimension_).rowwise() += origin_of(site);
      block_.weights.segment(i * per_site, per_site) = patterns_[table].weights;
      for (const auto& [role, index] : basis_of_role_) {
        Basis& basis = block_.bases[index];
        basis.table_of_site.push_back(table);
        for (const int dof : space_.dofs(role.unknown, site[role.cell].cell)) {
          basis.dofs.push_back(role.is_test && holds_condition_[dof] != essential_ ? -1 : dof);
        }
      }
    }
    return std::move(block_);
  }

 private:
  /// Points, from the first vertex of the first cell, with their slots; and weights.
  struct Pattern {
    Matrix inputs;
    Vector weights;
  };

  int basis_for(const Expr& jet, bool is_test) {
    const Role role{jet.trace() == problems::Trace::from_neighbour ? 1 : 0, jet.index(), is_test};
    const auto [entry, added] = basis_of_role_.try_emplace(role, block_.bases.size());
    if (added) block_.bases.push_back({.width = space_.element(jet.index()).size()});
    block_.bases[entry->second].tables[numerics::split(jet.derivative(), dimension_).space];
    return entry->second;
  }

  [[nodiscard]] Matrix::ConstRowXpr origin_of(const Site& site) const {
    return geometry_.mesh().vertices.row(geometry_.mesh().cells[site[0].cell][0]);
  }

  int table_for(const Site& site) {
    const Mesh& mesh = geometry_.mesh();
    key_.clear();
    for (const Face& face : site) {
      key_.push_back(geometry_.curved().contains(face.cell) ? face.cell : -1);
      if (face.opposite != whole_cell) std::ranges::copy(local_vertices(mesh, face), std::back_inserter(key_));
      const Mesh::Cell& cell = mesh.cells[face.cell];
      for (int local = 1; local <= dimension_; ++local) {
        for (int axis = 0; axis < dimension_; ++axis) {
          // Edges that agree to 36 bits differ only by the rounding of their vertices.
          int exponent = 0;
          const double fraction =
              std::frexp(mesh.vertices(cell[local], axis) - mesh.vertices(cell[0], axis), &exponent);
          key_.push_back(std::ldexp(std::round(std::ldexp(fraction, 36)), exponent));
        }
      }
    }
    const auto [entry, added] = table_of_key_.try_emplace(key_, patterns_.size());
    if (added) add_tables(site);
    return entry->second;
  }

  /// The rule's points in the reference coordinates of a face's cell.
  [[nodiscard]] Matrix reference_points(const Face& face) const {
    if (face.opposite == whole_cell) return rule_.points;
    const std::vector<int> locals = local_vertices(geometry_.mesh(), face);
    Matrix points = Matrix::Zero(rule_.weights.size(), dimension_);
    for (int k = 0; k < dimension_; ++k) {
      if (locals[k] > 0)
        points.col(locals[k] - 1) =
            k > 0 ? Vector(rule_.points.col(k - 1)) : Vector(1 - rule_.points.rowwise().sum().array());
    }
    return points;
  }

  void add_tables(const Site& site) {
    const Index count = rule_.weights.size();
    Pattern pattern{.inputs = Matrix::Constant(count, 2 * Index{dimension_} + 1, HUGE_VAL), .weights = rule_.weights};
    for (int which = static_cast<int>(site.size()) - 1; which >= 0; --which) {  // the first cell has the last word
      const Face& face = site[which];
      const Matrix reference = reference_points(face);
      const Mapped mapped = geometry_.map(face.cell, reference);
      pattern.inputs.leftCols(dimension_) = mapped.points.rowwise() - origin_of(site);
      pattern.weights = rule_.weights.cwiseProduct(mapped.volume);
      if (face.opposite == whole_cell) {
        const Matrix corners = geometry_.corners(face.cell);
        pattern.inputs.middleCols(dimension_, dimension_).rowwise() =
            corners.colwise().maxCoeff() - corners.colwise().minCoeff();
      }
      for (Index point = 0; face.opposite != whole_cell && point < count; ++point) {
        // The gradient of the opposite vertex's barycentric coordinate points inwards, and its length is 1/height.
        const Matrix inverse = mapped.inverse[point].topLeftCorner(dimension_, dimension_);
        const Vector inwards =
            face.opposite > 0 ? Vector(inverse.row(face.opposite - 1)) : Vector(-inverse.colwise().sum());
        pattern.inputs.row(point).segment(dimension_, dimension_) = -inwards.normalized();
        double& height = pattern.inputs(point, pattern.inputs.cols() - 1);
        height = std::min(height, 1 / inwards.norm());
        pattern.weights[point] *= inwards.norm();
      }
      for (const auto& [role, index] : basis_of_role_) {
        if (role.cell != which) continue;
        for (auto& [derivative, tables] : block_.bases[index].tables) {
          const Matrix table =
              geometry_.tabulate(space_.element(role.unknown), face.cell, reference, mapped, derivative);
          tables.insert(tables.end(), table.data(), table.data() + table.size());
        }
      }
    }
    if (essential_) pattern.weights.setOnes();
    patterns_.push_back(std::move(pattern));
  }

  const FunctionSpace& space_;
  const Geometry& geometry_;
  int dimension_;
  Rule rule_;
  const std::vector<bool>& holds_condition_;
  bool essential_;
  Block block_;
  std::map<Role, int> basis_of_role_;
  std::vector<double> key_;
  std::map<std::vector<double>, int> table_of_key_;
  std::vector<Pattern> patterns_;
};

void mark_nodes(const FunctionSpace& space, int unknown, const std::vector<Face>& faces, std::vector<bool>& marks) {
  const Element& element = space.element(unknown);
  for (const Face& face : faces) {
    for (int node = 0; node < element.size(); ++node) {
      if (element.nodes()[node][face.opposite] == 0) marks[space.dofs(unknown, face.cell)[node]] = true;
    }
  }
}

}  // namespace

numerics::Discretisation discretise(const WeakForm& form, const std::shared_ptr<const FunctionSpace>& space,
                                    const Faces& faces, const numerics::ThinLoads& thin) {
  const Geometry& geometry = space->geometry();
  const int dimension = geometry.dimension();
  numerics::Discretisation result{.space = space, .blocks = {}, .holds_condition = std::vector<bool>(space->size())};
  for (std::size_t side = 0; side < form.sides.size(); ++side) {
    for (const auto& entry : form.sides[side].essential)
      mark_nodes(*space, entry.first, faces.by_side[side], result.holds_condition);
  }
  const auto add = [&](const Form& integrand, const Rule& rule, bool essential, Index count, const auto& site_at) {
    result.blocks.push_back(
        BlockBuilder(*space, integrand, rule, result.holds_condition, essential).build(count, site_at));
  };

  const int exact_to = 2 * geometry.degree();
  const Rule face_rule = simplex_rule(dimension - 1, exact_to);
  add(form.cells, simplex_rule(dimension, exact_to), false, std::ssize(geometry.mesh().cells),
      [](Index cell) { return Site{{static_cast<int>(cell), whole_cell}}; });
  result.row_weight = result.blocks[0].weights.sum() / space->count(0);
  add(form.interior_faces, face_rule, false, std::ssize(faces.interior),
      [&](Index i) { return Site{faces.interior[i][0], faces.interior[i][1]}; });
  for (std::size_t side = 0; side < form.sides.size(); ++side) {
    const std::vector<Face>& on_side = faces.by_side[side];
    const auto site_at = [&](Index i) { return Site{on_side[i]}; };
    add(form.sides[side].natural, face_rule, false, std::ssize(on_side), site_at);
    for (const auto& [unknown, residual] : form.sides[side].essential) {
      // With a face's nodes as the rule, each test function picks out the residual at its own node.
      const Matrix nodes = Element(dimension - 1, space->element(unknown).degree()).points();
      add({{Expr::jet(unknown), residual}}, {nodes, Vector::Ones(nodes.rows())}, true, std::ssize(on_side), site_at);
    }
  }
  std::vector<numerics::ThinLoads::Row> free_rows;
  for (int dof = 0; dof < space->size() && !form.loads.empty(); ++dof)
    free_rows.push_back({result.holds_condition[dof] ? -1 : dof, 1});
  for (const auto& [unknown, side, density] : form.loads)
    result.blocks.push_back(thin.block(density, side, space, unknown, free_rows));
  return result;
}

}  // namespace pdetrial::fem
