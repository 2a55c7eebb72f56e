#include <fmt/format.h>

#include <algorithm>
#include <regex>

#include "harness/commands/commands.hpp"
#include "harness/process.hpp"
#include "problems/error.hpp"
#include "results/page.hpp"
#include "results/store.hpp"

namespace pdetrial::harness {
namespace {

using problems::TextFile;
using Files = std::map<fs::path, std::string>;

Files new_method(const fs::path& folder, const std::string& from) {
  const std::string name = folder.filename();
  if (!std::regex_match(name, std::regex("[A-Za-z][A-Za-z0-9_-]*")))
    throw InputError("a method's name is a letter and then letters, digits, '-' or '_'; '{}' is not", name);
  if (std::ranges::count(built_in_methods(), name) > 0)
    throw InputError("'{}' is a built-in method; choose another name", name);
  Words recipes = built_in_methods();
  std::erase_if(recipes, is_classical);
  Words known = recipes;
  known.insert(known.end(), {"python", "torch"});
  std::string base = from.empty() ? "pinn" : from;
  if (std::ranges::count(known, base) == 0) throw InputError("{}", unknown_name("starting point", base, known));
  const std::string baseline = std::ranges::count(recipes, base) > 0 ? base : "pinn";
  const Words templates = base == "python"
                              ? Words{"python/method.py", "python/method.toml"}
                              : Words{"cpp/CMakeLists.txt", base == "torch" ? "torch/method.cpp" : "cpp/method.cpp"};
  std::ranges::replace(base, '-', '_');
  const auto filled = [&](const std::string& file) {
    return results::fill_template(TextFile::read(shared_file("templates/" + file)).text,
                                  {{"NAME", name}, {"BASELINE", baseline}});
  };
  Files files{{folder / "study.toml", filled("method-study.toml")}};
  for (const std::string& file : templates)
    files[folder / fs::path(file).filename()] = std::regex_replace(filled(file), std::regex(R"(= pinn\(\);)"),
                                                                   "= " + (base == "torch" ? "pinn" : base) + "();");
  return files;
}

Files new_toml(const std::string& kind, const fs::path& name, const std::string& from) {
  const fs::path file = name.extension() == ".toml" ? name : fs::path(name.string() + ".toml");
  if (from.empty()) return {{file, TextFile::read(shared_file("templates/" + kind + ".toml")).text}};
  const TextFile original = TextFile::find(kind == "problem" ? "problems" : "studies", kind, from);
  Files files{{file, original.text}};
  if (kind == "problem") {
    for (const auto& [path, data] : load_case(original).data_files) files[file.parent_path() / path] = data.text;
  }
  return files;
}

}  // namespace

int scaffold(const std::string& kind, const std::string& name, const std::string& from) {
  const fs::path path = name.ends_with('/') ? fs::path(name).parent_path() : fs::path(name);
  if (path.filename().empty()) throw InputError("the new {} needs a name", kind);
  const Files files = kind == "method" ? new_method(path, from) : new_toml(kind, path, from);
  for (const auto& entry : files) {
    if (fs::exists(entry.first)) throw InputError("'{}' is there already; nothing was written", entry.first.string());
  }
  for (const auto& [file, text] : files) {
    results::write_file(file, text);
    fmt::print("{}\n", file.string());
  }
  const std::string made = kind == "method" ? (path.is_absolute() ? path : "." / path).string()
                                            : name + (path.extension() == ".toml" ? "" : ".toml");
  fmt::print(stderr, "Next: pdetrial {} {}\n",
             kind == "method"    ? "solve poisson-sine --method"
             : kind == "problem" ? "check"
                                 : "run",
             shell_word(made));
  return exit_done;
}

}  // namespace pdetrial::harness
