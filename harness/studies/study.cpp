#include "harness/studies/study.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "harness/methods/method_folder.hpp"
#include "harness/methods/toml_values.hpp"
#include "harness/studies/presentation.hpp"
#include "problems/files/case_file.hpp"
#include "problems/symbolic/parser.hpp"
#include "results/records/variants.hpp"
#include "results/tables/table.hpp"

namespace pdetrial::harness {
namespace {

using problems::as_table;
using problems::as_text;
using problems::fail_at;
using problems::items_of;
using problems::located_at;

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
        for (const toml::node* value : values) longer.emplace_back(start)[name] = option_value(*value, name);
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

/// In each title too, since a table's file may travel alone.
void mark_as_quick(results::Presentation& presentation) {
  presentation.protocol = "A quick pass, with training cut short: its errors are not the study's.";
  for (results::TableSpec& table : presentation.tables)
    table.title = table.title.value_or(table.name) + " (quick pass, training cut short)";
}

SlurmSettings read_slurm(const toml::table& table) {
  problems::allow_keys(
      table, {"partition", "account", "time", "memory", "cpus", "gpus", "qos", "runs_per_task", "max_running"});
  const auto text = [&](const char* key) {
    return table.contains(key) ? to_string(option_value(*table.get(key), key)) : "";
  };
  SlurmSettings settings{.partition = text("partition"),
                         .account = text("account"),
                         .qos = text("qos"),
                         .time = text("time"),
                         .memory = text("memory"),
                         .cpus = text("cpus"),
                         .gpus = text("gpus"),
                         .max_running = text("max_running")};
  if (const toml::node* time = table.get("time")) located_at(*time, [&] { return slurm_seconds(settings.time); });
  if (const toml::node* count = table.get("runs_per_task"))
    settings.runs_per_task =
        static_cast<int>(whole_number(*count, 1, std::numeric_limits<int>::max(), "runs_per_task"));
  return settings;
}

class StudyReader {
 public:
  StudyReader(const TextFile& file, const StudyChanges& changes, const Observer& observer)
      : file_(file),
        root_(problems::parse_toml(file)),
        base_(file.built_in ? "" : file.path.parent_path()),
        changes_(changes),
        observer_(observer) {}

  Study read() {
    if (const toml::node* equation = root_.get("equation"))
      fail_at(*equation, "this is a problem file, not a study; use `pdetrial solve`");
    problems::allow_keys(root_,
                         {"name", "description", "protocol", "problems", "grids", "seeds", "repeats", "time_limit",
                          "memory_limit", "methods", "tables", "claims", "pictures", "with", "quick", "slurm"});
    study_.presentation = read_presentation(root_);
    study_.presentation.name = root_.contains("name") ? as_text(*root_.get("name")) : file_.path.stem().string();
    study_.text = file_.text;
    study_.slurm = read_slurm(problems::table_at(root_, "slurm"));
    for (const toml::node* node : items_of(&problems::required(root_, "methods"))) add_entry(as_table(*node));
    for (const std::string& name : changes_.added_methods) add_like_template(name);
    if (changes_.quick) mark_as_quick(study_.presentation);
    if (study_.requests.empty()) fail_at(root_, "the study has no runs");
    check_names(study_.presentation, study_.requests);
    // Runs of one problem follow each other, so that a worker loads it once.
    std::map<std::string, std::size_t> order;
    for (const Request& request : study_.requests) order.emplace(request.plan.problem_hash, order.size());
    if (order.size() > 1)
      std::ranges::stable_sort(study_.requests, {},
                               [&](const Request& request) { return order[request.plan.problem_hash]; });
    return std::move(study_);
  }

 private:
  /// A method's entry may replace these settings of the study.
  [[nodiscard]] const toml::node* inherited(const toml::table& entry, std::string_view key) const {
    return entry.contains(key) ? entry.get(key) : root_.get(key);
  }

  /// A built-in name, a path, or a table with all that a problem's file has.
  [[nodiscard]] TextFile problem_file(const toml::node& node) const {
    if (node.is_table()) return file_of(as_table(node), base_ / "problem.toml");
    return TextFile::find("problems", "problem", as_text(node), base_);
  }

  std::vector<const problems::Case*> cases_of(const toml::node& node) {
    Sweep sweep;
    const toml::node* problem = &node;
    if (node.is_table() && !as_table(node).contains("equation")) {
      problems::allow_keys(as_table(node), {"problem", "parameters"});
      problem = &problems::required(as_table(node), "problem");
      for (const auto& [key, values] : problems::table_at(as_table(node), "parameters"))
        sweep.add(std::string(key.str()), values);
    }
    const TextFile file = problem_file(*problem);
    std::vector<const problems::Case*> cases;
    for (const Settings& values : sweep.combinations()) {
      const Parameters parameters = problems::parse_parameters(values);
      const problems::Case*& loaded = loaded_[{file.path, file.text, parameters}];
      if (loaded == nullptr) loaded = &study_.cases.emplace_back(problems::load_case(file, parameters));
      cases.push_back(loaded);
      observer_.stop_if_cancelled();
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

  [[nodiscard]] Method method_of(const toml::table& entry) const {
    if (entry.contains("command"))
      return Method(command_source(entry, as_text(problems::required(entry, "label")), base_));
    const toml::node& name = *entry.get("method");
    return located_at(name, [&] { return find_method(as_text(name), base_, observer_); });
  }

  void add_entry(const toml::table& entry) {
    if (entry.contains("method") == entry.contains("command"))
      fail_at(entry, "each [[methods]] entry has either 'method' or 'command'");
    if (entry.contains("grid") && entry.contains("grids")) fail_at(entry, "give 'grid' or 'grids', not both");
    if (const toml::node* seed = entry.get("seed")) fail_at(*seed, "seeds are given as 'seeds', a count or a list");
    std::set<std::string_view> own_keys{"method", "label", "extra",   "problems",   "grids",
                                        "grid",   "seeds", "repeats", "time_limit", "memory_limit"};
    if (entry.contains("command")) own_keys.insert({"command", "files", "seeded", "classical", "options"});
    const Method method = method_of(entry);
    Sweep sweep;
    for (const auto& [key, node] : entry) {
      if (!own_keys.contains(key.str())) sweep.add(std::string(key.str()), node);
    }
    add_runs(entry, method, entry.contains("label") ? as_text(*entry.get("label")) : "",
             json_of_toml(problems::table_at(entry, "extra")), sweep);
  }

  void add_like_template(const std::string& name) {
    const Method method = find_method(name, {}, observer_);
    for (results::TableSpec& table : study_.presentation.tables)
      table.note += fmt::format("{}{} runs with its own defaults, which the protocol lists.",
                                table.note.empty() ? "" : " ", method.source().name);
    for (const toml::node* node : items_of(root_.get("methods"))) {
      const toml::table& entry = as_table(*node);
      if (entry["method"].value_or("") != std::string(root_["with"].value_or("?")) || entry.contains("lift")) continue;
      Sweep sweep;
      for (const char* option : {"layers", "width"}) {
        if (entry.contains(option) && method.has_option(option)) sweep.add(option, *entry.get(option));
      }
      add_runs(entry, method, "", Json::object(), sweep);
    }
  }

  void add_runs(const toml::table& entry, const Method& method, const std::string& label, const Json& extra,
                Sweep sweep) {
    const toml::node* grids = entry.get(entry.contains("grid") ? "grid" : "grids");
    const bool finds_its_grid = entry.contains("tolerance") && method.source().is_built_in();
    if (grids == nullptr && !finds_its_grid) grids = root_.get("grids");
    if (grids != nullptr && method.has_option("grid")) sweep.add("grid", *grids);
    for (const char* limit : {"time_limit", "memory_limit"}) {
      if (const toml::node* node = inherited(entry, limit)) sweep.add(limit, *node);
    }
    for (const auto& [key, node] : problems::table_at(root_, "quick")) {
      if (changes_.quick && method.has_option(key.str()) && !method.info().classical)
        sweep.add(std::string(key.str()), node);
    }
    std::vector<std::string> swept;
    for (const auto& [name, values] : sweep.axes) {
      if (values.size() > 1) swept.push_back("options." + name);
      for (const toml::node* value : values) {
        located_at(*value,
                   [&] { return solvers::Options(method.info().options, Sweep{{{name, {value}}}}.combinations()[0]); });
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
          const std::size_t count = all_settings.size() * (method.info().seeded ? seeds.size() : 1);
          solvers::require_at_most(static_cast<double>(study_.requests.size() + count), max_runs, "runs");
          for (const Settings& settings : all_settings)
            add_seeds(Variant(*subject, method, settings, label, extra, swept), seeds, times);
        });
      }
    }
  }

  void add_seeds(const Variant& variant, const std::vector<std::uint64_t>& seeds, int repeats) {
    for (const std::uint64_t seed : seeds) {
      Request request{.plan = variant.plan(seed), .repeats = repeats};
      const bool is_seeded = request.plan.seed.has_value();
      if (listed_.emplace(request.plan.id, request.plan.label).second) study_.requests.push_back(std::move(request));
      if (!is_seeded) break;
    }
  }

  const TextFile& file_;
  toml::table root_;
  fs::path base_;
  const StudyChanges& changes_;
  const Observer& observer_;
  Study study_;
  std::map<std::tuple<fs::path, std::string, Parameters>, const problems::Case*> loaded_;
  std::set<std::pair<std::string, std::string>> listed_;
};

}  // namespace

Study load_study(const TextFile& file, const StudyChanges& changes, const Observer& observer) {
  if (const int count = changes.seed_count.value_or(1); count < 1 || count > max_runs)
    throw InputError("seeds must be from 1 to {}, not {}", max_runs, count);
  return StudyReader(file, changes, observer).read();
}

void keep_tables(Study& study, const std::vector<int>& numbers,
                 const std::function<bool(const std::string&)>& is_done) {
  results::Presentation& presentation = study.presentation;
  std::vector<results::TableSpec> all = std::exchange(presentation.tables, {});
  for (const int number : numbers) {
    if (number < 1 || number > std::ssize(all))
      throw InputError("{} has tables 1 to {}, and no table {}", presentation.name, all.size(), number);
  }
  results::Records planned;
  for (const Request& request : study.requests) planned.push_back({request.plan, {}});
  results::name_variants(planned);
  std::set<std::string> ids;
  for (int number = 0; results::TableSpec& table : all) {
    const results::Group runs = results::runs_in_table(table, results::all_of(planned));
    table.wanted = std::ranges::count(numbers, ++number) > 0;
    if (!table.wanted && !std::ranges::all_of(runs, is_done, &results::Record::id)) continue;
    presentation.tables.push_back(table);
    for (const results::Record* run : runs) ids.insert(run->id);
  }
  // The claims are about all the tables.
  if (std::erase_if(study.requests, [&](const Request& request) { return !ids.contains(request.plan.id); }) > 0)
    presentation.claims.clear();
}

}  // namespace pdetrial::harness
