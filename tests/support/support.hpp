#pragma once

#include <fmt/format.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "harness/process.hpp"
#include "harness/request.hpp"

namespace pdetrial::tests {

namespace fs = std::filesystem;
using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::WithinAbs;
using Catch::Matchers::WithinRel;
using results::Json;

inline const fs::path source_folder = SOURCE_FOLDER;

std::string text_in(const fs::path& file);
problems::Case case_from(const std::string& toml);
/// A built-in name, a path, or the text of a problem file.
Json solve(const std::string& problem, const std::string& method, const Json& settings = Json::object(),
           std::uint64_t seed = 0, const std::vector<std::vector<double>>& probes = {},
           const problems::Parameters& parameters = {});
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
  harness::ScratchFolder scratch_;
};

/// `problem` is as for `solve`; its text is written into `folder`.
harness::Request request_for(const Workspace& folder, const std::string& problem, const std::string& method,
                             const Json& settings, std::uint64_t seed = 0, const problems::Parameters& parameters = {});

}  // namespace pdetrial::tests
