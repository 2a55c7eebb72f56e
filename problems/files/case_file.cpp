#include "problems/files/case_file.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <span>

#include "problems/checks/checks.hpp"
#include "problems/files/data_files.hpp"
#include "problems/files/domain_file.hpp"
#include "problems/files/toml_file.hpp"
#include "problems/geometry/region.hpp"
#include "problems/symbolic/calculus.hpp"
#include "problems/symbolic/parser.hpp"
#include "problems/time_direction.hpp"

namespace pdetrial::problems {
namespace {

class CaseReader {
 public:
  explicit CaseReader(const TextFile& file) : root_(parse_toml(file)) { case_.file = file; }

  Case read(const Parameters& overrides) {
    if (const toml::node* methods = root_.get("methods"))
      fail_at(*methods, "this is a study, not a problem; use `pdetrial run`");
    allow_keys(root_, {"name", "description", "unknowns", "equation", "initial", "exact", "reference", "parameters",
                       "definitions", "fields", "domain", "boundary", "constraints", "guess", "scales", "terminal"});
    refuse_keys_under_a_heading();
    case_.name = root_.contains("name") ? as_text(required(root_, "name")) : case_.file.path.stem().string();
    if (const toml::node* description = root_.get("description")) case_.description = as_text(*description);
    read_parameters(overrides);
    problem().domain =
        read_domain(as_table(required(root_, "domain")), [&](const toml::node& node) { return number(node); });
    read_names();
    read_answer();
    read_equations();
    read_boundary();
    read_initial();
    read_constraints();
    read_guesses();
    read_scales();
    if (scope_.names.contains("guess") && !root_.contains("guess"))
      case_.notes.emplace_back("'guess' is one of this file's own names; a first guess goes above the first heading");
    return std::move(case_);
  }

 private:
  Problem& problem() { return case_.problem; }

  [[nodiscard]] bool names_a_side(std::string_view name) const {
    const auto names_it = [&](const toml::table& shape) {
      const auto is_it = [&](const toml::node* node) {
        return node != nullptr && node->value<std::string_view>() == name;
      };
      return is_it(shape.get("name")) || std::ranges::any_of(items_of(shape.get("edges")), is_it);
    };
    const toml::table& domain = table_at(root_, "domain");
    return names_it(domain) || std::ranges::any_of(items_of(domain.get("holes")),
                                                   [&](const toml::node* hole) { return names_it(as_table(*hole)); });
  }

  /// TOML gives every key after a [heading] to that heading, which is easily overlooked.
  void refuse_keys_under_a_heading() const {
    for (const char* heading : {"parameters", "definitions", "fields", "domain", "boundary", "scales"}) {
      for (const char* key : {"equation", "initial", "exact", "unknowns", "reference"}) {
        if (const toml::node* node = table_at(root_, heading).get(key)) {
          fail_at(*node, fmt::format("'{}' has landed under [{}]; move it above the first heading", key, heading));
        }
      }
    }
    // A parameter, a definition or a side may have one of these names.
    for (const char* heading : {"domain", "boundary"}) {
      for (const char* key : {"guess", "terminal"}) {
        const toml::node* node = table_at(root_, heading).get(key);
        if (node != nullptr && !names_a_side(key))
          fail_at(*node, fmt::format("'{}' has landed under [{}]; move it above the first heading", key, heading));
      }
    }
  }

  Expr expression(const toml::node& node) {
    if (!node.is_number()) return located_at(node, [&] { return parse_expression(as_text(node), scope_); });
    const double value =
        node.is_integer() ? static_cast<double>(node.as_integer()->get()) : node.as_floating_point()->get();
    if (!std::isfinite(value)) fail_at(node, "expected a finite number");
    return value;
  }

  double number(const toml::node& node) {
    const Expr value = expression(node);
    if (!value.is_constant()) fail_at(node, "expected a number, or an expression in the parameters");
    return value.value();
  }

  void declare(const std::string& name, const toml::node& node, const std::function<Expr()>& value) {
    if (!is_free_name(name))
      fail_at(node,
              fmt::format("'{}' cannot be a name: use a letter and then letters, digits or '_', and no function's name",
                          name));
    if (table_at(root_, "domain").contains(name) || std::ranges::count(scope_.axes, name) > 0 ||
        scope_.names.contains(name)) {
      fail_at(node, fmt::format("the name '{}' is already taken", name));
    }
    scope_.names[name] = [this, name, value, &node] {
      if (const auto known = values_.find(name); known != values_.end()) return known->second;
      if (!in_progress_.insert(name).second) fail_at(node, fmt::format("'{}' is defined in terms of itself", name));
      return values_[name] = value();
    };
  }

  void read_parameters(const Parameters& overrides) {
    std::vector<std::string> names;
    for (const auto& [key, node] : table_at(root_, "parameters")) {
      const std::string& name = names.emplace_back(key.str());
      const auto given = overrides.find(name);
      const auto value = given == overrides.end() ? std::nullopt : std::optional(given->second);
      declare(name, node, [this, value, &node] { return value ? *value : number(node); });
    }
    for (const auto& entry : overrides) {
      if (!scope_.names.contains(entry.first))
        throw InputError("{}: {}", case_.name, unknown_name("parameter", entry.first, names));
    }
    for (const std::string& name : names) case_.parameters[name] = scope_.names.at(name)().value();
  }

  const TextFile& data_file(const toml::node& node) {
    const std::string path = as_text(node);
    return case_.data_files[path] = located_at(node, [&] { return case_.file.neighbour(path); });
  }

  void read_names() {
    for (const Axis& axis : problem().domain.axes) scope_.axes.push_back(axis.name);
    const auto add_unknown = [&](const std::string& name, const toml::node& node) {
      declare(name, node, [index = problem().unknown_count()] { return Expr::jet(index); });
      problem().unknowns.push_back(name);
    };
    for (const toml::node* node : items_of(root_.get("unknowns"))) add_unknown(as_text(*node), *node);
    if (problem().unknowns.empty()) add_unknown("u", root_);
    for (const auto& [key, node] : table_at(root_, "definitions")) {
      declare(std::string(key.str()), node, [this, &node] { return expression(node); });
    }
    for (const auto& [key, node] : table_at(root_, "fields")) {
      const std::string name(key.str());
      declare(name, node, [field = read_field(data_file(node), name, problem().domain)] { return field; });
    }
    // This finds the mistakes in unused definitions too.
    for (const auto& [name, value] : scope_.names) case_.names[name] = value();
  }

  void read_answer() {
    if (const toml::node* exact = root_.get("exact")) {
      if (exact->is_table()) allow_keys(*exact->as_table(), problem().unknowns, "unknown");
      for (const std::string& unknown : problem().unknowns) {
        if (!exact->is_table() && problem().unknown_count() > 1)
          fail_at(*exact, "a system's 'exact' is a table with an entry for each unknown");
        const toml::node& node = exact->is_table() ? required(*exact->as_table(), unknown) : *exact;
        case_.exact.push_back(expand(expression(node)));
        if (case_.exact.back().has(Op::jet)) fail_at(node, "the exact solution cannot use the unknowns");
      }
    }
    if (const toml::node* node = root_.get("reference")) {
      if (!case_.exact.empty()) fail_at(*node, "give 'exact' or 'reference', not both");
      read_reference_table(as_table(*node));
    }
  }

  void read_reference_table(const toml::table& table) {
    allow_keys(table, {"file", "error", "tolerance"});
    if (const toml::node* tolerance = table.get("tolerance")) {
      if (table.size() > 1)
        fail_at(table, "a reference has a 'tolerance' to be computed to, or a 'file', but not both");
      case_.reference_tolerance = number(*tolerance);
      if (case_.reference_tolerance <= 0 || case_.reference_tolerance >= 1)
        fail_at(*tolerance, "the tolerance is a relative error, between 0 and 1");
      return;
    }
    case_.reference = read_reference(data_file(required(table, "file")), problem());
    if (const toml::node* error = table.get("error")) case_.reference->error = std::abs(number(*error));
  }

  /// The residual of a relation, which is added to `typed` as it was written.
  Expr residual(const toml::node& node, std::vector<Typed>& typed) {
    typed.push_back({.text = as_text(node), .location = location_of(node)});
    return located_at(node, [&] {
      const auto [left, right] = parse_relation(as_text(node), scope_);
      if (!right && case_.exact.empty()) fail_at(node, "'= exact' needs an exact solution, and the file gives none");
      Expr result = left - (right ? *right : with_unknowns(left, case_.exact));
      if (!expand(result).has(Op::jet)) fail_at(node, fmt::format("\"{}\" involves no unknown", as_text(node)));
      return result;
    });
  }

  void read_equations() {
    const toml::node& equations = required(root_, "equation");
    for (const toml::node* node : items_of(&equations)) problem().equations.push_back(residual(*node, case_.equations));
    if (problem().equations.size() != problem().unknowns.size()) {
      fail_at(equations, fmt::format("{} equation(s) for {} unknown(s); a system lists its 'unknowns'",
                                     problem().equations.size(), problem().unknowns.size()));
    }
  }

  void add_conditions(const toml::node& list, int side) {
    for (const toml::node* node : items_of(&list)) {
      const Expr restricted = problem().domain.restricted(expand(residual(*node, case_.conditions)), side);
      if (!restricted.has(Op::jet))
        fail_at(*node,
                fmt::format("on side '{}' this condition involves no unknown", problem().domain.sides[side].name));
      problem().conditions.push_back({.side = side, .residual = restricted});
    }
  }

  void read_boundary() {
    Domain& domain = problem().domain;
    if (domain.space_dimension() == 0) {
      for (const char* key : {"boundary", "constraints"}) {
        if (const toml::node* node = root_.get(key))
          fail_at(*node, fmt::format("the domain has no axis in space, as in x = [0, 1], so '{}' has no place", key));
      }
      return;
    }
    const toml::table& table = as_table(required(root_, "boundary"));
    const int count = domain.sides_in_space();
    std::vector<std::string> names{"all"};
    for (int side = 0; side < count; ++side) {
      if (std::ranges::count(names, domain.sides[side].name) == 0) names.push_back(domain.sides[side].name);
    }
    allow_keys(table, names, "side");
    const auto entry_for = [&](int side) -> const toml::node& {
      const std::string& name = domain.sides[side].name;
      const toml::node* node = table.contains(name) ? table.get(name) : table.get("all");
      if (items_of(node).empty())
        fail_at(table, fmt::format("the side '{}' has no condition; write \"none\" if it is an outflow", name));
      return *node;
    };
    const auto says = [&](int side, std::string_view word) {
      return entry_for(side).value<std::string_view>() == word;
    };
    for (int side = 0; side < count; ++side) {
      if (says(side, "periodic")) {
        const Plane* plane = domain.sides[side].plane();
        if (plane == nullptr || !says(domain.side_at(plane->axis, !plane->upper), "periodic")) {
          fail_at(entry_for(side),
                  fmt::format("the side '{}' can only be periodic together with the opposite side of a box",
                              domain.sides[side].name));
        }
        domain.axes[plane->axis].periodic = true;
      } else if (!says(side, "none")) {
        scope_.normal = domain.normal(side);
        add_conditions(entry_for(side), side);
      }
    }
    scope_.normal.clear();
  }

  void read_initial() {
    const toml::node* terminal = root_.get("terminal");
    if (terminal != nullptr && root_.contains("initial")) fail_at(*terminal, "give 'initial' or 'terminal', not both");
    const toml::node* initial = terminal != nullptr ? terminal : root_.get("initial");
    if (initial == nullptr) return;
    if (!problem().domain.has_time())
      fail_at(*initial, fmt::format("there is {} condition, but the domain has no axis t",
                                    terminal != nullptr ? "a terminal" : "an initial"));
    if (terminal != nullptr) start_from_the_end(problem().domain);
    add_conditions(*initial, static_cast<int>(problem().domain.sides.size()) - 1);
  }

  void read_constraints() {
    const Domain& domain = problem().domain;
    for (const toml::node* node : items_of(root_.get("constraints"))) {
      const toml::table& table = as_table(*node);
      allow_keys(table, {"at", "condition"});
      const auto coordinates = items_of(&required(table, "at"));
      if (std::ssize(coordinates) != domain.space_dimension())
        fail_at(table, "'at' needs one coordinate for each axis in space");
      Vector at(domain.space_dimension());
      std::map<Expr, Expr> onto;
      for (int i = 0; i < at.size(); ++i) onto[Expr::axis(i)] = at[i] = number(*coordinates[i]);
      if (!domain.contains(at))
        fail_at(table, fmt::format("the point {} lies outside the domain", domain.describe(at)));
      const Expr there = substitute(expand(residual(required(table, "condition"), case_.constraints)), onto);
      if (!there.has(Op::jet)) fail_at(table, "at that point the condition involves no unknown");
      problem().constraints.push_back({.at = at, .residual = there});
    }
  }

  [[nodiscard]] int unknown_named(std::string_view name) const {
    return static_cast<int>(std::ranges::find(case_.problem.unknowns, name) - case_.problem.unknowns.begin());
  }

  void read_guesses() {
    const toml::node* guesses = root_.get("guess");
    if (guesses == nullptr) return;
    const auto add = [&](int unknown, const toml::node& node) {
      const Expr guess = problem().guesses[unknown] = expand(expression(node));
      if (guess.has(Op::jet)) fail_at(node, "a guess cannot use the unknowns");
      if (!evaluate(guess, rule(Region(problem().domain), {.per_axis = 8}).points).allFinite())
        fail_at(node, "the guess is not finite");
    };
    if (!guesses->is_table()) {
      if (problem().unknown_count() > 1) fail_at(*guesses, "a system's 'guess' is a table by unknown");
      return add(0, *guesses);
    }
    allow_keys(*guesses->as_table(), problem().unknowns, "unknown");
    for (const auto& [name, node] : *guesses->as_table()) add(unknown_named(name.str()), node);
  }

  void read_scales() {
    allow_keys(table_at(root_, "scales"), problem().unknowns, "unknown");
    for (const auto& [name, node] : table_at(root_, "scales")) {
      const double size = problem().sizes[unknown_named(name.str())] = number(node);
      if (size <= 0) fail_at(node, "a scale must be positive");
    }
  }

  toml::table root_;
  Case case_;
  Scope scope_;
  std::map<std::string, Expr> values_;
  std::set<std::string> in_progress_;
};

}  // namespace

Case load_case(const TextFile& file, const Parameters& overrides) {
  Case result = CaseReader(file).read(overrides);
  check(result);
  std::ranges::copy(remarks_on(result), std::back_inserter(result.notes));
  result.temperatures = keep_radiation_positive(result.problem, result.exact);
  // A reference file holds for the parameters that its problem file states, and for no others.
  if (result.reference && !overrides.empty() && CaseReader(file).read({}).parameters != result.parameters)
    result.reference.reset();
  return result;
}

Case load_case(const std::string& name, const Parameters& overrides) {
  return load_case(TextFile::find("problems", "problem", name), overrides);
}

}  // namespace pdetrial::problems
