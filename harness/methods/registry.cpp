#include "harness/methods/registry.hpp"

#include <algorithm>

#include "fdm/fdm.hpp"
#include "fem/fem.hpp"
#include "harness/host/installation.hpp"
#include "harness/methods/backward.hpp"
#include "harness/methods/method_folder.hpp"
#include "harness/methods/outside/outside_method.hpp"
#include "harness/methods/plugin.hpp"
#include "solvers/spectral/spectral.hpp"

namespace pdetrial::harness {
namespace {

using solvers::Methods;
using solvers::Option;

Methods make_classical() {
  Methods methods;
  methods.push_back(fdm::make_method());
  methods.push_back(fem::make_method());
  methods.push_back(spectral::make_method());
  return methods;
}

Methods make_neural() { return methods_in(installed_prefix() / "lib" / "libpdetrial_neural.so"); }

std::vector<std::string> names_of(const Methods& methods) {
  std::vector<std::string> names;
  for (const auto& method : methods) names.push_back(method->info().name);
  return names;
}

/// Null where none has the name. A library's only method may have any.
std::unique_ptr<solvers::Method> take(Methods methods, const std::string& name) {
  for (auto& method : methods) {
    if (methods.size() == 1 || method->info().name == name) return std::move(method);
  }
  return nullptr;
}

std::unique_ptr<solvers::Method> open(const results::MethodSource& source, const Observer& observer) {
  if (source.is_outside()) return outside::make_method(source, observer);
  std::unique_ptr<solvers::Method> method;
  if (source.is_plugin()) {
    require_same_version(source.library);
    method = take(methods_in(source.library, source.code), source.name);
  } else {
    method = take(make_classical(), source.name);
    if (!method) method = take(make_neural(), source.name);
  }
  if (!method)
    throw InputError("{} has no method named '{}'", source.is_plugin() ? source.library : "pdetrial", source.name);
  return method;
}

}  // namespace

Method::Method(results::MethodSource source, const Observer& observer)
    : source_(std::move(source)), solver_(either_way_in_time(open(source_, observer))), info_(solver_->info()) {
  info_.options.insert(
      info_.options.end(),
      {Option::whole("threads", {}, 1, 4096, "by default the cores of one job, and at most 4"),
       Option::positive("max_seconds", {}, "train this long, then score; a method that cannot stop early times out"),
       Option::positive("time_limit", {},
                        "seconds after which the run is killed; by default 2 max_seconds + 120, or none"),
       Option::positive("memory_limit", {}, "megabytes above which the run is killed")});
}

bool Method::has_option(std::string_view name) const {
  return std::ranges::count(info_.options, name, &Option::name) > 0;
}

solvers::Options Method::complete(const solvers::Problem& problem, const Settings& settings) const {
  try {
    solvers::Options options(info_.options, settings);
    solver_->complete(problem, options);
    return options;
  } catch (const InputError& error) {
    throw InputError("{}: {}", info_.name, error.what());
  }
}

Method find_method(const std::string& name, const fs::path& base, const Observer& observer) {
  const auto built_in = [&](const std::string& part) {
    return Method({.name = name, .code = digest(fingerprint("shared") + fingerprint(part))});
  };
  const bool is_path = fs::path(name).has_parent_path();
  if (std::ranges::count(classical_methods(), name) > 0) return built_in(name);
  if (!is_path && std::ranges::count(neural_methods(), name) > 0) return built_in("neural");
  if (!name.empty() && fs::exists(base / name))
    return Method(source_at(fs::canonical(base / name), observer), observer);
  if (is_path) throw InputError("there is no method's folder at '{}'", (base / name).string());
  throw InputError("{}", unknown_name("method", name, built_in_methods()));
}

std::vector<std::string> classical_methods() { return names_of(make_classical()); }

std::vector<std::string> neural_methods() { return names_of(make_neural()); }

std::vector<std::string> built_in_methods() {
  std::vector<std::string> names = classical_methods();
  std::ranges::move(neural_methods(), std::back_inserter(names));
  return names;
}

}  // namespace pdetrial::harness
