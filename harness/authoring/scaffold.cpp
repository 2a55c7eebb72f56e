#include "harness/authoring/scaffold.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <regex>

#include "harness/host/installation.hpp"
#include "harness/methods/registry.hpp"
#include "problems/files/case_file.hpp"
#include "results/reports/page.hpp"

namespace pdetrial::harness {
namespace {

using Words = std::vector<std::string>;
using Files = std::map<fs::path, std::string>;

Files new_method(const fs::path& folder, const std::string& from) {
  const std::string name = folder.filename();
  if (!std::regex_match(name, std::regex("[A-Za-z][A-Za-z0-9_-]*")))
    throw InputError("a method's name is a letter and then letters, digits, '-' or '_'; '{}' is not", name);
  if (std::ranges::count(built_in_methods(), name) > 0)
    throw InputError("'{}' is a built-in method; choose another name", name);
  const Words recipes = neural_methods();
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

Files new_toml(Scaffold kind, const fs::path& file, const std::string& from) {
  const std::string word = kind == Scaffold::problem ? "problem" : "study";
  if (from.empty()) return {{file, TextFile::read(shared_file("templates/" + word + ".toml")).text}};
  const TextFile original = TextFile::find(kind == Scaffold::problem ? "problems" : "studies", word, from);
  Files files{{file, original.text}};
  if (kind == Scaffold::problem) {
    for (const auto& [path, data] : problems::load_case(original).data_files)
      files[file.parent_path() / path] = data.text;
  }
  return files;
}

}  // namespace

Scaffolded scaffold(Scaffold kind, const std::string& name, const std::string& from) {
  fs::path path = name.ends_with('/') ? fs::path(name).parent_path() : fs::path(name);
  if (path.filename().empty()) throw InputError("it needs a name");
  if (kind != Scaffold::method && path.extension() != ".toml") path += ".toml";
  const Files files = kind == Scaffold::method ? new_method(path, from) : new_toml(kind, path, from);
  for (const auto& entry : files) {
    if (fs::exists(entry.first)) throw InputError("'{}' is there already; nothing was written", entry.first.string());
  }
  Scaffolded made{.path = kind == Scaffold::method ? "." / path : path, .files = {}};
  for (const auto& [file, text] : files) {
    write_file(file, text);
    made.files.push_back(file);
  }
  return made;
}

}  // namespace pdetrial::harness
