#include "fem/function_space.hpp"

#include <algorithm>

#include "problems/geometry/region.hpp"
#include "solvers/storage.hpp"

namespace pdetrial::fem {

FunctionSpace::FunctionSpace(Geometry geometry, const std::vector<int>& degrees) : geometry_(std::move(geometry)) {
  for (const int degree : degrees) add_unknown(degree);
}

// Stored solutions rely on this numbering.
void FunctionSpace::add_unknown(int degree) {
  const Mesh& mesh = geometry_.mesh();
  const int first = size();
  Part part{.element = Element(mesh.dimension(), degree)};
  const int per_cell = part.element.size();
  // A node is known by its cell's vertices, each as often as its barycentric coordinate says. Neighbours agree on that.
  using Key = std::array<int, 6>;
  std::vector<std::pair<Key, int>> keyed;
  keyed.reserve(mesh.cells.size() * per_cell);
  for (const Mesh::Cell& cell : mesh.cells) {
    for (const Element::Node& node : part.element.nodes()) {
      Key key{};
      auto* end = key.data();
      for (int local = 0; local <= mesh.dimension(); ++local)
        end = std::fill_n(end, node[local], 1 + mesh.identity[cell[local]]);
      std::ranges::sort(key, std::greater());
      keyed.emplace_back(key, keyed.size());
    }
  }
  std::ranges::sort(keyed);
  part.dofs.resize(keyed.size());
  int count = 0;
  for (std::size_t i = 0; i < keyed.size(); ++i) {
    if (i == 0 || keyed[i].first != keyed[i - 1].first) ++count;
    part.dofs[keyed[i].second] = first + count - 1;
  }
  part.nodes.resize(count, mesh.dimension());
  const Matrix reference = part.element.points();
  for (int cell = 0; cell < std::ssize(mesh.cells); ++cell) {
    const Matrix points = geometry_.image(cell, reference);
    for (int node = 0; node < per_cell; ++node)
      part.nodes.row(part.dofs[cell * per_cell + node] - first) = points.row(node);
  }
  parts_.push_back(std::move(part));
}

std::span<const int> FunctionSpace::dofs(int unknown, int cell) const {
  const std::size_t per_cell = element(unknown).size();
  return std::span(parts_[unknown].dofs).subspan(cell * per_cell, per_cell);
}

void FunctionSpace::weights_at(const Vector& point, int unknown, const std::vector<Derivative>& derivatives,
                               numerics::LocalWeights& result) const {
  std::call_once(locator_built_, [&] { locator_.emplace(geometry_); });
  const auto [cell, reference] = locator_->find(point);  // NOLINT(bugprone-unchecked-optional-access)
  const bool values_only = std::ranges::all_of(derivatives, &Derivative::empty);
  const Mapped mapped = values_only ? Mapped() : geometry_.map(cell, reference);
  result.dofs.assign(dofs(unknown, cell).begin(), dofs(unknown, cell).end());
  result.weights.resize(element(unknown).size(), std::ssize(derivatives));
  for (Index j = 0; j < result.weights.cols(); ++j)
    result.weights.col(j) = geometry_.tabulate(element(unknown), cell, reference, mapped, derivatives[j]);
}

Rule FunctionSpace::rule() const {
  const Rule unit = simplex_rule(geometry_.dimension(), 2 * geometry_.degree() + (geometry_.dimension() == 1 ? 6 : 1));
  std::vector<Rule> cells;
  for (int cell = 0; cell < std::ssize(geometry_.mesh().cells); ++cell) {
    Mapped mapped = geometry_.map(cell, unit.points);
    cells.push_back({std::move(mapped.points), unit.weights.cwiseProduct(mapped.volume)});
  }
  return joined(cells);
}

std::shared_ptr<const numerics::Space> FunctionSpace::of_first_unknowns(int count) const {
  std::vector<int> degrees(count);
  for (int unknown = 0; unknown < count; ++unknown) degrees[unknown] = element(unknown).degree();
  return std::make_shared<FunctionSpace>(geometry_, degrees);
}

solvers::Json FunctionSpace::save() const {
  const Mesh& mesh = geometry_.mesh();
  solvers::Json saved{{"vertices", solvers::save_matrix(mesh.vertices)},
                      {"cells", mesh.cells},
                      {"identity", mesh.identity},
                      {"geometry_degree", geometry_.degree()},
                      {"curved", solvers::Json::array()}};
  for (const auto& [cell, nodes] : geometry_.curved())
    saved["curved"].push_back({{"cell", cell}, {"nodes", solvers::save_matrix(nodes)}});
  for (const Part& part : parts_) saved["degrees"].push_back(part.element.degree());
  return saved;
}

std::shared_ptr<FunctionSpace> FunctionSpace::load(const solvers::Json& saved) {
  std::map<int, Matrix> curved;
  for (const solvers::Json& entry : saved.at("curved"))
    curved[entry.at("cell")] = solvers::load_matrix(entry.at("nodes"));
  Mesh mesh{.vertices = solvers::load_matrix(saved.at("vertices")),
            .cells = saved.at("cells"),
            .identity = saved.at("identity")};
  return std::make_shared<FunctionSpace>(Geometry(std::move(mesh), saved.at("geometry_degree"), std::move(curved)),
                                         saved.at("degrees"));
}

}  // namespace pdetrial::fem
