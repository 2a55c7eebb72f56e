#pragma once

#include "results/reports/report.hpp"

namespace pdetrial::results {

/// One HTML page that needs no network. `frame` is its template, and `library` the code of vega-embed.
std::string to_page(const Report& report, const std::string& frame, const std::string& library);

/// Puts each value in place of its `@NAME@`. Values are not searched for further names.
std::string fill_template(std::string_view text, const std::map<std::string, std::string>& values);

}  // namespace pdetrial::results
