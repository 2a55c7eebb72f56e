#include "harness/methods/method_folder.hpp"

#include "harness/host/installation.hpp"
#include "harness/methods/plugin.hpp"
#include "harness/methods/source_files.hpp"
#include "harness/methods/toml_values.hpp"

namespace pdetrial::harness {
namespace {

using results::MethodSource;

std::vector<std::string> command_in(const toml::table& table) {
  const toml::node& node = problems::required(table, "command");
  if (!node.is_array() || node.as_array()->empty())
    problems::fail_at(node, R"(a command is a list of words, as in ["python3", "my_method.py"])");
  std::vector<std::string> command;
  for (const toml::node* word : problems::items_of(&node)) command.push_back(problems::as_text(*word));
  return command;
}

bool flag_in(const toml::table& table, const char* key, bool fallback) {
  if (table.contains(key) && !table[key].is_boolean()) problems::fail_at(*table.get(key), "expected true or false");
  return table[key].value_or(fallback);
}

/// Any command may import the helper.
std::string helper_code() {
  Files files;
  add_tree(shared_file("python"), files);
  std::string code;
  for (const fs::path& file : files) code += TextFile::read(file).text;
  return code;
}

Files files_of_command(const toml::table& table, const std::vector<std::string>& command, const fs::path& home) {
  Files files;
  for (const std::string& word : command) {
    std::error_code not_a_path;
    for (const std::string& candidate : {word, word + ".py"}) {
      if (fs::is_regular_file(home / candidate, not_a_path)) add_with_imports(home / candidate, files);
    }
  }
  for (const toml::node* entry : problems::items_of(table.get("files"))) {
    if (!fs::exists(home / problems::as_text(*entry))) problems::fail_at(*entry, "there is no such file or folder");
    add_tree(home / problems::as_text(*entry), files);
  }
  return files;
}

}  // namespace

MethodSource command_source(const toml::table& table, const std::string& name, const fs::path& folder) {
  const fs::path home = fs::weakly_canonical(folder / ".");
  MethodSource source{.name = name,
                      .folder = home,
                      .command = command_in(table),
                      .options = Settings(),
                      .seeded = flag_in(table, "seeded", true),
                      .classical = flag_in(table, "classical", false)};
  for (const auto& [key, node] : problems::table_at(table, "options"))
    (*source.options)[std::string(key.str())] = option_value(node, key.str());
  source.code = dump(source.command) + fingerprint("outside") + helper_code();
  fingerprint_files(files_of_command(table, source.command, home), source);
  return source;
}

MethodSource source_at(const fs::path& path, const Observer& observer) {
  const bool is_folder = fs::is_directory(path);
  MethodSource source{.name = is_folder ? path.filename() : path.stem(),
                      .code = fingerprint("shared") + fingerprint("neural")};
  if (is_folder && fs::exists(path / "method.toml")) {
    const toml::table table = problems::parse_toml(TextFile::read(path / "method.toml"));
    problems::allow_keys(table, {"summary", "command", "files", "seeded", "classical", "options"});
    source = command_source(table, source.name, path);
    source.summary = table["summary"].value_or("");
  } else if (is_folder && fs::exists(path / "CMakeLists.txt")) {
    source.folder = path;
  } else if (path.extension() == ".so") {
    source.library = path;
  } else {
    throw InputError(
        "'{}' is not a method: it has neither method.toml nor CMakeLists.txt; make one with `pdetrial new method`",
        path.string());
  }
  // Before the build, so that an edit during it shows as a change, and never passes for what was built.
  Files files;
  add_tree(path, files);
  fingerprint_files(files, source);
  if (is_folder && !source.is_outside()) source.library = build_plugin(path, observer);
  return source;
}

}  // namespace pdetrial::harness
