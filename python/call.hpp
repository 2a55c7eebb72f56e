#pragma once

#include <nanobind/nanobind.h>

#include <chrono>
#include <exception>
#include <optional>

#include "core/json.hpp"
#include "core/observer.hpp"

/// What every binding shares: how it calls the library, and how values and errors come back.
namespace pdetrial::python {

namespace nb = nanobind;

/// None, or a callable that takes the share that is done and what is being done.
using Progress = std::optional<nb::typed<nb::callable, nb::any(double, nb::str)>>;

/// One call into the library, without the interpreter's lock. Notices go to the logger "pdetrial". An exception from a
/// signal's handler, as Ctrl-C raises one, or from `progress` stops the work and is then raised.
class Call {
 public:
  explicit Call(Progress progress = std::nullopt) : progress_(std::move(progress)) {}

  /// `work` gets an Observer, and must touch no Python object.
  template <class Work>
  auto operator()(const Work& work) {
    try {
      const nb::gil_scoped_release unlocked;
      auto result = work(observer());
      if (raised_) throw Cancelled();
      return result;
    } catch (const std::exception&) {
      if (raised_) std::rethrow_exception(raised_);
      throw;
    }
  }

 private:
  using Clock = std::chrono::steady_clock;

  Observer observer();
  bool wants_to_stop();
  void show(double fraction, const std::string& activity);

  Progress progress_;
  Clock::time_point last_look_ = Clock::now();
  std::exception_ptr raised_;
};

/// Bytes that are not UTF-8 are replaced.
nb::str to_str(std::string_view text);

nb::object to_python(const Json& value);

using Dict = nb::typed<nb::dict, nb::str, nb::any>;
inline Dict to_dict(const Json& object) { return nb::borrow<Dict>(to_python(object)); }

/// Adds `InputError` to the module, and has the library's exceptions raised as Python's.
void add_exceptions(nb::module_& module);

}  // namespace pdetrial::python
