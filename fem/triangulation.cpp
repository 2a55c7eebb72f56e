#include "fem/triangulation.hpp"

#include <CGAL/Constrained_Delaunay_triangulation_2.h>
#include <CGAL/Delaunay_mesh_face_base_2.h>
#include <CGAL/Delaunay_mesh_size_criteria_2.h>
#include <CGAL/Delaunay_mesher_2.h>
#include <CGAL/Exact_predicates_inexact_constructions_kernel.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <set>

#include "problems/analysis.hpp"
#include "problems/quadrature.hpp"
#include "solvers/method.hpp"

namespace pdetrial::fem {
namespace {

using Kernel = CGAL::Exact_predicates_inexact_constructions_kernel;
using Structure = CGAL::Triangulation_data_structure_2<CGAL::Triangulation_vertex_base_2<Kernel>,
                                                       CGAL::Delaunay_mesh_face_base_2<Kernel>>;
using Triangulation = CGAL::Constrained_Delaunay_triangulation_2<Kernel, Structure, CGAL::Exact_predicates_tag>;
using problems::Circle;
using problems::Curve;
using problems::Domain;
using problems::Point2;
using problems::Segment;

/// A line along which the equations switch pieces.
struct Interface {
  int axis;
  double position;
};

/// The fractions of a curve's length at which it starts, ends, or crosses an interface.
std::vector<double> stops_along(const Curve& curve, const std::vector<Interface>& interfaces) {
  std::vector<double> stops{0, 1};
  for (const auto& [axis, position] : interfaces) {
    if (const auto* segment = std::get_if<Segment>(&curve)) {
      stops.push_back((position - segment->from[axis]) / (segment->to[axis] - segment->from[axis]));
    } else {
      const auto& circle = std::get<Circle>(curve);
      const double turn = std::acos((position - circle.center[axis]) / circle.radius) / (2 * std::numbers::pi);
      for (const double signed_turn : {turn, -turn}) stops.push_back(std::fmod(1 + axis / 4.0 + signed_turn, 1));
    }
  }
  std::erase_if(stops, [](double stop) { return stop != 0 && stop != 1 && !(stop > 1e-9 && stop < 1 - 1e-9); });
  std::ranges::sort(stops);
  return stops;
}

class Mesher {
 public:
  Mesher(const problems::Problem& problem, int grid)
      : domain_(problem.domain), curves_(domain_.outline()), grid_(grid), spacing_(grid_spacing(domain_, 0, grid)) {
    for (const int axis : {0, 1}) {
      for (const double position : breakpoints(problem.equations, domain_, axis))
        interfaces_.push_back({axis, position});
    }
  }

  Mesh mesh() {
    for (const Curve& curve : curves_) add_curve(curve);
    for (const Interface& interface : interfaces_) add_interface(interface);
    mark_inside();
    // Edges of up to 1.5 spacings come to one spacing on average, and the bound of 1/8 keeps angles above 20°.
    CGAL::refine_Delaunay_mesh_2(
        triangulation_, CGAL::parameters::criteria(CGAL::Delaunay_mesh_size_criteria_2<Triangulation>(0.125, 1.5))
                            .domain_is_initialized(true));
    return extracted();
  }

 private:
  /// The triangulation works in grid spacings from the lower corner, and rounds, so that it is the same in any unit.
  [[nodiscard]] Kernel::Point_2 to_grid(const Point2& point) const {
    const auto scaled = [&](int axis) {
      return std::ldexp(std::round(std::ldexp((point[axis] - domain_.axes[axis].lower) / spacing_, 30)), -30);
    };
    return {scaled(0), scaled(1)};
  }

  [[nodiscard]] Point2 from_grid(const Kernel::Point_2& point) const {
    const auto known = exact_.find(point);
    return known != exact_.end()
               ? known->second
               : Point2(domain_.axes[0].lower + spacing_ * point.x(), domain_.axes[1].lower + spacing_ * point.y());
  }

  void add_edge(const Point2& from, const Point2& to) {
    for (const Point2& end : {from, to}) exact_.emplace(to_grid(end), end);
    triangulation_.insert_constraint(to_grid(from), to_grid(to));
  }

  void add_curve(const Curve& curve) {
    double edges = length_of(curve) / spacing_;
    // A small circle is refined along with the grid, or its error would stay as it is.
    if (std::holds_alternative<Circle>(curve)) edges = std::max({edges, 12.0, grid_ - 1.0});
    const std::vector<double> stops = stops_along(curve, interfaces_);
    for (std::size_t i = 0; i + 1 < stops.size(); ++i) {
      const int count = static_cast<int>(std::ceil(edges * (stops[i + 1] - stops[i]) - 1e-6));
      const auto at = [&](int k) {
        return point_on(curve, std::lerp(stops[i], stops[i + 1], static_cast<double>(k) / count));
      };
      for (int k = 0; k < count; ++k) {
        add_edge(at(k), at(k + 1));
        boundary_.insert(std::minmax(to_grid(at(k)), to_grid(at(k + 1))));
      }
    }
  }

  /// Joins the vertices already on the line, wherever the piece between two of them is inside.
  void add_interface(const Interface& interface) {
    const int along = 1 - interface.axis;
    std::vector<Point2> ends;
    for (const auto& entry : exact_) {
      if (std::abs(entry.second[interface.axis] - interface.position) < 1e-7 * spacing_) ends.push_back(entry.second);
    }
    for (const Interface& other : interfaces_) {
      Point2 crossing = Point2::Constant(interface.position);
      crossing[along] = other.position;
      if (other.axis == along && domain_.contains(crossing, -1e-9)) ends.push_back(crossing);
    }
    std::ranges::sort(ends, {}, [&](const Point2& end) { return end[along]; });
    for (std::size_t i = 0; i + 1 < ends.size(); ++i) {
      if (to_grid(ends[i]) != to_grid(ends[i + 1]) && domain_.contains((ends[i] + ends[i + 1]) / 2, -1e-9))
        add_edge(ends[i], ends[i + 1]);
    }
  }

  /// Spreads from the outside, and changes sides at each edge of the boundary.
  void mark_inside() {
    std::set<Triangulation::Face_handle> seen{triangulation_.infinite_face()};
    std::vector<Triangulation::Face_handle> pending{triangulation_.infinite_face()};
    pending[0]->set_in_domain(false);
    while (!pending.empty()) {
      const auto face = pending.back();
      pending.pop_back();
      for (int local = 0; local < 3; ++local) {
        if (!seen.insert(face->neighbor(local)).second) continue;
        const auto from = face->vertex((local + 1) % 3);
        const auto to = face->vertex((local + 2) % 3);
        const bool crosses = face->is_constrained(local) && boundary_.contains(std::minmax(from->point(), to->point()));
        pending.emplace_back(face->neighbor(local))->set_in_domain(face->is_in_domain() != crosses);
      }
    }
  }

  [[nodiscard]] Mesh extracted() const {
    std::map<Triangulation::Vertex_handle, int> number;
    std::vector<Point2> vertices;
    Mesh mesh;
    for (const auto face : triangulation_.finite_face_handles()) {
      if (!face->is_in_domain()) continue;
      Mesh::Cell& cell = mesh.cells.emplace_back();
      for (int local = 0; local < 3; ++local) {
        const auto [entry, added] = number.emplace(face->vertex(local), vertices.size());
        if (added) vertices.push_back(from_grid(face->vertex(local)->point()));
        cell[local] = entry->second;
      }
      // Refinement splits a boundary edge at the middle of its chord, which is moved onto the curve.
      for (int local = 0; local < 3; ++local) {
        if (face->neighbor(local)->is_in_domain()) continue;
        for (const int end : {cell[(local + 1) % 3], cell[(local + 2) % 3]}) {
          Point2& vertex = vertices[end];
          vertex = nearest_on(
              std::ranges::min(curves_, {},
                               [&](const Curve& curve) { return (nearest_on(curve, vertex) - vertex).norm(); }),
              vertex);
        }
      }
    }
    mesh.vertices = Matrix::Map(vertices[0].data(), 2, std::ssize(vertices)).transpose();
    for (int vertex = 0; vertex < mesh.vertices.rows(); ++vertex) mesh.identity.push_back(vertex);
    for (const int axis : {0, 1}) {
      if (domain_.axes[axis].periodic) identify_ends(mesh, axis);
    }
    return mesh;
  }

  void identify_ends(Mesh& mesh, int axis) const {
    const auto on_end = [&](double position) {
      std::vector<int> found;
      for (int vertex = 0; vertex < mesh.vertices.rows(); ++vertex) {
        if (std::abs(mesh.vertices(vertex, axis) - position) < 1e-7 * spacing_) found.push_back(vertex);
      }
      std::ranges::sort(found, {}, [&](int vertex) { return mesh.vertices(vertex, 1 - axis); });
      return found;
    };
    const std::vector<int> lower = on_end(domain_.axes[axis].lower);
    const std::vector<int> upper = on_end(domain_.axes[axis].upper);
    const auto face_each_other = [&](int a, int b) {
      return std::abs(mesh.vertices(a, 1 - axis) - mesh.vertices(b, 1 - axis)) < 1e-7 * spacing_;
    };
    if (!std::ranges::equal(lower, upper, face_each_other)) {
      throw solvers::RunError(solvers::Status::failed,
                              "the mesh does not match across the periodic sides; a finer grid may");
    }
    for (std::size_t i = 0; i < lower.size(); ++i) mesh.identity[upper[i]] = mesh.identity[lower[i]];
  }

  const Domain& domain_;
  std::vector<Curve> curves_;
  int grid_;
  double spacing_;
  std::vector<Interface> interfaces_;
  std::set<std::pair<Kernel::Point_2, Kernel::Point_2>> boundary_;
  /// The unrounded points of the vertices that were put in.
  std::map<Kernel::Point_2, Point2> exact_;
  Triangulation triangulation_;
};

}  // namespace

Mesh triangulate(const problems::Problem& problem, int grid) { return Mesher(problem, grid).mesh(); }

}  // namespace pdetrial::fem
