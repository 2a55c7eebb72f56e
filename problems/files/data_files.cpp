#include "problems/files/data_files.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/error.hpp"
#include "problems/files/csv.hpp"
#include "problems/geometry/region.hpp"
#include "problems/symbolic/field.hpp"

namespace pdetrial::problems {
namespace {

std::vector<std::string> axis_names(const Domain& domain) {
  std::vector<std::string> names;
  names.reserve(domain.axes.size());
  for (const Axis& axis : domain.axes) names.push_back(axis.name);
  return names;
}

Matrix points_of(const NumberTable& table, const Domain& domain) {
  Matrix points = table.columns(axis_names(domain));
  if (const auto row = first_row_outside(domain, points, given_points_slack))
    throw InputError("{}: the point {} lies outside the domain", table.location_of(*row),
                     domain.describe(points.row(*row)));
  return points;
}

}  // namespace

Expr read_field(const TextFile& file, const std::string& name, const Domain& domain) {
  const NumberTable table(file, axis_names(domain));
  std::vector<Expr> coordinates;
  std::vector<std::vector<double>> lines;
  std::vector<std::size_t> places;
  double size = 1;
  for (int i = 0; i < domain.dimension(); ++i) {
    const Axis& axis = domain.axes[i];
    if (!table.has(axis.name)) continue;
    const Vector column = table.columns({axis.name});
    const std::set<double> distinct(column.begin(), column.end());
    const auto& line = lines.emplace_back(distinct.begin(), distinct.end());
    if (line.front() > axis.lower + given_points_slack * axis.length() ||
        line.back() < axis.upper - given_points_slack * axis.length()) {
      throw InputError("{}: {} runs from {} to {}, which does not cover the domain's [{}, {}]", file.path.string(),
                       axis.name, line.front(), line.back(), axis.lower, axis.upper);
    }
    places.resize(column.size());
    for (Index row = 0; row < column.size(); ++row) {
      places[row] += static_cast<std::size_t>(size) * (std::ranges::lower_bound(line, column[row]) - line.begin());
    }
    size *= static_cast<double>(line.size());
    coordinates.push_back(Expr::axis(i));
  }
  if (size != static_cast<double>(places.size()) || std::set(places.begin(), places.end()).size() != places.size()) {
    throw InputError(
        "{}: a field needs each point of a rectangular grid once; its coordinates make {} points, and it has {} rows",
        file.path.string(), size, places.size());
  }
  // The values stand under the field's name, or in the one column after the axes.
  const bool unnamed = !table.has(name) && table.header().size() == lines.size() + 1 &&
                       std::ranges::count(axis_names(domain), table.header().back()) == 0;
  const Vector column = table.columns({unnamed ? table.header().back() : name});
  std::vector<double> values(places.size());
  for (Index row = 0; row < column.size(); ++row) values[places[row]] = column[row];
  return Expr::field(std::make_shared<const Field>(std::move(lines), std::move(values)), std::move(coordinates));
}

Matrix read_points(const TextFile& file, const Domain& domain) {
  return points_of(NumberTable(file, axis_names(domain)), domain);
}

Reference read_reference(const TextFile& file, const Problem& problem) {
  const NumberTable table(file, axis_names(problem.domain));
  Reference reference{
      .points = points_of(table, problem.domain), .weights = {}, .values = table.columns(problem.unknowns)};
  if (!table.has("weight")) return reference;
  reference.weights = table.columns({"weight"});
  const double volume = rule(Region(problem.domain), {.per_axis = 8}).weights.sum();
  if (reference.weights.minCoeff() < 0 || std::abs(reference.weights.sum() / volume - 1) > 0.05) {
    throw InputError(
        "{}: weights must not be negative, and must add up to the domain's volume, {:.6g}; they add up to {:.6g}",
        file.path.string(), volume, reference.weights.sum());
  }
  return reference;
}

}  // namespace pdetrial::problems
