#include "results/reports/page.hpp"

#include "results/tables/escaping.hpp"
#include "results/tables/formats.hpp"

namespace pdetrial::results {
namespace {

std::string replaced(const std::string& text, std::string_view from, std::string_view to) {
  std::string result;
  for (std::size_t at = 0, next = 0; at < text.size(); at = next + from.size()) {
    next = std::min(text.find(from, at), text.size());
    result.append(text, at, next - at).append(next < text.size() ? to : "");
  }
  return result;
}

}  // namespace

std::string fill_template(std::string_view text, const std::map<std::string, std::string>& values) {
  std::string result;
  while (!text.empty()) {
    const std::size_t end = text.starts_with('@') ? text.find('@', 1) : std::string_view::npos;
    const auto value = end == std::string_view::npos ? values.end() : values.find(std::string(text.substr(1, end - 1)));
    result += value != values.end() ? value->second : text.substr(0, 1);
    text.remove_prefix(value != values.end() ? end + 1 : 1);
  }
  return result;
}

std::string to_page(const Report& report, const std::string& frame, const std::string& library) {
  std::map<std::string, std::string> parts{{"TITLE", html_text(report.name)},
                                           {"DESCRIPTION", html_text(report.description)},
                                           {"LIBRARY", replaced(library, "</script", "<\\/script")},
                                           {"VERDICTS", ""},
                                           {"TABLES", ""},
                                           {"PROTOCOL", ""}};
  for (const Table& table : report.verdicts) parts["VERDICTS"] += to_html(table);
  for (const Table& table : report.tables) parts["TABLES"] += to_html(table);
  for (const std::string& line : report.protocol) parts["PROTOCOL"] += "<li>" + html_text(line) + "</li>\n";
  Json figures = Json::array();
  for (const Figure& figure : report.figures) figures.push_back({{"subject", figure.subject}, {"spec", figure.spec}});
  parts["FIGURES"] = replaced(dump(figures), "<", "\\u003c");
  return fill_template(frame, parts);
}

}  // namespace pdetrial::results
