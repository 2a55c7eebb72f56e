#pragma once

#include "results/records/query.hpp"

/// A folder's study.json: which of its runs are current, under which names, and how they are to be shown.
namespace pdetrial::results {

/// A paper's values for the cells that `where` picks, by metric.
struct PrintedValues {
  Filter where{};
  std::map<std::string, double> values{};
};

/// A study's [[tables]] entry.
struct TableSpec {
  std::string name{};
  std::optional<std::string> title{};
  std::string note{};
  Filter where{};
  Paths rows{};
  Paths columns{};
  Paths metrics{};
  std::vector<PrintedValues> printed{};
  /// False for one that is only kept because its runs are done, when others were asked for.
  bool wanted = true;
};

/// A study's [[claims]] entry; `judge_claims` says what it means.
struct Claim {
  std::string text{};
  std::optional<std::string> undecidable{};
  std::string metric{};
  Filter where{};
  Filter lower{};
  Filter than{};
  Paths across{};
  double factor = 1;
};

/// A study's [[pictures]] entry: the fields of several cases in one frame.
struct Picture {
  std::string title{};
  std::vector<Filter> parts{};
};

struct Presentation {
  std::string name{};
  std::string description{};
  std::string protocol{};
  std::vector<TableSpec> tables{};
  std::vector<Claim> claims{};
  std::vector<Picture> pictures{};
};

/// A run's id, and the names that it goes by. Those that are missing are its record's.
struct ListedRun {
  std::string id{};
  std::optional<std::string> problem{};
  std::optional<std::string> label{};
  std::optional<Paths> swept{};
  std::optional<bool> classical{};
};

inline ListedRun listed(const RunPlan& run) { return {run.id, run.problem, run.label, run.swept, run.classical}; }

struct Listing : Presentation {
  int format = format_version;
  /// The study's file, and the call that ran it.
  std::string text{};
  std::string command{};
  std::vector<ListedRun> runs{};
};

Json to_json(const Presentation& presentation);

}  // namespace pdetrial::results
