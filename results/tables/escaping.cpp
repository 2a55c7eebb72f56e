#include "results/tables/escaping.hpp"

#include <algorithm>
#include <map>

namespace pdetrial::results {
namespace {

/// Replaces characters by a table, and control characters by a blank.
std::string escaped(std::string_view text, const std::map<std::string_view, std::string_view>& replacements) {
  std::string result;
  while (!text.empty()) {
    const auto found =
        std::ranges::find_if(replacements, [&](const auto& entry) { return text.starts_with(entry.first); });
    const bool control = static_cast<unsigned char>(text[0]) < ' ' || text[0] == '\x7f';
    result += found != replacements.end() ? found->second : control ? " " : text.substr(0, 1);
    text.remove_prefix(found != replacements.end() ? found->first.size() : 1);
  }
  return result;
}

}  // namespace

std::string latex_text(std::string_view text) {
  static const std::map<std::string_view, std::string_view> replacements{{"\\", R"(\textbackslash{})"},
                                                                         {"{", R"(\{)"},
                                                                         {"}", R"(\})"},
                                                                         {"$", R"(\$)"},
                                                                         {"&", R"(\&)"},
                                                                         {"#", R"(\#)"},
                                                                         {"_", R"(\_)"},
                                                                         {"%", R"(\%)"},
                                                                         {"^", R"(\textasciicircum{})"},
                                                                         {"~", R"(\textasciitilde{})"},
                                                                         {"<", R"(\textless{})"},
                                                                         {">", R"(\textgreater{})"},
                                                                         {"|", R"(\textbar{})"},
                                                                         {"[", "{[}"},
                                                                         {"]", "{]}"},
                                                                         {"*", "{*}"},
                                                                         {"†", R"(\dag{})"},
                                                                         {"‡", R"(\ddag{})"},
                                                                         {"×", R"($\times$)"}};
  return escaped(text, replacements);
}

std::string terminal_text(std::string_view text) { return escaped(text, {}); }

std::string html_text(std::string_view text) {
  static const std::map<std::string_view, std::string_view> replacements{
      {"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&#39;"}};
  return escaped(text, replacements);
}

std::string markdown_text(std::string_view text) {
  std::string result;
  for (const char c : terminal_text(text)) {
    if (std::string_view("\\`*_[]<>|#&~$").find(c) != std::string_view::npos) result += '\\';
    result += c;
  }
  return result;
}

std::string csv_text(std::string_view text) {
  const std::size_t first = text.find_first_not_of(' ');
  const bool formula =
      first != std::string_view::npos && std::string_view("=+-@\t\r").find(text[first]) != std::string_view::npos;
  std::string result = formula ? "'" : "";
  for (const char c : text) result += c == '"' ? "\"\"" : std::string(1, c);
  return text.find_first_of(",;\"\t\r\n") == std::string_view::npos ? result : '"' + result + '"';
}

}  // namespace pdetrial::results
