#include "python/call.hpp"

#include <nanobind/stl/string.h>

#include <system_error>

#include "core/error.hpp"
#include "results/records/store.hpp"

namespace pdetrial::python {
namespace {

/// An outside method's solution keeps this after the call, so it holds no state.
void log_notice(const std::string& line) {
  const nb::gil_scoped_acquire locked;
  try {
    nb::module_::import_("logging").attr("getLogger")("pdetrial").attr("warning")("%s", to_str(line));
  } catch (nb::python_error& error) {
    if (error.matches(PyExc_KeyboardInterrupt)) return PyErr_SetInterrupt();  // for the next look at the signals
    error.discard_as_unraisable("pdetrial's logger");
  }
}

void translate(const std::exception_ptr& thrown, void* input_error) {
  const auto raise = [](void* type, const std::exception& error) {
    PyErr_SetObject(static_cast<PyObject*>(type), to_str(error.what()).ptr());
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    raise(input_error, error);
  } catch (const results::NewerFormat& error) {
    raise(input_error, error);
  } catch (const Cancelled& error) {
    raise(PyExc_KeyboardInterrupt, error);
  } catch (const std::system_error& error) {
    raise(PyExc_OSError, error);
  }
}

}  // namespace

Observer Call::observer() {
  return {.on_notice = log_notice,
          .on_progress = [this](double fraction, const std::string& activity) { show(fraction, activity); },
          .wants_to_stop = [this] { return wants_to_stop(); }};
}

bool Call::wants_to_stop() {
  // Taking the lock may wait for another thread, and that is on the run's clock.
  constexpr std::chrono::milliseconds between_looks(100);
  if (!raised_ && Clock::now() - last_look_ > between_looks) {
    const nb::gil_scoped_acquire locked;
    if (PyErr_CheckSignals() != 0) raised_ = std::make_exception_ptr(nb::python_error());
    last_look_ = Clock::now();
  }
  return raised_ != nullptr;
}

void Call::show(double fraction, const std::string& activity) {
  if (!progress_ || raised_) return;
  const nb::gil_scoped_acquire locked;
  try {
    (*progress_)(fraction, to_str(activity));
  } catch (const nb::python_error&) {
    raised_ = std::current_exception();
  }
}

nb::str to_str(std::string_view text) {
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size is given
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

nb::object to_python(const Json& value) {
  if (value.is_object()) {
    nb::dict object;
    for (const auto& [key, entry] : value.get_ref<const Json::object_t&>()) object[to_str(key)] = to_python(entry);
    return object;
  }
  if (value.is_array()) {
    nb::list list;
    for (const Json& item : value) list.append(to_python(item));
    return list;
  }
  if (value.is_string()) return to_str(value.get_ref<const std::string&>());
  if (value.is_boolean()) return nb::bool_(value.get<bool>());
  if (value.is_number_integer()) return nb::int_(value.get<std::int64_t>());
  return value.is_null() ? nb::none() : nb::object(nb::float_(value.get<double>()));
}

void add_exceptions(nb::module_& module) {
  PyObject* input_error = PyErr_NewExceptionWithDoc(
      (nb::cast<std::string>(module.attr("__name__")) + ".InputError").c_str(),
      "A mistake in what was given, with the command line's message.", PyExc_ValueError, nullptr);
  module.attr("InputError") = nb::handle(input_error);
  nb::register_exception_translator(translate, input_error);
}

}  // namespace pdetrial::python
