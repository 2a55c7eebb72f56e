#pragma once

#include <set>

#include "results/records/record.hpp"

/// Users' queries, which name a record's fields by dotted paths such as "error.l2". The library's own code reads the
/// members instead.
namespace pdetrial::results {

using Paths = std::vector<std::string>;

/// The value at a path, or else that of the option or parameter of this name, or else unset.
Value field(const Record& record, std::string_view path);

/// The paths that any record has, apart from those under its options, parameters and unknowns.
std::set<std::string> field_paths();

/// For each path, the values that it may have.
using Filter = std::map<std::string, std::vector<Value>>;

/// A field that the record lacks does not bar it.
bool matches(const Record& record, const Filter& filter);

/// How numbers are written: "1.20e-07", or "0.0132".
enum class Notation : std::uint8_t { scientific, plain };
std::string format_number(double value, Notation notation);

/// A number that a user has asked for by its path.
class Metric {
 public:
  explicit Metric(std::string path) : path_(std::move(path)) {}

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::optional<double> operator()(const Record& record) const { return number_in(field(record, path_)); }

  /// Whether it is under `error` or `errors`.
  [[nodiscard]] bool is_error() const { return path_.starts_with("error"); }
  /// Whether it is an error of the run's own solution, by which methods can be ranked.
  [[nodiscard]] bool ranks_methods() const {
    return is_error() && path_ != "error.lift" && !path_.ends_with(".uncertainty");
  }
  [[nodiscard]] bool is_relative() const { return path_.ends_with("relative_l2"); }
  [[nodiscard]] bool is_squared() const { return path_.ends_with("mse"); }
  /// Whether it is the error that a history holds.
  [[nodiscard]] bool is_headline() const { return path_ == "error.relative_l2"; }
  [[nodiscard]] bool is_time() const { return path_.starts_with("time."); }
  /// Whether it is a loss or a residual, which can be small for a wrong solution.
  [[nodiscard]] bool is_residual() const { return path_ == "loss" || path_.starts_with("residual."); }
  [[nodiscard]] Notation notation() const {
    return is_error() || is_residual() ? Notation::scientific : Notation::plain;
  }

  /// Of an error: the norms among which it stands, the headline's or an unknown's.
  [[nodiscard]] const ErrorNorms& norms_in(const Record& record) const;

 private:
  std::string path_;
};

}  // namespace pdetrial::results
