#pragma once

#include "harness/authoring/scaffold.hpp"
#include "harness/reports/outputs.hpp"
#include "harness/studies/single_run.hpp"
#include "harness/studies/study_run.hpp"

/// The program's commands, which only parse and print. Each returns its exit status, and throws InputError on bad
/// input.
namespace pdetrial::harness {

inline constexpr int exit_done = 0;
inline constexpr int exit_run_failed = 1;
inline constexpr int exit_bad_input = 2;
inline constexpr int exit_interrupted = 130;

using Words = std::vector<std::string>;

/// From words such as "steps=500".
Settings parse_settings(const Words& assignments);
Parameters parse_parameters(const Words& assignments);

/// The program's arguments, with `--set a=1 b=2` written as `--set a=1 --set b=2`, and likewise `--param`.
Words with_one_assignment_each(const Words& arguments);

struct SolveArguments {
  std::string problem;
  std::string method;
  SolveOptions options;
  Words settings;
  Words parameters;
  Words probes;
  bool json = false;
};
int solve_command(const SolveArguments& arguments);

struct EvalArguments {
  std::string record;
  std::string points;
  Words expressions;
  Words exports;
  bool trust = false;
};
int eval_command(const EvalArguments& arguments);

struct RunArguments {
  std::string study;
  StudyOptions options;
  bool dry_run = false;
};
int study_command(const RunArguments& arguments);

int report_command(const std::vector<fs::path>& folders, const ReportOptions& options);

struct CompareArguments {
  std::string baseline;
  std::string metric = "error.relative_l2";
  bool json = false;
};
int compare_command(const std::vector<fs::path>& folders, const CompareArguments& arguments);

int check_command(const std::string& problem, const Words& parameters);
int list_command(const std::string& kind);
int describe_command(const std::string& name);
int new_command(Scaffold kind, const std::string& name, const std::string& from);
int verify_command(const std::string& method, const Words& settings);

/// Becomes pdetrial's own Python, in which `import pdetrial` works.
[[noreturn]] void python_command(const Words& arguments);

/// The body of a worker process: a request on each line of standard input, its replies on standard output, and all
/// prints in `log`. It leads its own process group, and kills that group when its input closes.
[[noreturn]] void worker_command(const fs::path& log);

/// Parses the arguments that follow the program's name, runs the command, and prints any error.
int run_program(const Words& arguments);

}  // namespace pdetrial::harness
