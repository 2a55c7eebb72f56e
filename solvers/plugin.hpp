#pragma once

#include "pdetrial_interface.hpp"
#include "solvers/method.hpp"

/// Defines the entry point of a shared library of methods:
///
///     PDETRIAL_PLUGIN(methods) { methods.push_back(std::make_unique<MyMethod>()); }
///
/// The marker lets the harness refuse a library built against other headers before it loads any of its code.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define PDETRIAL_PLUGIN(list)                                                                           \
  extern "C" [[gnu::used]] const char pdetrial_built_for[] = "pdetrial-plugin-for:" PDETRIAL_INTERFACE; \
  extern "C" void pdetrial_add_methods(pdetrial::solvers::Methods& list)
// NOLINTEND(bugprone-macro-parentheses)
