#include "problems/geometry/triangulation.hpp"

#include <CGAL/Constrained_Delaunay_triangulation_2.h>
#include <CGAL/Delaunay_mesh_face_base_2.h>
#include <CGAL/Delaunay_mesh_size_criteria_2.h>
#include <CGAL/Delaunay_mesher_2.h>
#include <CGAL/Exact_predicates_inexact_constructions_kernel.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numbers>
#include <set>
#include <utility>

#include "core/status.hpp"

namespace pdetrial::problems {
namespace {

using Kernel = CGAL::Exact_predicates_inexact_constructions_kernel;
using Structure = CGAL::Triangulation_data_structure_2<CGAL::Triangulation_vertex_base_2<Kernel>,
                                                       CGAL::Delaunay_mesh_face_base_2<Kernel>>;
using Triangulation = CGAL::Constrained_Delaunay_triangulation_2<Kernel, Structure, CGAL::Exact_predicates_tag>;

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

/// The length that edges should have at a place, before they are subdivided.
double edge_at(const MeshPlan& plan, const Point2& point) {
  double edge = plan.edge;
  for (const MeshPlan::Spot& spot : plan.spots) {
    const Eigen::Array2d nearest = point.array().max(spot.box.lower.head<2>()).min(spot.box.upper.head<2>());
    edge = std::min(edge, spot.edge + (point - nearest.matrix()).norm());
  }
  return edge;
}

/// CGAL's bounds on a triangle's angles and size, with a size that varies.
class Criteria : public CGAL::Delaunay_mesh_size_criteria_2<Triangulation> {
 public:
  using Base = CGAL::Delaunay_mesh_size_criteria_2<Triangulation>;
  using SizeAt = std::function<double(const Kernel::Point_2&)>;

  // Edges of up to 1.5 sizes come to one size on average, and the bound of 1/8 keeps angles above 20°.
  static constexpr double longest_edge = 1.5;
  static constexpr double least_squared_sine = 0.125;

  // NOLINTNEXTLINE(readability-identifier-naming): CGAL's name
  struct Is_bad {
    const SizeAt& size_at;

    CGAL::Mesh_2::Face_badness operator()(const Quality& quality) const { return with_size(1)(quality); }

    CGAL::Mesh_2::Face_badness operator()(const Triangulation::Face_handle& face, Quality& quality) const {
      return with_size(size_at(
          CGAL::centroid(face->vertex(0)->point(), face->vertex(1)->point(), face->vertex(2)->point())))(face, quality);
    }

    static Base::Is_bad with_size(double size) {
      static const Kernel kernel;
      return {least_squared_sine, longest_edge * size, kernel};
    }
  };

  explicit Criteria(SizeAt size_at = {}) : size_at_(std::move(size_at)) {}
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): CGAL's mesher calls it on this type
  [[nodiscard]] Is_bad is_bad_object() const { return {size_at_}; }

 private:
  SizeAt size_at_;
};

class Mesher {
 public:
  Mesher(const Shape& shape, const Outline& outline, const MeshPlan& plan)
      : shape_(shape), curves_(outline), plan_(plan), origin_(shape.bounds().lower), spacing_(plan.edge) {
    for (const int axis : {0, 1}) {
      for (const double position : plan.directions[axis].interfaces) interfaces_.push_back({axis, position});
    }
  }

  Mesh mesh() {
    for (const Curve& curve : curves_) add_curve(curve);
    for (const Interface& interface : interfaces_) add_interface(interface);
    mark_inside();
    const Criteria criteria([&](const Kernel::Point_2& point) { return edge_at(plan_, unrounded(point)) / spacing_; });
    CGAL::refine_Delaunay_mesh_2(triangulation_, CGAL::parameters::criteria(criteria).domain_is_initialized(true));
    return extracted();
  }

 private:
  /// The triangulation works in grid spacings from the lower corner, and rounds, so that it is the same in any unit.
  [[nodiscard]] Kernel::Point_2 to_grid(const Point2& point) const {
    const auto scaled = [&](int axis) {
      return std::ldexp(std::round(std::ldexp((point[axis] - origin_[axis]) / spacing_, 30)), -30);
    };
    return {scaled(0), scaled(1)};
  }

  [[nodiscard]] Point2 unrounded(const Kernel::Point_2& point) const {
    return {origin_[0] + spacing_ * point.x(), origin_[1] + spacing_ * point.y()};
  }

  [[nodiscard]] Point2 from_grid(const Kernel::Point_2& point) const {
    const auto known = exact_.find(point);
    return known != exact_.end() ? known->second : unrounded(point);
  }

  void add_edge(const Point2& from, const Point2& to) {
    for (const Point2& end : {from, to}) exact_.emplace(to_grid(end), end);
    triangulation_.insert_constraint(to_grid(from), to_grid(to));
  }

  /// The distance from a point of one curve to the nearest other.
  [[nodiscard]] double clearance(const Curve& own, const Point2& point) const {
    double least = HUGE_VAL;
    for (const Curve& curve : curves_) {
      if (&curve != &own) least = std::min(least, (nearest_on(curve, point) - point).norm());
    }
    return least;
  }

  /// Adds the part of a curve between two shares of its length. An arc is halved until its chord keeps clear of the
  /// other curves, and until refinement has little need to split that chord, which would put a vertex off the curve.
  void add_part(const Curve& curve, double from, double to) {
    constexpr std::size_t most_edges = 2'000'000;
    const double middle = (from + to) / 2;
    if (const double length = length_of(curve) * (to - from); std::holds_alternative<Circle>(curve)) {
      const Point2 centre = point_on(curve, middle);
      if (length > 2 * clearance(curve, centre) || length > 1.2 * edge_at(plan_, centre)) {
        add_part(curve, from, middle);
        add_part(curve, middle, to);
        return;
      }
    }
    if (boundary_.size() > most_edges) throw RunError(Status::failed, "a gap between two sides is too narrow to mesh");
    add_edge(point_on(curve, from), point_on(curve, to));
    boundary_.insert(std::minmax(to_grid(point_on(curve, from)), to_grid(point_on(curve, to))));
  }

  void add_curve(const Curve& curve) {
    double edges = length_of(curve) / spacing_;
    if (std::holds_alternative<Circle>(curve)) edges = std::max<double>(edges, plan_.edges_on_a_loop);
    const std::vector<double> stops = stops_along(curve, interfaces_);
    for (std::size_t i = 0; i + 1 < stops.size(); ++i) {
      const int count = static_cast<int>(std::ceil(edges * (stops[i + 1] - stops[i]) - 1e-6));
      const auto at = [&](int k) { return std::lerp(stops[i], stops[i + 1], static_cast<double>(k) / count); };
      for (int k = 0; k < count; ++k) add_part(curve, at(k), at(k + 1));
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
      if (other.axis == along && shape_.contains(crossing, -1e-9)) ends.push_back(crossing);
    }
    std::ranges::sort(ends, {}, [&](const Point2& end) { return end[along]; });
    for (std::size_t i = 0; i + 1 < ends.size(); ++i) {
      if (to_grid(ends[i]) != to_grid(ends[i + 1]) && shape_.contains((ends[i] + ends[i + 1]) / 2, -1e-9))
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

  [[nodiscard]] Point2 onto_outline(const Point2& point) const {
    const auto distance = [&](const Curve& curve) { return (nearest_on(curve, point) - point).norm(); };
    return nearest_on(std::ranges::min(curves_, {}, distance), point);
  }

  void halve_edges(std::vector<Mesh::Cell>& cells, std::vector<Point2>& vertices) const {
    struct Middle {
      int vertex;
      bool is_shared;
    };
    std::map<std::pair<int, int>, Middle> middles;
    const auto middle_of = [&](int from, int to) {
      const auto [entry, added] = middles.try_emplace(std::minmax(from, to), static_cast<int>(vertices.size()), false);
      const Point2 middle = (vertices[from] + vertices[to]) / 2;
      if (added) vertices.push_back(middle);
      entry->second.is_shared = !added;
      return entry->second.vertex;
    };
    for (const auto& [a, b, c, unused] : std::exchange(cells, {})) {
      const int ab = middle_of(a, b);
      const int bc = middle_of(b, c);
      const int ca = middle_of(c, a);
      cells.insert(cells.end(), {{a, ab, ca}, {ab, b, bc}, {ca, bc, c}, {bc, ca, ab}});
    }
    for (const auto& [edge, middle] : middles) {
      if (!middle.is_shared) vertices[middle.vertex] = onto_outline(vertices[middle.vertex]);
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
          vertices[end] = onto_outline(vertices[end]);
        }
      }
    }
    for (int parts = 1; parts < plan_.subdivisions; parts *= 2) halve_edges(mesh.cells, vertices);
    mesh.vertices = Matrix::Map(vertices[0].data(), 2, std::ssize(vertices)).transpose();
    for (int vertex = 0; vertex < mesh.vertices.rows(); ++vertex) mesh.identity.push_back(vertex);
    for (const int axis : {0, 1}) {
      if (plan_.directions[axis].periodic) identify_ends(mesh, axis);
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
    const std::vector<int> lower = on_end(shape_.bounds().lower[axis]);
    const std::vector<int> upper = on_end(shape_.bounds().upper[axis]);
    const auto face_each_other = [&](int a, int b) {
      return std::abs(mesh.vertices(a, 1 - axis) - mesh.vertices(b, 1 - axis)) < 1e-7 * spacing_;
    };
    if (!std::ranges::equal(lower, upper, face_each_other)) {
      throw RunError(Status::failed, "the mesh does not match across the periodic sides; a finer grid may");
    }
    for (std::size_t i = 0; i < lower.size(); ++i) mesh.identity[upper[i]] = mesh.identity[lower[i]];
  }

  const Shape& shape_;
  const Outline& curves_;
  const MeshPlan& plan_;
  Point2 origin_;
  double spacing_;
  std::vector<Interface> interfaces_;
  std::set<std::pair<Kernel::Point_2, Kernel::Point_2>> boundary_;
  /// The unrounded points of the vertices that were put in.
  std::map<Kernel::Point_2, Point2> exact_;
  Triangulation triangulation_;
};

}  // namespace

Mesh triangulate(const Shape& shape, const Outline& outline, const MeshPlan& plan) {
  return Mesher(shape, outline, plan).mesh();
}

}  // namespace pdetrial::problems
