#pragma once

#include <fmt/format.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <regex>

#include "harness/host/installation.hpp"
#include "harness/host/process.hpp"
#include "harness/runs/run.hpp"
#include "problems/files/case_file.hpp"

namespace pdetrial::tests {

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::WithinAbs;
using Catch::Matchers::WithinRel;
using pdetrial::Json;

inline const fs::path source_folder = SOURCE_FOLDER;

std::string text_in(const fs::path& file);
template <class Use>
void for_each_match(const std::string& text, const std::string& pattern, const Use& use) {
  const std::regex expression(pattern);
  std::for_each(std::sregex_iterator(text.begin(), text.end(), expression), {}, use);
}

problems::Case case_from(const std::string& toml);
/// A built-in name, a path, or the text of a problem file.
problems::Case case_named(const std::string& problem, const Parameters& parameters = {});

/// The record, as users see it. `problem` is as for `case_named`.
Json solve(const std::string& problem, const std::string& method, const Json& settings = Json::object(),
           std::uint64_t seed = 0, const std::vector<std::vector<double>>& probes = {},
           const Parameters& parameters = {});
/// What a method returns, with no scoring, and so with no wait for a reference.
solvers::Outcome solve_unscored(const std::string& problem, const std::string& method, const Settings& settings = {});
/// One unknown of a solution, at a point.
double unknown_at(const solvers::Solution& solution, const std::vector<double>& point, int unknown = 0);
/// Requires that the run succeeded.
double error_of(const Json& record, const std::string& which = "relative_l2");
/// From a grid to the one with half its spacing.
double observed_order(const std::string& problem, const std::string& method, int grid, Json settings = Json::object());

/// A scratch folder in which the program is run as a user would.
class Workspace {
 public:
  [[nodiscard]] fs::path operator/(const std::string& name) const { return scratch_.path() / name; }
  void write(const std::string& name, const std::string& text) const;
  [[nodiscard]] Json json(const std::string& name) const { return Json::parse(text_in(*this / name)); }
  /// `arguments` go through a shell.
  harness::Finished run(const std::string& arguments) const;  // NOLINT(modernize-use-nodiscard)
  /// Requires status 0, and returns the output.
  std::string must(const std::string& arguments) const;  // NOLINT(modernize-use-nodiscard)
  /// Requires status 2, and returns the message.
  [[nodiscard]] std::string refusal(const std::string& arguments) const;
  [[nodiscard]] harness::Finished shell(const std::string& script) const;

 private:
  ScratchFolder scratch_;
};

}  // namespace pdetrial::tests
