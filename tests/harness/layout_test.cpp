// The rules of docs/architecture.md, held against the sources.
#include "tests/support/support.hpp"

using namespace pdetrial;
using namespace pdetrial::tests;

namespace {

/// The product's C++ files by their paths.
std::map<std::string, std::string> sources() {
  std::map<std::string, std::string> texts;
  for (const char* top : {"core", "problems", "solvers", "fdm", "fem", "results", "harness", "python"}) {
    for (const fs::path& file : fs::recursive_directory_iterator(source_folder / top)) {
      if (file.string().ends_with("pp")) texts[file.lexically_relative(source_folder)] = text_in(file);
    }
  }
  return texts;
}

bool starts_like(const std::string& text, const std::string& pattern) {
  return std::regex_search(text, std::regex("^(" + pattern + ")"));
}

/// The files that have a match, apart from those whose paths start like `allowed`.
std::vector<std::string> files_with(const std::string& pattern, const std::string& allowed) {
  const std::regex expression(pattern);
  std::vector<std::string> found;
  int all = 0;
  for (const auto& [path, text] : sources()) {
    if (!std::regex_search(text, expression)) continue;
    ++all;
    if (!starts_like(path, allowed)) found.push_back(path);
  }
  CHECK(all > 0);
  return found;
}

const std::vector<std::string> none;

}  // namespace

TEST_CASE("each floor includes only those below it") {
  const std::string ground = "core|problems";
  const std::string contract = ground + "|solvers/(?!neural|spectral)";
  const std::string below_harness = ground + "|results|fdm|fem|solvers/(?!neural)";
  std::vector<std::pair<std::string, std::string>> floors{{"core/", "core"},
                                                          {"problems/symbolic/", "core|problems/symbolic"},
                                                          {"problems/geometry/", "core|problems/(symbolic|geometry)"},
                                                          {"problems/", ground},
                                                          {"solvers/spectral/", contract + "|solvers/spectral"},
                                                          {"solvers/neural/", contract + "|solvers/neural|torch|ATen"},
                                                          {"solvers/", contract},
                                                          {"fdm/", contract + "|fdm"},
                                                          {"fem/", contract + "|fem"},
                                                          {"python/", below_harness + "|harness/(?!cli)|python"}};
  const auto stack = [&](const std::string& top, std::string below, const std::vector<std::string>& folders) {
    for (const std::string& folder : folders)
      floors.emplace_back(top + folder + "/", below += "|" + top + folder + "/");
  };
  stack("results/", ground, {"records", "statistics", "tables", "figures", "reports"});
  stack("harness/", below_harness,
        {"host", "methods", "scoring", "runs", "executors", "reports", "studies", "authoring", "cli"});

  int checked = 0;
  for (const auto& [path, text] : sources()) {
    const auto floor = std::ranges::find_if(floors, [&](const auto& entry) { return path.starts_with(entry.first); });
    CAPTURE(path);
    REQUIRE(floor != floors.end());
    for_each_match(text,
                   R"(#include ["<]((core|problems|results|solvers|fdm|fem|harness|python|torch|ATen|c10)/[^">]*))",
                   [&](const std::smatch& match) {
                     const std::string header = match[1];
                     CAPTURE(header);
                     CHECK(starts_like(header, floor->second));
                     ++checked;
                   });
  }
  CHECK(checked > 600);
}

TEST_CASE("the type that holds the answer is out of every method's reach") {
  CHECK(files_with(R"(#include "problems/(case\.hpp|files/|checks/))", "problems|harness|python") == none);
}

TEST_CASE("only the command line prints, or handles signals") {
  CHECK(files_with(R"(fmt::print|std::c(out|err)|\bstd(out|err)\b|sigaction|std::signal)", "harness/cli/") == none);
}

TEST_CASE("only geometry knows the kinds of shapes") {
  CHECK(files_with(R"(geometry/(curves|slabs|triangulation)\.hpp|\b(Segment|Circle)\b)",
                   "problems/geometry/|problems/files/domain_file") == none);
}

TEST_CASE("JSON is only read by name where it is mapped") {
  // A method's `save` and `load` are the mapping of its solution.
  const std::string mappings =
      R"(core/json|.*mapping\.|solvers/storage|solvers/numerics/(grid|nodal_solution|ordinary)|solvers/spectral/|)"
      "solvers/neural/network_solution|fdm/(fdm|uniform_line)|fem/(fem|function_space)";
  const std::string allowed = mappings + "|harness/methods/outside/|results/figures/";
  // TOML's tables and a map of options are reached in the same way.
  const std::regex by_name(R"((\w+)(\["\w+"\]|\.(at|value|find)\("))");
  const std::set<std::string> others{"table", "entry", "root_", "options", "options_", "defaults", "settings", "parts"};
  for (const auto& [path, text] : sources()) {
    if (starts_like(path, allowed) || text.find("Json") == std::string::npos) continue;
    for (std::sregex_iterator match(text.begin(), text.end(), by_name); match != std::sregex_iterator(); ++match) {
      CAPTURE(path, match->str());
      CHECK(others.contains(match->str(1)));
    }
  }
}
