#pragma once

#include <functional>
#include <map>
#include <vector>

#include "solvers/numerics/space.hpp"

namespace pdetrial::numerics {

/// For each site of a block, a few degrees of freedom and the weights that give derivatives at the site's points.
/// Sites that are alike share one table of weights.
struct Basis {
  /// Degrees of freedom at each site.
  int width = 0;
  /// `width` for each site. In a test basis, -1 leaves a row out.
  std::vector<int> dofs{};
  std::vector<int> table_of_site{};
  /// For each derivative in space, the tables one after another, each with `width` weights for each point.
  std::map<Derivative, std::vector<double>> tables{};
  /// For a derivative that is too dense for tables: it takes all degrees of freedom to its value at each point. The
  /// one table then only approximates it, for the Jacobian.
  std::function<Vector(const Vector&)> dense{};
};

/// A basis that picks one degree of freedom at each site.
inline Basis picking(std::vector<int> dofs) {
  const std::size_t sites = dofs.size();
  return {.width = 1, .dofs = std::move(dofs), .table_of_site = std::vector(sites, 0), .tables = {{{}, {1.0}}}};
}

/// A part of a discrete residual, in the form that stencils and elements share. At each point of each site, trial bases
/// give the jets; each test's coefficient is evaluated on them, weighted, and spread over rows by the test's basis.
struct Block {
  struct Trial {
    Expr jet;
    int basis;
  };
  struct Test {
    Expr coefficient;
    int basis;
    Derivative derivative;
  };

  int points_per_site = 1;
  /// A row for each point: its coordinates in space, then the values of `slots`.
  Matrix points{};
  std::vector<Expr> slots{};
  Vector weights{};
  std::vector<Basis> bases{};
  std::vector<Trial> trials{};
  std::vector<Test> tests{};
  /// In place of all the above, for a load whose points move: its block at a time. That may have no trials.
  std::function<Block(double time)> at_time{};
};

/// The weights of one site's first point; those of the next points follow.
inline const double* table_at(const Block& block, const Basis& basis, const double* tables, Index site) {
  return tables + Index{basis.table_of_site[site]} * block.points_per_site * basis.width;
}

}  // namespace pdetrial::numerics
