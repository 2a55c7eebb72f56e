#include "problems/domain_file.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace pdetrial::problems {
namespace {

using NumberReader = std::function<double(const toml::node&)>;

double cross(const Point2& a, const Point2& b) { return a.x() * b.y() - a.y() * b.x(); }

Point2 read_pair(const toml::node& node, const NumberReader& number) {
  const auto items = items_of(&node);
  if (items.size() != 2) fail_at(node, "expected two numbers in brackets, as in [0, 1]");
  return {number(*items[0]), number(*items[1])};
}

Axis read_axis(const std::string& name, const toml::node& node, const NumberReader& number) {
  const Point2 bounds = read_pair(node, number);
  if (bounds[0] >= bounds[1]) fail_at(node, fmt::format("the lower bound of {} must be below its upper bound", name));
  if (!std::isfinite(bounds[1] - bounds[0])) fail_at(node, fmt::format("the length of {} is not finite", name));
  return {.name = name, .lower = bounds[0], .upper = bounds[1]};
}

bool touch(const Curve& a, const Curve& b) {
  const auto* segment = std::get_if<Segment>(&a);
  if (const auto* circle = std::get_if<Circle>(&b)) {
    const auto distance = [&](const Point2& point) { return (point - circle->center).norm(); };
    const double farthest = segment != nullptr ? std::max(distance(segment->from), distance(segment->to))
                                               : distance(std::get<Circle>(a).center) + std::get<Circle>(a).radius;
    return distance(nearest_on(a, circle->center)) <= circle->radius && circle->radius <= farthest;
  }
  if (segment == nullptr) return touch(b, a);
  const auto straddles = [](const Segment& line, const Segment& other) {
    return cross(line.to - line.from, other.from - line.from) * cross(line.to - line.from, other.to - line.from) < 0;
  };
  const auto ends_on = [](const Segment& line, const Segment& other) {
    const auto is_on = [&](const Point2& end) {
      return (nearest_on(line, end) - end).norm() <= 1e-12 * length_of(line);
    };
    return is_on(other.from) || is_on(other.to);
  };
  const auto& other = std::get<Segment>(b);
  return (straddles(*segment, other) && straddles(other, *segment)) || ends_on(*segment, other) ||
         ends_on(other, *segment);
}

std::vector<Side> read_polygon(const toml::table& table, const std::string& name, bool hole,
                               const NumberReader& number) {
  const toml::node& node = required(table, "polygon");
  std::vector<Point2> vertices;
  for (const toml::node* vertex : items_of(&node)) vertices.push_back(read_pair(*vertex, number));
  if (vertices.size() > 1 && vertices.front() == vertices.back()) vertices.pop_back();
  const std::size_t count = vertices.size();
  if (count < 3) fail_at(node, "a polygon needs three vertices or more");
  const auto names = items_of(table.get("edges"));
  if (table.contains("edges") && names.size() != count) {
    fail_at(required(table, "edges"), fmt::format("the polygon has {} edges, but {} are named", count, names.size()));
  }
  const auto edge = [&](std::size_t i) { return Segment{.from = vertices[i], .to = vertices[(i + 1) % count]}; };
  double area = 0;
  for (std::size_t i = 0; i < count; ++i) {
    if (length_of(edge(i)) == 0) fail_at(node, fmt::format("vertex {} of the polygon is repeated", i + 1));
    area += cross(edge(i).from - vertices[0], edge(i).to - vertices[0]);
    for (std::size_t j = i + 2; j < count - (i == 0 ? 1 : 0); ++j) {
      if (touch(edge(i), edge(j))) fail_at(node, fmt::format("edges {} and {} of the polygon cross", i + 1, j + 1));
    }
  }
  if (area == 0) fail_at(node, "the polygon has no area");
  std::vector<Side> sides;
  for (std::size_t i = 0; i < count; ++i) {
    Segment segment = edge(i);
    if ((area < 0) != hole) std::swap(segment.from, segment.to);
    sides.push_back({.name = !names.empty() ? as_text(*names[i])
                             : hole         ? name
                                            : fmt::format("edge{}", i + 1),
                     .shape = segment});
  }
  return sides;
}

std::vector<Side> read_shape(const toml::table& table, const std::string& name, bool hole, const NumberReader& number) {
  if (table.contains("disk") == table.contains("polygon")) fail_at(table, "give either a disk or a polygon");
  if (table.contains("polygon")) return read_polygon(table, name, hole, number);
  const toml::table& disk = table_at(table, "disk");
  allow_keys(disk, {"center", "radius"});
  const Circle circle{
      .center = read_pair(required(disk, "center"), number), .radius = number(required(disk, "radius")), .hole = hole};
  if (circle.radius <= 0) fail_at(disk, "the radius must be positive");
  return {{.name = name, .shape = circle}};
}

std::vector<Axis> bounding_box(const std::vector<Curve>& curves) {
  std::vector<Axis> axes{{.name = "x", .lower = HUGE_VAL, .upper = -HUGE_VAL},
                         {.name = "y", .lower = HUGE_VAL, .upper = -HUGE_VAL}};
  for (const Curve& curve : curves) {
    for (const double fraction : {0.0, 0.25, 0.5, 0.75}) {
      for (const int i : {0, 1}) {
        axes[i].lower = std::min(axes[i].lower, point_on(curve, fraction)[i]);
        axes[i].upper = std::max(axes[i].upper, point_on(curve, fraction)[i]);
      }
    }
  }
  return axes;
}

void add_hole(Domain& domain, const toml::table& table, const NumberReader& number) {
  allow_keys(table, {"name", "disk", "polygon", "edges"});
  if (domain.dimension() != 2 || domain.axes[1].name != "y") fail_at(table, "holes need the two space axes x and y");
  const Domain hole{.axes = {}, .sides = read_shape(table, as_text(required(table, "name")), true, number)};
  const std::vector<Curve> inner = hole.outline();
  bool fits = domain.contains(point_on(inner[0], 0));
  for (const Curve& curve : domain.outline()) {
    const Point2 start = point_on(curve, 0);
    const auto below = std::ranges::count_if(crossings(inner, start.x()), [&](double y) { return y < start.y(); });
    fits =
        fits && below % 2 == 0 && std::ranges::none_of(inner, [&](const Curve& other) { return touch(curve, other); });
  }
  if (!fits) fail_at(table, "a hole must lie inside the domain, and touch neither its boundary nor another hole");
  domain.sides.insert(domain.sides.end(), hole.sides.begin(), hole.sides.end());
}

}  // namespace

Domain read_domain(const toml::table& table, const NumberReader& number) {
  allow_keys(table, {"x", "y", "z", "t", "disk", "polygon", "edges", "holes"});
  if (table.contains("edges") && !table.contains("polygon"))
    fail_at(table, "'edges' names the edges of a polygon, but there is none");
  Domain domain;
  const bool shaped = table.contains("disk") || table.contains("polygon");
  if (shaped) {
    domain.sides = read_shape(table, "circle", false, number);
    domain.axes = bounding_box(domain.outline());
  }
  constexpr std::array<std::array<const char*, 3>, 3> names{
      {{"x", "left", "right"}, {"y", "bottom", "top"}, {"z", "back", "front"}}};
  for (const auto& [axis, lower, upper] : names) {
    const toml::node* node = table.get(axis);
    if (node == nullptr) continue;
    if (shaped) fail_at(*node, "a disk or polygon takes the place of x and y, and has no z");
    domain.sides.push_back({.name = lower, .shape = Plane{.axis = domain.dimension(), .upper = false}});
    domain.sides.push_back({.name = upper, .shape = Plane{.axis = domain.dimension(), .upper = true}});
    domain.axes.push_back(read_axis(axis, *node, number));
  }
  if (domain.axes.empty()) fail_at(table, "the domain needs an axis in space, as in x = [0, 1]");
  for (const toml::node* hole : items_of(table.get("holes"))) add_hole(domain, as_table(*hole), number);
  if (const toml::node* time = table.get("t")) {
    domain.sides.push_back({.name = "initial", .shape = Plane{.axis = domain.dimension(), .upper = false}});
    domain.axes.push_back(read_axis("t", *time, number));
  }
  return domain;
}

}  // namespace pdetrial::problems
