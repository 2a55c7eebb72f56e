#include "harness/registry.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cmath>

#include "fdm/fdm.hpp"
#include "fem/fem.hpp"
#include "harness/method_folder.hpp"
#include "harness/outside/outside_method.hpp"
#include "problems/error.hpp"
#include "solvers/spectral/spectral.hpp"

namespace pdetrial::harness {
namespace {

using solvers::Method;
using solvers::Option;

/// The others are in the neural library, which is opened on first use since LibTorch is slow to load.
const std::map<std::string, std::unique_ptr<Method> (*)()> classical_methods{{"fdm", [] { return fdm::make_method(); }},
                                                                             {"fem", [] { return fem::make_method(); }},
                                                                             {"spectral", spectral::make_method}};

std::unique_ptr<Method> from_library(const fs::path& library, const std::string& name) {
  void* handle = dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL);
  void* entry = handle == nullptr ? nullptr : dlsym(handle, "pdetrial_add_methods");
  if (entry == nullptr)
    throw InputError("cannot load the method '{}': {}", name, dlerror());  // NOLINT(concurrency-mt-unsafe)
  solvers::Methods methods;
  reinterpret_cast<void (*)(solvers::Methods&)>(entry)(methods);
  for (auto& method : methods) {
    if (methods.size() == 1 || method->info().name == name) return std::move(method);
  }
  throw InputError("{} has no method named '{}'", library.string(), name);
}

std::unique_ptr<Method> load(const Json& source) {
  const std::string name = source.at("name");
  if (source.contains("command")) return outside::make_method(source);
  if (source.contains("library")) {
    require_same_version(source["library"].get<std::string>());
    return from_library(source["library"].get<std::string>(), name);
  }
  if (is_classical(name)) return classical_methods.at(name)();
  return from_library(installed_prefix() / "lib" / "libpdetrial_neural.so", name);
}

}  // namespace

const std::vector<std::string>& built_in_methods() {
  static const std::vector<std::string> names{"fdm",   "fem",       "spectral",       "pydens", "neurodiffeq",
                                              "nangs", "meshfree",  "gauss-newton",   "pinn",   "pinn-rar",
                                              "dgm",   "deep-ritz", "random-features"};
  return names;
}

bool is_classical(const std::string& name) { return classical_methods.contains(name); }

Json find_method(const std::string& name, const fs::path& base) {
  if (std::ranges::count(built_in_methods(), name) > 0) {
    return {{"name", name},
            {"code", digest(fingerprint("shared") + fingerprint(is_classical(name) ? name : "neural"))}};
  }
  if (!name.empty() && fs::exists(base / name)) return source_at(fs::canonical(base / name));
  if (fs::path(name).has_parent_path()) throw InputError("there is no method's folder at '{}'", (base / name).string());
  throw InputError("{}", unknown_name("method", name, built_in_methods()));
}

bool is_built_in(const Json& source) { return !source.contains("command") && !source.contains("library"); }

const Method& open_method(const Json& source) {
  static std::map<Json, std::unique_ptr<Method>> opened;
  std::unique_ptr<Method>& method = opened[source];
  if (!method) method = load(source);
  return *method;
}

std::vector<Option> options_of(const Method& method) {
  std::vector<Option> options = method.info().options;
  options.insert(
      options.end(),
      {Option::whole("threads", {}, 1, 4096, "by default the cores of one job, and at most 4"),
       Option::positive("max_seconds", {}, "train this long, then score; a method that cannot stop early times out"),
       Option::positive("time_limit", {},
                        "seconds after which the run is killed; by default 2 max_seconds + 120, or none"),
       Option::positive("memory_limit", {}, "megabytes above which the run is killed")});
  return options;
}

solvers::Options complete_options(const Method& method, const solvers::Problem& problem,
                                  const solvers::Settings& settings) {
  try {
    solvers::Options options(options_of(method), settings);
    method.complete(problem, options);
    return options;
  } catch (const InputError& error) {
    throw InputError("{}: {}", method.info().name, error.what());
  }
}

Json to_json(const solvers::Settings& settings) {
  Json object = Json::object();
  for (const auto& [name, value] : settings) {
    if (const auto* word = std::get_if<std::string>(&value)) object[name] = *word;
    if (const auto* flag = std::get_if<bool>(&value)) object[name] = *flag;
    if (const auto* number = std::get_if<double>(&value))
      object[name] =
          *number == std::round(*number) && std::abs(*number) < 1e15 ? Json(std::llround(*number)) : Json(*number);
  }
  return object;
}

solvers::Settings settings_from(const Json& object) {
  solvers::Settings settings;
  for (const auto& [name, value] : object.items()) {
    if (value.is_number()) {
      settings[name] = value.get<double>();
    } else if (value.is_boolean()) {
      settings[name] = value.get<bool>();
    } else {
      settings[name] = results::text_of(value);
    }
  }
  return settings;
}

}  // namespace pdetrial::harness
