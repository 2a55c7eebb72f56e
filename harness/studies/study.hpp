#pragma once

#include <deque>

#include "harness/executors/slurm.hpp"
#include "results/records/listing.hpp"

namespace pdetrial::harness {

/// What the command line changes in a study.
struct StudyChanges {
  /// Each takes the problems, grids and architectures of the study's `with` method.
  std::vector<std::string> added_methods{};
  std::optional<int> seed_count{};
  std::optional<std::uint64_t> first_seed{};
  /// Applies the study's [quick] options.
  bool quick = false;
};

struct Study {
  std::string text;
  std::deque<problems::Case> cases;
  std::vector<Request> requests;
  results::Presentation presentation;
  SlurmSettings slurm;
};

/// Reads a study, loads and checks its problems, and expands its sweeps. Throws InputError with the line.
Study load_study(const TextFile& file, const StudyChanges& changes = {}, const Observer& observer = {});

/// Cuts a study down to these tables, numbered from 1, which it marks as `wanted`, and to those whose runs are all
/// done.
void keep_tables(Study& study, const std::vector<int>& numbers, const std::function<bool(const std::string&)>& is_done);

}  // namespace pdetrial::harness
