#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "results/record.hpp"

/// What the scorer adds to a record. docs/fairness.md gives each field's meaning.
namespace pdetrial::results {

/// Of one unknown, or the headline of all.
struct ErrorNorms {
  /// Nothing where the reference's points have no weights.
  std::optional<double> l2{};
  double relative_l2 = 0;
  /// A bound on how far `relative_l2` is from the truth.
  double uncertainty = 0;
  double rms = 0;
  double max = 0;
  double reference_rms = 0;
  /// What the error is divided by in place of `reference_rms`, where that is zero.
  std::optional<double> scale{};
};

struct UnknownError {
  std::string name;
  /// Nothing where the unknown has no finite L2 norm.
  std::optional<ErrorNorms> norms;
};

struct ReferenceUsed {
  enum class Kind : std::uint8_t { exact, file, computed };

  Kind kind;
  /// Its own relative L2 error, for the worst unknown.
  double error = 0;
  std::string origin{};
};

enum class CaveatKind : std::uint8_t { lift, constant, unresolved, rounding, unconverged, trivial, unbounded };

struct Residuals {
  /// Mean squares as the user wrote them; nothing where the solution lacks the derivatives.
  std::optional<double> equations{};
  std::optional<double> conditions{};
  /// Both together in units of their typical terms, from differences if need be; nothing for a classical method.
  std::optional<double> scaled{};
};

struct Scores {
  std::optional<ErrorNorms> error{};
  std::vector<UnknownError> errors{};
  std::optional<double> pooled_relative_l2{};
  std::optional<double> nodal_rms{};
  std::optional<double> lift{};
  Residuals residuals{};
  std::optional<ReferenceUsed> reference{};
  double solution_max = 0;
  std::vector<CaveatKind> caveats{};
  /// Why each caveat that needs a reason was given.
  std::vector<std::string> reasons{};
};

/// The record's `error`, `errors`, `residual`, `reference`, `solution_max` and `caveats`.
Json to_json(const Scores& scores);

}  // namespace pdetrial::results
