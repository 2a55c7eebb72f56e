#pragma once

#include "core/json.hpp"
#include "solvers/method.hpp"

/// The messages of the JSON-lines protocol; docs/adding-a-method.md is its reference.
namespace pdetrial::harness::outside {

inline constexpr int protocol_version = 1;

/// All that a method is told.
Json describe(const solvers::Problem& problem);

/// A part of a problem that the first methods to speak this protocol were never sent. They would pass over it, and
/// solve another problem, so only a method that lists the feature gets it.
struct Feature {
  std::string name;
  /// "the problem has a guess"
  std::string reason;
};
std::vector<Feature> features_needed_by(const solvers::Problem& problem);

/// Null where a message has no such field.
const Json& field_of(const Json& message, std::string_view name);

/// A line of the command's output as a message; null if it is a print. Throws RunError if it is a broken message.
Json parse_message(const std::string& line);

Json rows_of(const Matrix& table);
/// The table in a "values" message. Throws RunError on another shape, or a value that is not a finite number.
Matrix values_in(const Json& message, Index points, Index unknowns);
/// What a "solved" message reports, without the solution.
solvers::Outcome outcome_in(const Json& message);
solvers::Checkpoint checkpoint_in(const Json& message);

}  // namespace pdetrial::harness::outside
