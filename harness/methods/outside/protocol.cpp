#include "harness/methods/outside/protocol.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "problems/scales.hpp"
#include "problems/symbolic/field.hpp"
#include "solvers/storage.hpp"

namespace pdetrial::harness::outside {
namespace {

[[noreturn]] void fail(const std::string& cause) { throw solvers::RunError(solvers::Status::failed, cause); }

double number_in(const Json& message, std::string_view name, double fallback) {
  const Json& value = field_of(message, name);
  return value.is_number() ? value.get<double>() : fallback;
}

long count_in(const Json& message, std::string_view name) {
  return std::lround(std::clamp(number_in(message, name, 0), 0.0, 1e18));
}

Json describe_side(const solvers::Domain& domain, int side) {
  Json result = domain.sides[side].surface->describe();
  result.update({{"name", domain.sides[side].name},
                 {"initial", domain.is_initial(side)},
                 {"periodic", domain.is_periodic(side)}});
  return result;
}

}  // namespace

Json describe(const solvers::Problem& problem) {
  const solvers::Domain& domain = problem.domain;
  const problems::Scales scales(problem);
  solvers::Fields fields;
  const auto relation = [&](const problems::Expr& residual, const auto& stated) {
    return Json{{"residual", solvers::save_expression(residual, &fields)},
                {"scale", scales.size_of_terms(sampled(domain, stated))}};
  };
  Json result{{"conditions", Json::array()}, {"constraints", Json::array()}};
  for (const auto& [name, lower, upper, periodic] : domain.axes)
    result["axes"].push_back({{"name", name}, {"lower", lower}, {"upper", upper}, {"periodic", periodic}});
  for (int side = 0; side < std::ssize(domain.sides); ++side) result["sides"].push_back(describe_side(domain, side));
  for (int k = 0; k < problem.unknown_count(); ++k) {
    result["unknowns"].push_back(
        {{"name", problem.unknowns[k]}, {"offset", scales.offset(k)}, {"scale", scales.size(k)}});
    if (problem.guesses.contains(k))
      result["unknowns"].back()["guess"] = solvers::save_expression(problem.guesses.at(k), &fields);
    result["equations"].push_back(relation(problem.equations[k], problem.equations[k]));
  }
  for (const auto& condition : problem.conditions)
    result["conditions"].emplace_back(relation(condition.residual, condition))["side"] = condition.side;
  for (const auto& constraint : problem.constraints) {
    result["constraints"].emplace_back(relation(constraint.residual, constraint))["at"] =
        std::vector(constraint.at.begin(), constraint.at.end());
  }
  for (const auto& field : fields) result["fields"].push_back({{"lines", field->lines()}, {"values", field->values()}});
  return result;
}

std::vector<Feature> features_needed_by(const solvers::Problem& problem) {
  const auto has_field = [](const problems::Expr& e) { return e.has(problems::Op::field); };
  std::vector<Feature> features;
  if (problem.domain.space_dimension() == 0) features.push_back({"ordinary", "the problem has no axis in space"});
  if (!problem.guesses.empty()) features.push_back({"guess", "the problem has a guess"});
  if (std::ranges::any_of(problem.equations, has_field) ||
      std::ranges::any_of(std::views::values(problem.guesses), has_field) ||
      std::ranges::any_of(problem.conditions, has_field, &problems::Condition::residual) ||
      std::ranges::any_of(problem.constraints, has_field, &problems::Constraint::residual)) {
    features.push_back({"fields", "the problem has tabulated fields"});
  }
  return features;
}

const Json& field_of(const Json& message, std::string_view name) {
  static const Json null;
  const auto found = message.find(name);
  return found == message.end() ? null : *found;
}

Json parse_message(const std::string& line) {
  if (!line.starts_with('{') || line.find("\"type\"") == std::string::npos) return {};
  const Json message = Json::parse(line, nullptr, false);
  if (message.is_discarded()) {
    const bool not_finite = line.find("NaN") != std::string::npos || line.find("Infinity") != std::string::npos;
    fail(not_finite ? "the method sent NaN or an infinite value"
                    : "the method sent a line that is not JSON: " + line.substr(0, 80));
  }
  return field_of(message, "type").is_string() ? message : Json();
}

Json rows_of(const Matrix& table) {
  Json rows = Json::array();
  for (const auto& row : table.rowwise()) rows.push_back(std::vector(row.begin(), row.end()));
  return rows;
}

Matrix values_in(const Json& message, Index points, Index unknowns) {
  const Json& rows = field_of(message, "values");
  const std::string expected = fmt::format("the values have the wrong shape: expected {} rows of {}", points, unknowns);
  if (!rows.is_array() || std::ssize(rows) != points) fail(fmt::format("{}, and got {} rows", expected, rows.size()));
  Matrix values(points, unknowns);
  for (Index i = 0; i < points; ++i) {
    const Json& row = rows[i];  // a bare number will do for a row of one
    if (row.is_array() ? std::ssize(row) != unknowns : unknowns != 1)
      fail(fmt::format("{}, and row {} has {}", expected, i, row.size()));
    for (Index k = 0; k < unknowns; ++k) {
      const Json& value = row.is_array() ? row[k] : row;
      if (!value.is_number())
        fail(value.is_null() ? "the method sent NaN or an infinite value" : expected + " numbers");
      values(i, k) = value;
    }
  }
  return values;
}

solvers::Checkpoint checkpoint_in(const Json& message) {
  return {count_in(message, "step"), count_in(message, "residual_evaluations"), number_in(message, "loss", NAN)};
}

solvers::Outcome outcome_in(const Json& message) {
  const Json& points = field_of(message, "points");
  return {.solution = nullptr,
          .termination =
              field_of(message, "converged") == true ? solvers::Termination::converged : solvers::Termination::budget,
          .message = field_of(message, "message").is_string() ? message["message"] : "",
          .steps = count_in(message, "steps"),
          .unknowns = count_in(message, "unknowns"),
          .points = {count_in(points, "interior"), count_in(points, "boundary"), count_in(points, "initial")},
          .residual_evaluations = count_in(message, "residual_evaluations"),
          .loss = number_in(message, "loss", NAN)};
}

}  // namespace pdetrial::harness::outside
