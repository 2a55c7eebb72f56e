#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/json.hpp"
#include "core/status.hpp"
#include "core/value.hpp"
#include "results/records/method_source.hpp"
#include "results/records/scores.hpp"

/// All that is known of one run. mapping.hpp gives its form in JSON, and record.schema.json the meaning of each field.
namespace pdetrial::results {

inline constexpr int format_version = 1;

/// Options that decide how a run is hosted, and not its result.
inline constexpr std::array neutral_options{"threads", "time_limit", "memory_limit"};

/// What is known of a run before it starts.
struct RunPlan {
  int format = format_version;
  /// A hash of all that decides the result.
  std::string id{};

  std::string problem{};
  Parameters parameters{};
  std::string problem_hash{};
  /// The problem's copy in the output folder or, with none, the user's own name for it.
  std::string problem_file{};
  int axes = 0;

  std::string method{};
  MethodSource source{};
  bool classical = false;
  std::string label{};
  /// The label and the swept options. Runs of one variant on one case differ only in their seed.
  std::string variant{};
  /// Dotted paths.
  std::vector<std::string> swept{};
  /// Nothing for a deterministic method.
  std::optional<std::uint64_t> seed{};
  /// The options that were given, and all that are in force.
  Settings settings{};
  Settings options{};
  /// A study's `extra`, which only the method reads.
  Json extra = Json::object();

  /// Nothing unless the option is a number.
  [[nodiscard]] std::optional<double> number(const std::string& option) const {
    return number_in(value_of(options, option));
  }
  /// Whether it must be watched from another process, which kills it at a limit.
  [[nodiscard]] bool has_limits() const { return number("time_limit") || number("memory_limit"); }
  /// Empty where it is unset.
  [[nodiscard]] std::string word(const std::string& option) const { return to_string(value_of(options, option)); }
};

/// Wall seconds.
struct Timing {
  std::optional<double> startup{};
  std::optional<double> setup{};
  std::optional<double> solve{};
  std::optional<double> total{};
  std::optional<double> evaluate{};
};

struct Probe {
  std::vector<double> at{};
  /// By the name of an unknown or its derivative.
  std::map<std::string, std::optional<double>> values{};
};

struct HistoryEntry {
  long step = 0;
  double seconds = 0;
  std::optional<long> residual_evaluations{};
  std::optional<double> loss{};
  std::optional<double> error{};
};

struct Machine {
  std::string cpu{};
  std::string host{};
  int cores = 0;
  int threads = 0;
  int concurrent_runs = 1;
  std::string vector_target{};
};

struct Build {
  std::string version{};
  std::string commit{};
  std::string code{};
  std::string compiler{};
  std::string libraries{};
};

struct Record : RunPlan, Scores {
  /// The problem's name and, where several cases have that name, what tells them apart. `name_variants` sets it.
  std::string case_name{};

  int repeats = 1;
  Status status = Status::failed;
  std::string message{};
  std::optional<Termination> termination{};
  Timing time{};
  std::optional<double> memory_mb{};
  std::optional<long> steps{};
  std::optional<long> unknowns{};
  std::optional<PointCounts> points{};
  std::optional<long> residual_evaluations{};
  std::optional<double> loss{};
  std::optional<double> rounding{};
  std::optional<int> expected_order{};
  std::optional<double> estimate{};
  std::optional<std::string> resolution{};
  std::vector<Probe> probes{};
  std::vector<HistoryEntry> history{};
  std::optional<std::string> log{};
  Machine machine{};
  Build build{};

  [[nodiscard]] bool is_ok() const { return status == Status::ok; }
  /// Whether the run says something about its method, as an `unsupported` one does not.
  [[nodiscard]] bool counts() const { return status != Status::unsupported; }
  [[nodiscard]] bool has_failed() const { return counts() && !is_ok(); }
};

using Records = std::vector<Record>;

Json to_json(const Record& record);

std::string_view name_of(Status status);
std::string_view name_of(ReferenceUsed::Kind kind);

/// "heat, nangs layers=4, seed 2"
std::string name_of(const RunPlan& run);

}  // namespace pdetrial::results
