#include "fem/bisection.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "solvers/numerics/interpolation.hpp"

namespace pdetrial::fem {
namespace {

/// Two vertices, the lower number first.
using Edge = std::pair<int, int>;

class Bisector {
 public:
  Bisector(const Mesh& mesh, const problems::Domain& domain, const std::vector<std::vector<double>>& lines)
      : domain_(domain), lines_(lines), dimension_(mesh.dimension()), identity_(mesh.identity), cells_(mesh.cells) {
    for (const auto& vertex : mesh.vertices.rowwise()) add_vertex(vertex);
    const Faces faces = find_faces(mesh, domain);
    for (int side = 0; side < domain.sides_in_space(); ++side) {
      if (!domain.sides[side].surface->is_curved()) continue;
      for (const Face& face : faces.by_side[side]) {
        const std::vector<int> ends = local_vertices(mesh, face);
        curved_[std::minmax(mesh.cells[face.cell][ends[0]], mesh.cells[face.cell][ends[1]])] = side;
      }
    }
  }

  Mesh run(std::vector<int> cuts) {
    for (bool has_cut = true; has_cut;) {
      has_cut = false;
      for (std::size_t cell = 0; cell < cells_.size(); ++cell) {
        while (cuts[cell] > 0 || has_a_cut_edge(cells_[cell])) {
          cut(cell);
          cuts.push_back(--cuts[cell]);
          has_cut = true;
        }
      }
    }
    return {.vertices = Matrix::NullaryExpr(std::ssize(vertices_), dimension_,
                                            [&](Index i, Index axis) { return vertices_[i][axis]; }),
            .cells = std::move(cells_),
            .identity = std::move(identity_)};
  }

 private:
  void add_vertex(const Vector& position) {
    vertices_.push_back(position);
    Vector& place = places_.emplace_back(dimension_);
    for (int axis = 0; axis < dimension_; ++axis) {
      const std::vector<double>& line = lines_[axis];
      const int cell = numerics::interval_of(line, position[axis]);
      place[axis] = cell + (position[axis] - line[cell]) / (line[cell + 1] - line[cell]);
    }
  }

  /// The same for an edge and its image across periodic sides.
  [[nodiscard]] Edge identity_of(int one, int other) const { return std::minmax(identity_[one], identity_[other]); }

  [[nodiscard]] bool has_a_cut_edge(const Mesh::Cell& cell) const {
    for (int i = 1; i <= dimension_; ++i) {
      for (int j = 0; j < i; ++j) {
        if (middle_identities_.contains(identity_of(cell[i], cell[j]))) return true;
      }
    }
    return false;
  }

  /// By the numbers of its ends within the cell. All cells rank their edges alike, even those of one length.
  [[nodiscard]] Edge longest_edge(const Mesh::Cell& cell) const {
    const auto rank = [&](const Edge& edge) {
      const auto length = static_cast<float>((places_[cell[edge.first]] - places_[cell[edge.second]]).squaredNorm());
      return std::pair(length, identity_of(cell[edge.first], cell[edge.second]));
    };
    Edge longest{0, 1};
    for (int i = 2; i <= dimension_; ++i) {
      for (int j = 0; j < i; ++j) {
        if (rank({j, i}) > rank(longest)) longest = {j, i};
      }
    }
    return longest;
  }

  int middle_of(int one, int other) {
    const Edge edge = std::minmax(one, other);
    const auto [entry, is_new] = middles_.try_emplace(edge, vertices_.size());
    const int middle = entry->second;
    if (!is_new) return middle;
    Vector position = (vertices_[one] + vertices_[other]) / 2;
    if (const auto on_side = curved_.find(edge); on_side != curved_.end()) {
      position = domain_.sides[on_side->second].surface->nearest_to(position);
      curved_[{one, middle}] = curved_[{other, middle}] = on_side->second;
    }
    add_vertex(position);
    identity_.push_back(middle_identities_.try_emplace(identity_of(one, other), middle).first->second);
    return middle;
  }

  /// One half takes the cell's place, and the other goes to the end.
  void cut(std::size_t cell) {
    Mesh::Cell half = cells_[cell];
    const auto [first, second] = longest_edge(half);
    const int middle = middle_of(half[first], half[second]);
    cells_[cell][first] = middle;
    half[second] = middle;
    cells_.push_back(half);
  }

  const problems::Domain& domain_;
  const std::vector<std::vector<double>>& lines_;
  int dimension_;
  std::vector<Vector> vertices_;
  /// The vertices, counted in cells between the lines.
  std::vector<Vector> places_;
  std::vector<int> identity_;
  std::vector<Mesh::Cell> cells_;
  /// The new vertex on each edge that has been cut, and its identity by that of the edge.
  std::map<Edge, int> middles_;
  std::map<Edge, int> middle_identities_;
  /// The side of each edge on a curved one.
  std::map<Edge, int> curved_;
};

}  // namespace

Mesh bisected(const Mesh& mesh, const std::vector<int>& cuts, const problems::Domain& domain,
              const std::vector<std::vector<double>>& lines) {
  return Bisector(mesh, domain, lines).run(cuts);
}

}  // namespace pdetrial::fem
