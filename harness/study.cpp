#include "harness/study.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "harness/method_folder.hpp"
#include "harness/presentation.hpp"
#include "harness/toml_json.hpp"
#include "problems/parser.hpp"
#include "results/table.hpp"

namespace pdetrial::harness {
namespace {

using problems::as_table;
using problems::as_text;
using problems::fail_at;
using problems::items_of;
using problems::located_at;
using solvers::Settings;

constexpr double max_runs = 200'000;

/// Names, each with the values that it takes in turn.
struct Sweep {
  std::vector<std::pair<std::string, std::vector<const toml::node*>>> axes;

  void add(const std::string& name, const toml::node& node) {
    if (items_of(&node).empty()) fail_at(node, fmt::format("the list for '{}' is empty", name));
    axes.emplace_back(name, items_of(&node));
  }

  [[nodiscard]] std::vector<Settings> combinations() const {
    std::vector<Settings> all(1);
    for (const auto& [name, values] : axes) {
      solvers::require_at_most(static_cast<double>(all.size() * values.size()), max_runs, "runs");
      std::vector<Settings> longer;
      for (const Settings& start : all) {
        for (const toml::node* value : values) longer.emplace_back(start)[name] = value_of(*value, name);
      }
      all = std::move(longer);
    }
    return all;
  }
};

long whole_number(const toml::node& node, long lowest, long highest, std::string_view name) {
  const long value = node.is_integer() ? node.value_or(0L) : lowest - 1;
  if (value < lowest || value > highest)
    fail_at(node, fmt::format("{} must be a whole number from {} to {}", name, lowest, highest));
  return value;
}

bool declares(const std::vector<solvers::Option>& options, std::string_view name) {
  return std::ranges::count(options, name, &solvers::Option::name) > 0;
}

/// In each title too, since a table's file may travel alone.
void mark_as_quick(Json& presentation) {
  presentation["protocol"] = "A quick pass, with training cut short: its errors are not the study's.";
  for (Json& table : presentation["tables"])
    table["title"] = results::text_of(table.value("title", table.at("name"))) + " (quick pass, training cut short)";
}

class StudyReader {
 public:
  StudyReader(const problems::TextFile& file, const StudyChanges& changes)
      : root_(parse_toml(file)), base_(file.built_in ? "" : file.path.parent_path()), changes_(changes) {
    study_.name = root_.contains("name") ? as_text(*root_.get("name")) : file.path.stem().string();
    study_.text = file.text;
  }

  Study read() {
    if (const toml::node* equation = root_.get("equation"))
      fail_at(*equation, "this is a problem file, not a study; use `pdetrial solve`");
    problems::allow_keys(root_,
                         {"name", "description", "protocol", "problems", "grids", "seeds", "repeats", "time_limit",
                          "memory_limit", "methods", "tables", "claims", "pictures", "with", "quick", "slurm"});
    study_.presentation = read_presentation(root_);
    problems::allow_keys(problems::table_at(root_, "slurm"), {"partition", "account", "time", "memory", "cpus", "gpus",
                                                              "qos", "runs_per_task", "max_running"});
    study_.slurm = json_of(problems::table_at(root_, "slurm"));
    for (const toml::node* node : items_of(&problems::required(root_, "methods"))) add_entry(as_table(*node));
    for (const std::string& name : changes_.added_methods) add_like_template(name);
    if (changes_.quick) mark_as_quick(study_.presentation);
    if (study_.requests.empty()) fail_at(root_, "the study has no runs");
    check_names(study_.presentation, study_.requests);
    // Runs of one problem follow each other, so that a worker loads it once.
    std::map<Json, std::size_t> order;
    for (const Request& request : study_.requests) order.emplace(request.record["problem_hash"], order.size());
    std::ranges::stable_sort(study_.requests, {},
                             [&](const Request& request) { return order[request.record["problem_hash"]]; });
    return std::move(study_);
  }

 private:
  /// A method's entry may replace these settings of the study.
  [[nodiscard]] const toml::node* inherited(const toml::table& entry, std::string_view key) const {
    return entry.contains(key) ? entry.get(key) : root_.get(key);
  }

  std::vector<const problems::Case*> cases_of(const toml::node& node) {
    Sweep sweep;
    const toml::node* name = &node;
    if (node.is_table()) {
      problems::allow_keys(as_table(node), {"problem", "parameters"});
      name = &problems::required(as_table(node), "problem");
      for (const auto& [key, values] : problems::table_at(as_table(node), "parameters"))
        sweep.add(std::string(key.str()), values);
    }
    std::vector<const problems::Case*> cases;
    for (const Settings& values : sweep.combinations()) {
      const problems::Case*& loaded = loaded_[{as_text(*name), values}];
      if (loaded == nullptr) {
        problems::Parameters parameters;
        for (const auto& [key, value] : values) parameters[key] = problems::parse_number(solvers::to_string(value));
        loaded = &study_.cases.emplace_back(
            load_case(problems::TextFile::find("problems", "problem", as_text(*name), base_), parameters));
      }
      cases.push_back(loaded);
    }
    return cases;
  }

  [[nodiscard]] std::vector<std::uint64_t> seeds_of(const toml::table& entry) const {
    const toml::node* node = inherited(entry, "seeds");
    std::vector<std::uint64_t> seeds;
    if (node != nullptr && node->is_array()) {
      for (const toml::node* seed : items_of(node))
        seeds.push_back(whole_number(*seed, 0, std::numeric_limits<std::int32_t>::max(), "a seed"));
      if (!changes_.seed_count && !changes_.first_seed) return seeds;
    } else {
      seeds.resize(node == nullptr ? 1 : whole_number(*node, 1, static_cast<long>(max_runs), "seeds"));
    }
    seeds.resize(changes_.seed_count.value_or(seeds.size()));
    std::iota(seeds.begin(), seeds.end(), changes_.first_seed.value_or(0));
    return seeds;
  }

  void add_entry(const toml::table& entry) {
    if (entry.contains("method") == entry.contains("command"))
      fail_at(entry, "each [[methods]] entry has either 'method' or 'command'");
    if (entry.contains("grid") && entry.contains("grids")) fail_at(entry, "give 'grid' or 'grids', not both");
    if (const toml::node* seed = entry.get("seed")) fail_at(*seed, "seeds are given as 'seeds', a count or a list");
    std::set<std::string_view> own_keys{"method", "label", "extra",   "problems",   "grids",
                                        "grid",   "seeds", "repeats", "time_limit", "memory_limit"};
    Json source;
    if (entry.contains("command")) {
      own_keys.insert({"command", "files", "seeded", "classical", "options"});
      source = command_source(entry, as_text(problems::required(entry, "label")), base_);
    } else {
      source = located_at(*entry.get("method"), [&] { return find_method(as_text(*entry.get("method")), base_); });
    }
    Sweep sweep;
    for (const auto& [key, node] : entry) {
      if (!own_keys.contains(key.str())) sweep.add(std::string(key.str()), node);
    }
    add_runs(entry, source, entry.contains("label") ? as_text(*entry.get("label")) : "",
             json_of(problems::table_at(entry, "extra")), sweep);
  }

  void add_like_template(const std::string& name) {
    const Json source = find_method(name);
    for (Json& table : study_.presentation["tables"]) {
      table["note"] = fmt::format("{}{} runs with its own defaults, which the protocol lists.",
                                  table.contains("note") ? results::text_of(table["note"]) + " " : "",
                                  results::text_of(source.at("name")));
    }
    const std::vector<solvers::Option> declared = options_of(open_method(source));
    for (const toml::node* node : items_of(root_.get("methods"))) {
      const toml::table& entry = as_table(*node);
      if (entry["method"].value_or("") != std::string(root_["with"].value_or("?")) || entry.contains("lift")) continue;
      Sweep sweep;
      for (const char* option : {"layers", "width"}) {
        if (entry.contains(option) && declares(declared, option)) sweep.add(option, *entry.get(option));
      }
      add_runs(entry, source, "", Json::object(), sweep);
    }
  }

  void add_runs(const toml::table& entry, const Json& source, const std::string& label, const Json& extra,
                Sweep sweep) {
    const std::vector<solvers::Option> declared = options_of(open_method(source));
    if (const toml::node* grids = entry.contains("grid") ? entry.get("grid") : inherited(entry, "grids");
        grids != nullptr && declares(declared, "grid"))
      sweep.add("grid", *grids);
    for (const char* limit : {"time_limit", "memory_limit"}) {
      if (const toml::node* node = inherited(entry, limit)) sweep.add(limit, *node);
    }
    for (const auto& [key, node] : problems::table_at(root_, "quick")) {
      if (changes_.quick && declares(declared, key.str()) && !open_method(source).info().classical)
        sweep.add(std::string(key.str()), node);
    }
    std::vector<std::string> swept;
    for (const auto& [name, values] : sweep.axes) {
      if (values.size() > 1) swept.push_back("options." + name);
      for (const toml::node* value : values) {
        located_at(*value, [&] { return solvers::Options(declared, Sweep{{{name, {value}}}}.combinations()[0]); });
      }
    }
    const toml::node* repeats = inherited(entry, "repeats");
    const auto times = static_cast<int>(repeats == nullptr ? 1 : whole_number(*repeats, 1, 100'000, "repeats"));
    const std::vector<std::uint64_t> seeds = seeds_of(entry);
    const std::vector<Settings> all_settings = located_at(entry, [&] { return sweep.combinations(); });
    const toml::node* problems = inherited(entry, "problems");
    if (problems == nullptr) fail_at(entry, "'problems' is missing; it goes above the first [[methods]]");
    for (const toml::node* node : items_of(problems)) {
      for (const problems::Case* subject : located_at(*node, [&] { return cases_of(*node); })) {
        located_at(entry, [&] {
          const std::size_t count = all_settings.size() * (open_method(source).info().seeded ? seeds.size() : 1);
          solvers::require_at_most(static_cast<double>(study_.requests.size() + count), max_runs, "runs");
          for (const Settings& settings : all_settings)
            add_seeds(Variant(*subject, source, settings, label, extra, swept), seeds, times);
        });
      }
    }
  }

  void add_seeds(const Variant& variant, const std::vector<std::uint64_t>& seeds, int repeats) {
    for (const std::uint64_t seed : seeds) {
      Request request = variant.request(seed);
      request.repeats = repeats;
      if (listed_.emplace(request.id(), request.record["label"]).second) study_.requests.push_back(std::move(request));
      if (!variant.seeded()) break;
    }
  }

  toml::table root_;
  fs::path base_;
  const StudyChanges& changes_;
  Study study_;
  std::map<std::pair<std::string, Settings>, const problems::Case*> loaded_;
  std::set<std::pair<std::string, std::string>> listed_;
};

}  // namespace

Study load_study(const problems::TextFile& file, const StudyChanges& changes) {
  return StudyReader(file, changes).read();
}

void keep_tables(Study& study, const std::vector<int>& numbers,
                 const std::function<bool(const std::string&)>& is_done) {
  const Json all = std::exchange(study.presentation["tables"], Json::array());
  for (const int number : numbers) {
    if (number < 1 || number > std::ssize(all))
      throw InputError("{} has tables 1 to {}, and no table {}", study.name, all.size(), number);
  }
  results::Records planned;
  for (const Request& request : study.requests) planned.push_back(request.record);
  results::name_variants(planned);
  std::set<Json> ids;
  for (int number = 0; const Json& table : all) {
    const results::Group runs = results::runs_in_table(table, results::all_of(planned));
    const bool wanted = std::ranges::count(numbers, ++number) > 0;
    if (!wanted && !std::ranges::all_of(runs, [&](const Json* run) { return is_done(run->at("id")); })) continue;
    study.presentation["tables"].emplace_back(table)["wanted"] = wanted;
    for (const Json* run : runs) ids.insert(run->at("id"));
  }
  if (std::erase_if(study.requests, [&](const Request& request) { return !ids.contains(request.record["id"]); }) > 0) {
    study.presentation["claims"] = Json::array();  // they are about all the tables
  }
}

}  // namespace pdetrial::harness
