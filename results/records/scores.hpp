#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// What the scorer adds to a record. docs/fairness.md gives each field's meaning.
namespace pdetrial::results {

/// Of one unknown, or the headline of all. Each is empty where it could not be measured.
struct ErrorNorms {
  std::optional<double> l2{};
  std::optional<double> relative_l2{};
  /// A bound on how far `relative_l2` is from the truth.
  std::optional<double> uncertainty{};
  std::optional<double> mse{};
  std::optional<double> rms{};
  std::optional<double> max{};
  std::optional<double> reference_rms{};
  /// What the error is divided by in place of `reference_rms`, where that is zero.
  std::optional<double> scale{};
};

struct UnknownError : ErrorNorms {
  /// It has no finite L2 norm, and so no error.
  bool unbounded = false;
};

/// The worst unknown's norms, and those that belong to no one unknown.
struct HeadlineError : ErrorNorms {
  std::optional<double> pooled_relative_l2{};
  std::optional<double> nodal_rms{};
  std::optional<double> lift{};
};

struct ReferenceUsed {
  enum class Kind : std::uint8_t { exact, file, computed };

  Kind kind = Kind::exact;
  /// Its own relative L2 error, for the worst unknown.
  double error = 0;
  std::string origin{};
};

struct Residuals {
  /// Mean squares as the user wrote them; nothing where the solution lacks the derivatives.
  std::optional<double> equations{};
  std::optional<double> conditions{};
  /// Both together in units of their typical terms, from differences if need be; nothing for a classical method.
  std::optional<double> scaled{};
};

/// What a reader must know before quoting a run's error.
enum class Caveat : std::uint8_t { lift, constant, unresolved, rounding, unconverged, trivial, unbounded };

std::string_view name_of(Caveat caveat);
/// What stands beside such an error in a table.
std::string_view mark_of(Caveat caveat);
std::string_view meaning_of(Caveat caveat);
/// Whether such an error says nothing about how good the method is.
bool voids_ranking(Caveat caveat);

struct Scores {
  HeadlineError error{};
  /// By unknown.
  std::optional<std::map<std::string, UnknownError>> errors{};
  Residuals residual{};
  std::optional<ReferenceUsed> reference{};
  std::optional<double> solution_max{};
  std::vector<Caveat> caveats{};

  [[nodiscard]] bool has(Caveat caveat) const;
  [[nodiscard]] bool can_be_ranked() const;
};

}  // namespace pdetrial::results
