#pragma once

#include "harness/studies/study.hpp"
#include "results/reports/report.hpp"

namespace pdetrial::harness {

enum class Executor : std::uint8_t { local, slurm };

struct StudyOptions {
  StudyChanges changes{};
  /// Only these of the study's tables, numbered from 1.
  std::vector<int> tables{};
  /// By default out/NAME.
  fs::path out{};
  int jobs = 1;
  Executor executor = Executor::local;
  /// With Slurm: whether to stay until the runs are done.
  bool wait = false;
  bool retry_failed = false;
  /// Whether a folder that holds other things may be written to.
  bool force = false;
  bool with_page = true;
  /// How the study was started, for the report.
  std::string command{};
};

struct StudyOutcome {
  fs::path folder{};
  /// The runs that are done, and their tables.
  results::Results results{};
  results::Report report{};
  bool has_page = false;
  /// The runs that have no record, and those of them that Slurm has waiting or running.
  std::size_t left = 0;
  std::size_t queued = 0;
};

/// Does the runs that have no record in the output folder, and brings its tables up to date. If the observer asks it to
/// stop among the runs, it returns with some left; before or after them, it throws Cancelled.
StudyOutcome run_study(const TextFile& file, const StudyOptions& options, const Observer& observer = {});

/// "3 of 8 runs are done, and Slurm has tasks waiting or running"
std::string progress_of(const StudyOutcome& outcome);

struct RunsLeft {
  std::vector<Request> requests;
  std::size_t total;
};

/// What `run_study` would do. It writes nothing.
RunsLeft runs_left(const TextFile& file, const StudyOptions& options, const Observer& observer = {});

}  // namespace pdetrial::harness
