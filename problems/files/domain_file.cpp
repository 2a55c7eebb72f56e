#include "problems/files/domain_file.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "problems/geometry/curves.hpp"

namespace pdetrial::problems {
namespace {

using NumberReader = std::function<double(const toml::node&)>;

/// Curves, each with the name of its side.
struct NamedOutline {
  Outline curves;
  std::vector<std::string> names;
};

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

NamedOutline read_polygon(const toml::table& table, const std::string& name, bool hole, const NumberReader& number) {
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
  NamedOutline outline;
  for (std::size_t i = 0; i < count; ++i) {
    Segment segment = edge(i);
    if ((area < 0) != hole) std::swap(segment.from, segment.to);
    outline.curves.emplace_back(segment);
    const std::string usual_name = hole ? name : fmt::format("edge{}", i + 1);
    outline.names.push_back(names.empty() ? usual_name : as_text(*names[i]));
  }
  return outline;
}

NamedOutline read_outline(const toml::table& table, const std::string& name, bool hole, const NumberReader& number) {
  if (table.contains("disk") == table.contains("polygon")) fail_at(table, "give either a disk or a polygon");
  if (table.contains("polygon")) return read_polygon(table, name, hole, number);
  const toml::table& disk = table_at(table, "disk");
  allow_keys(disk, {"center", "radius"});
  const Circle circle{
      .center = read_pair(required(disk, "center"), number), .radius = number(required(disk, "radius")), .hole = hole};
  if (circle.radius <= 0) fail_at(disk, "the radius must be positive");
  return {{circle}, {name}};
}

void add_sides(const NamedOutline& added, Domain& domain, Outline& outline) {
  for (std::size_t i = 0; i < added.curves.size(); ++i) {
    domain.sides.push_back({.name = added.names[i], .surface = make_surface(added.curves[i])});
    outline.push_back(added.curves[i]);
  }
}

void add_hole(const toml::table& table, const NumberReader& number, Domain& domain, Outline& outline) {
  allow_keys(table, {"name", "disk", "polygon", "edges"});
  if (domain.dimension() != 2 || domain.axes[1].name != "y") fail_at(table, "holes need the two space axes x and y");
  if (outline.empty()) outline = outline_of(domain.bounds());
  const NamedOutline hole = read_outline(table, as_text(required(table, "name")), true, number);
  if (!fits_inside(hole.curves, outline))
    fail_at(table, "a hole must lie inside the domain, and touch neither its boundary nor another hole");
  add_sides(hole, domain, outline);
}

}  // namespace

Domain read_domain(const toml::table& table, const NumberReader& number) {
  allow_keys(table, {"x", "y", "z", "t", "disk", "polygon", "edges", "holes"});
  if (table.contains("edges") && !table.contains("polygon"))
    fail_at(table, "'edges' names the edges of a polygon, but there is none");
  Domain domain;
  Outline outline;
  if (table.contains("disk") || table.contains("polygon")) {
    add_sides(read_outline(table, "circle", false, number), domain, outline);
    const auto [lower, upper] = bounding_box(outline);
    domain.axes = {{.name = "x", .lower = lower[0], .upper = upper[0]},
                   {.name = "y", .lower = lower[1], .upper = upper[1]}};
  }
  constexpr std::array<std::array<const char*, 3>, 3> names{
      {{"x", "left", "right"}, {"y", "bottom", "top"}, {"z", "back", "front"}}};
  for (const auto& [name, lower_side, upper_side] : names) {
    const toml::node* node = table.get(name);
    if (node == nullptr) continue;
    if (!outline.empty()) fail_at(*node, "a disk or polygon takes the place of x and y, and has no z");
    const int index = domain.dimension();
    const Axis& axis = domain.axes.emplace_back(read_axis(name, *node, number));
    domain.sides.push_back({.name = lower_side, .surface = make_surface({.axis = index, .upper = false}, axis.lower)});
    domain.sides.push_back({.name = upper_side, .surface = make_surface({.axis = index, .upper = true}, axis.upper)});
  }
  if (domain.axes.empty() && !table.contains("t")) fail_at(table, "the domain needs an axis, as in x = [0, 1]");
  for (const toml::node* hole : items_of(table.get("holes"))) add_hole(as_table(*hole), number, domain, outline);
  domain.shape = outline.empty() ? make_box_shape(domain.bounds()) : make_outlined_shape(std::move(outline));
  if (const toml::node* node = table.get("t")) {
    const Axis time = read_axis("t", *node, number);
    domain.add_time(time.lower, time.upper);
  }
  return domain;
}

}  // namespace pdetrial::problems
