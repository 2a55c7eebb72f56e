#pragma once

#include <string>
#include <string_view>

/// A user's text, written so that it stays text in each format.
namespace pdetrial::results {

/// Quoted where it must be, and behind an apostrophe where a spreadsheet would take it for a formula.
std::string csv_text(std::string_view text);
std::string html_text(std::string_view text);
std::string latex_text(std::string_view text);
std::string markdown_text(std::string_view text);
/// Without the control characters that a terminal would obey.
std::string terminal_text(std::string_view text);

}  // namespace pdetrial::results
