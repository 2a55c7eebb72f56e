#include "harness/method_folder.hpp"

#include <algorithm>
#include <fstream>
#include <set>

#include "harness/process.hpp"
#include "harness/registry.hpp"
#include "harness/toml_json.hpp"
#include "pdetrial_interface.hpp"
#include "problems/hash.hpp"

namespace pdetrial::harness {
namespace {

using problems::TextFile;
using Files = std::set<fs::path>;

/// Environments, builds, results, notes and studies may sit in a method's folder without being part of the method.
bool is_beside_the_method(const fs::path& path) {
  const std::string name = path.filename();
  if (name.starts_with('.') || name.ends_with('~') || name == "__pycache__" || name == "out" ||
      path.extension() == ".md" || path.extension() == ".log")
    return true;
  if (path.extension() == ".toml") return TextFile::read(path).text.find("[[methods]]") != std::string::npos;
  return std::ranges::any_of(std::array{".pdetrial", "pyvenv.cfg", "conda-meta", "CMakeCache.txt"},
                             [&](const char* sign) { return fs::is_directory(path) && fs::exists(path / sign); });
}

void add_tree(const fs::path& path, Files& files) {
  if (fs::is_regular_file(path)) files.insert(path);
  if (!fs::is_directory(path)) return;
  for (const fs::directory_entry& entry : fs::directory_iterator(path)) {
    if (!is_beside_the_method(entry) && !(entry.is_symlink() && entry.is_directory())) add_tree(entry, files);
  }
}

/// A script's imports are not on its command line. Files of its kind and packages beside it count if it mentions them.
void add_with_neighbours(const fs::path& file, Files& files) {
  if (!fs::is_regular_file(file) || !files.insert(file).second || !file.has_extension()) return;
  const std::string text = TextFile::read(file).text;
  for (const fs::path& other : fs::directory_iterator(file.parent_path())) {
    const bool package = fs::is_directory(other) && fs::exists(other / "__init__.py");
    if ((!package && other.extension() != file.extension()) || text.find(other.stem().string()) == std::string::npos)
      continue;
    package ? add_tree(other, files) : add_with_neighbours(other, files);
  }
}

std::string hash_of_file(const fs::path& file) {
  std::uint64_t hash = 0;
  std::string chunk(1U << 16U, '\0');
  for (std::ifstream stream(file, std::ios::binary); stream;) {
    stream.read(chunk.data(), std::ssize(chunk));
    hash = problems::hash_of(std::string_view(chunk).substr(0, stream.gcount()), hash);
  }
  return fmt::format("{:016x}", hash);
}

/// Lists the files in the source, each with its hash, and adds them to its code.
void add_files(Json& source, const Files& files, const fs::path& folder) {
  for (const fs::path& file : files) source["files"][file.lexically_relative(folder).string()] = hash_of_file(file);
  source["code"] = digest(source.at("code").get<std::string>() + results::dump(results::field(source, "files")));
}

void must_run(const Command& command, const std::string& failure) {
  const Finished finished = run_command(command, {}, {{"PATH", tool("").string() + ":" + environment("PATH")}});
  if (finished.status != 0) throw InputError("{}{}\n{}", finished.output, finished.errors, failure);
}

fs::path build_plugin(const fs::path& folder) {
  // One build for each installation and place, since CMake's cache holds both.
  const fs::path build = folder / ".build" / digest(installed_prefix().string() + folder.string() + PDETRIAL_INTERFACE);
  const std::string failure = fmt::format("the method in '{}' does not build", folder.string());
  if (!fs::exists(build / "build.ninja")) {
    fmt::print(stderr, "Building {}\n", folder.string());
    must_run({tool("cmake"), "-S", folder, "-B", build, "-G", "Ninja", "-DCMAKE_BUILD_TYPE=Release",
              "-DCMAKE_CXX_COMPILER=" + tool("g++").string(),
              "-DCMAKE_PREFIX_PATH=" + tool("").parent_path().parent_path().string(),
              "-Dpdetrial_DIR=" + (installed_prefix() / "lib/cmake/pdetrial").string()},
             failure);
  }
  must_run({tool("cmake"), "--build", build}, failure);
  return build / "method.so";
}

fs::path trust_file(const Json& source) {
  return cache_folder() / "trusted" /
         digest(Json{results::field(source, "command"), results::field(source, "folder"),
                     results::field(source, "library")}
                    .dump());
}

}  // namespace

Json command_source(const toml::table& table, const std::string& name, const fs::path& folder) {
  solvers::Settings defaults;
  for (const auto& [key, node] : problems::table_at(table, "options"))
    defaults[std::string(key.str())] = value_of(node, key.str());
  Json source{{"name", name},
              {"folder", fs::weakly_canonical(folder / ".")},
              {"command", Json::array()},
              {"options", to_json(defaults)}};
  const fs::path home = source["folder"].get<std::string>();
  Files files;
  const toml::node& command = problems::required(table, "command");
  if (!command.is_array() || command.as_array()->empty())
    problems::fail_at(command, R"(a command is a list of words, as in ["python3", "my_method.py"])");
  for (const toml::node* word : problems::items_of(&command)) {
    const std::string text = problems::as_text(*word);
    source["command"].push_back(text);
    std::error_code not_a_path;
    for (const std::string& candidate : {text, text + ".py"}) {
      if (fs::is_regular_file(home / candidate, not_a_path)) add_with_neighbours(home / candidate, files);
    }
  }
  for (const toml::node* entry : problems::items_of(table.get("files"))) {
    if (!fs::exists(home / problems::as_text(*entry))) problems::fail_at(*entry, "there is no such file or folder");
    add_tree(home / problems::as_text(*entry), files);
  }
  for (const auto& [key, fallback] : {std::pair("seeded", true), {"classical", false}}) {
    if (table.contains(key) && !table[key].is_boolean()) problems::fail_at(*table.get(key), "expected true or false");
    source[key] = table[key].value_or(fallback);
  }
  source["code"] =
      source["command"].dump() + fingerprint("outside") + TextFile::read(shared_file("python/pdetrial_method.py")).text;
  add_files(source, files, home);
  return source;
}

Json source_at(const fs::path& path) {
  Json source;
  if (fs::is_directory(path) && fs::exists(path / "method.toml")) {
    const toml::table table = problems::parse_toml(TextFile::read(path / "method.toml"));
    problems::allow_keys(table, {"summary", "command", "files", "seeded", "classical", "options"});
    source = command_source(table, path.filename(), path);
    source["summary"] = table["summary"].value_or("");
  } else if (fs::is_directory(path) && fs::exists(path / "CMakeLists.txt")) {
    source = {{"name", path.filename()},
              {"folder", path},
              {"library", build_plugin(path)},
              {"code", fingerprint("shared") + fingerprint("neural")}};
  } else if (path.extension() == ".so") {
    source = {{"name", path.stem()}, {"library", path}, {"code", fingerprint("shared") + fingerprint("neural")}};
  } else {
    throw InputError(
        "'{}' is not a method: it has neither method.toml nor CMakeLists.txt; make one with `pdetrial new method`",
        path.string());
  }
  Files files;
  add_tree(path, files);
  add_files(source, files, fs::is_directory(path) ? path : path.parent_path());
  return source;
}

void require_same_version(const fs::path& library) {
  const std::string bytes = TextFile::read(library).text;
  constexpr std::string_view marker = "pdetrial-plugin-for:";
  const std::size_t at = bytes.find(marker);
  if (at == std::string::npos)
    throw InputError("{} is not a pdetrial plug-in: it lacks PDETRIAL_PLUGIN", library.string());
  if (const std::string_view built_for = bytes.c_str() + at + marker.size(); built_for != PDETRIAL_INTERFACE) {
    throw InputError("the plug-in {} was built for pdetrial {}, and this is {}; build it again", library.string(),
                     built_for, PDETRIAL_INTERFACE);
  }
}

std::optional<std::string> changed_file(const Json& source) {
  const fs::path folder = source.contains("folder") ? fs::path(source["folder"].get<std::string>())
                                                    : fs::path(source.value("library", "")).parent_path();
  const Json& listed = results::field(source, "files");
  for (const auto& [name, hash] : listed.items()) {
    if (!fs::exists(folder / name) || hash != hash_of_file(folder / name)) return folder / name;
  }
  return std::nullopt;
}

void install_requirements(const fs::path& folder) {
  const fs::path requirements = fs::absolute(folder) / "requirements.txt";
  if (!fs::exists(requirements)) throw InputError("'{}' has no requirements.txt", folder.string());
  const fs::path venv = fs::absolute(folder) / ".venv";
  fmt::print(stderr, "Installing {} into {}\n", requirements.string(), venv.string());
  must_run({tool("python"), "-m", "venv", "--system-site-packages", venv}, "the environment could not be made");
  must_run({venv / "bin/python", "-m", "pip", "install", "--quiet", "--requirement", requirements},
           "the requirements could not be installed");
}

void trust(const Json& source) {
  std::error_code ignored;  // without a cache, `eval` asks for --trust
  fs::create_directories(trust_file(source).parent_path(), ignored);
  const std::ofstream mark(trust_file(source));
}

bool is_trusted(const Json& source) { return fs::exists(trust_file(source)); }

}  // namespace pdetrial::harness
