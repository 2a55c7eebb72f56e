#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "harness/study.hpp"

/// The program's commands. Each returns its exit status, and throws InputError on bad input.
namespace pdetrial::harness {

inline constexpr int exit_done = 0;
inline constexpr int exit_run_failed = 1;
inline constexpr int exit_bad_input = 2;
inline constexpr int exit_interrupted = 130;

using Words = std::vector<std::string>;

/// From words such as "steps=500".
solvers::Settings parse_settings(const Words& assignments);
problems::Parameters parse_parameters(const Words& assignments);

struct SolveArguments {
  std::string problem;
  std::string method;
  std::uint64_t seed = 0;
  int repeats = 1;
  Words settings;
  Words parameters;
  Words probes;
  Words exports;
  std::string out;
  bool json = false;
  bool force = false;
};
int solve(const SolveArguments& arguments);

struct RunArguments {
  std::string study;
  StudyChanges changes;
  std::vector<int> tables;
  std::string out;
  int jobs = 1;
  std::string executor = "local";
  bool wait = false;
  bool retry_failed = false;
  bool dry_run = false;
  bool force = false;
  bool no_page = false;
  /// As typed, for the report.
  std::string command_line;
};
int run(const RunArguments& arguments);

struct ReportArguments {
  Words folders;
  Words formats;
  Words by;
  std::string out;
  bool force = false;
};
int report(const ReportArguments& arguments);

struct CompareArguments {
  Words folders;
  std::string baseline;
  std::string metric = "error.relative_l2";
  bool json = false;
};
int compare(const CompareArguments& arguments);

struct EvalArguments {
  std::string record;
  std::string points;
  Words exports;
  bool trust = false;
};
int eval(const EvalArguments& arguments);

int check(const std::string& problem, const Words& parameters);
int list(const std::string& kind);
int describe(const std::string& name);
/// `kind` is "problem", "study" or "method".
int scaffold(const std::string& kind, const std::string& name, const std::string& from);
/// Holds a method to the contract.
int verify(const std::string& method, const Words& settings);

/// Parses the command line, runs the command, and prints any error.
int main(int argc, char** argv);

}  // namespace pdetrial::harness
