#pragma once

#include "core/disk.hpp"
#include "core/observer.hpp"
#include "results/records/method_source.hpp"
#include "solvers/method.hpp"

namespace pdetrial::harness {

/// A method that is ready to run, and where it comes from.
class Method {
 public:
  /// Opens a source, which for a plug-in runs its code. The observer hears what an outside command prints.
  explicit Method(results::MethodSource source, const Observer& observer = {});

  [[nodiscard]] const results::MethodSource& source() const { return source_; }
  [[nodiscard]] const solvers::Method& solver() const { return *solver_; }
  /// Its options are the method's own, and then those that the harness gives every method.
  [[nodiscard]] const solvers::MethodInfo& info() const { return info_; }
  [[nodiscard]] bool has_option(std::string_view name) const;

  /// Checks the settings and fills in every default. Throws InputError.
  [[nodiscard]] solvers::Options complete(const solvers::Problem& problem, const Settings& settings) const;

 private:
  results::MethodSource source_;
  std::shared_ptr<const solvers::Method> solver_;
  solvers::MethodInfo info_;
};

/// By a built-in name, or by the path from `base` to a method's folder or library. A C++ folder is built first.
Method find_method(const std::string& name, const fs::path& base = {}, const Observer& observer = {});

std::vector<std::string> classical_methods();
/// These two open the neural library, and LibTorch takes a moment to load.
std::vector<std::string> neural_methods();
std::vector<std::string> built_in_methods();

}  // namespace pdetrial::harness
