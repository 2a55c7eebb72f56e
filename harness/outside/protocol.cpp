#include "harness/outside/protocol.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "problems/scales.hpp"
#include "solvers/storage.hpp"

namespace pdetrial::harness::outside {
namespace {

[[noreturn]] void fail(const std::string& cause) { throw solvers::RunError(solvers::Status::failed, cause); }

long count_in(const Json& message, std::string_view path) {
  return std::lround(std::clamp(results::number(message, path).value_or(0), 0.0, 1e18));
}

Json describe_side(const solvers::Domain& domain, int side) {
  const auto& [name, shape] = domain.sides[side];
  Json result{{"name", name}, {"initial", domain.is_initial(side)}, {"periodic", domain.is_periodic(side)}};
  const auto pair = [](const problems::Point2& point) { return Json{point.x(), point.y()}; };
  if (const auto* plane = std::get_if<problems::Plane>(&shape)) {
    result.update({{"shape", "plane"}, {"axis", plane->axis}, {"upper", plane->upper}});
  } else if (const auto* segment = std::get_if<problems::Segment>(&shape)) {
    result.update({{"shape", "segment"}, {"from", pair(segment->from)}, {"to", pair(segment->to)}});
  } else {
    const auto& circle = std::get<problems::Circle>(shape);
    result.update(
        {{"shape", "circle"}, {"center", pair(circle.center)}, {"radius", circle.radius}, {"hole", circle.hole}});
  }
  return result;
}

}  // namespace

Json describe(const solvers::Problem& problem) {
  const solvers::Domain& domain = problem.domain;
  const problems::Scales scales(problem);
  const auto relation = [&](const problems::Expr& residual, const auto& stated) {
    return Json{{"residual", solvers::save_expression(residual)},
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
      result["unknowns"].back()["guess"] = solvers::save_expression(problem.guesses.at(k));
    result["equations"].push_back(relation(problem.equations[k], problem.equations[k]));
  }
  for (const auto& condition : problem.conditions)
    result["conditions"].emplace_back(relation(condition.residual, condition))["side"] = condition.side;
  for (const auto& constraint : problem.constraints) {
    result["constraints"].emplace_back(relation(constraint.residual, constraint))["at"] =
        std::vector(constraint.at.begin(), constraint.at.end());
  }
  return result;
}

Json parse_message(const std::string& line) {
  if (!line.starts_with('{') || line.find("\"type\"") == std::string::npos) return {};
  const Json message = Json::parse(line, nullptr, false);
  if (message.is_discarded()) {
    const bool not_finite = line.find("NaN") != std::string::npos || line.find("Infinity") != std::string::npos;
    fail(not_finite ? "the method sent NaN or an infinite value"
                    : "the method sent a line that is not JSON: " + line.substr(0, 80));
  }
  return results::field(message, "type").is_string() ? message : Json();
}

Json rows_of(const Matrix& table) {
  Json rows = Json::array();
  for (const auto& row : table.rowwise()) rows.push_back(std::vector(row.begin(), row.end()));
  return rows;
}

Matrix values_in(const Json& message, Index points, Index unknowns) {
  const Json& rows = results::field(message, "values");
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
  return {count_in(message, "step"), count_in(message, "residual_evaluations"),
          results::number(message, "loss").value_or(NAN)};
}

solvers::Outcome outcome_in(const Json& message) {
  return {.solution = nullptr,
          .termination = results::field(message, "converged") == true ? solvers::Termination::converged
                                                                      : solvers::Termination::budget,
          .message = results::field(message, "message").is_string() ? message["message"] : "",
          .steps = count_in(message, "steps"),
          .unknowns = count_in(message, "unknowns"),
          .points = {count_in(message, "points.interior"), count_in(message, "points.boundary"),
                     count_in(message, "points.initial")},
          .residual_evaluations = count_in(message, "residual_evaluations"),
          .loss = results::number(message, "loss").value_or(NAN)};
}

}  // namespace pdetrial::harness::outside
