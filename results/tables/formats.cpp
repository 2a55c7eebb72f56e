#include "results/tables/formats.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "results/tables/escaping.hpp"
#include "results/tables/layout.hpp"

namespace pdetrial::results {
namespace {

/// Lines of equal width for some columns: the heading, the titles, a rule, and the rows.
Texts terminal_block(const Table& table, const Span& span) {
  Texts lines(table.rows.size() + 3);
  for (std::size_t i = span.first; i < span.first + span.count; ++i) {
    Texts texts{terminal_text(table.columns[i].title), ""};
    for (const auto& row : table.rows)
      texts.push_back(terminal_text(row[i].text + row[i].marks() + (row[i].best ? "*" : "") + row[i].details()));
    const std::size_t width = width_of(std::ranges::max(texts, {}, width_of));
    for (std::size_t line = 0; line < texts.size(); ++line)
      lines[line + 1] += texts[line] + std::string(width + 2 - width_of(texts[line]), ' ');
  }
  if (span.count > 0) lines[0] = terminal_text(table.columns[span.first].group) + "  ";
  const std::size_t width = std::max(width_of(lines[0]), width_of(lines[1]));
  lines[2] = std::string(std::max<std::size_t>(width, 2) - 2, '-');
  for (std::string& line : lines) line += std::string(std::max(width, width_of(line)) - width_of(line), ' ');
  return lines;
}

std::string_view style_of(const Table& table, std::size_t column, const Cell& cell) {
  if (column < table.key_columns) return "key";
  if (cell.best) return "best";
  if (table.columns[column].title == "printed") return "printed";
  return cell.failed > 0 ? "failed" : "";
}

}  // namespace

std::string to_terminal(const Table& table, std::size_t width) {
  std::string text = terminal_text(table.title) + "\n";
  const Texts keys = terminal_block(table, {0, table.key_columns});
  Texts lines = keys;
  const auto flush = [&] {
    for (std::size_t i = has_groups(table) ? 0 : 1; i < lines.size(); ++i)
      text += lines[i].substr(0, lines[i].find_last_not_of(' ') + 1) + "\n";
  };
  for (const Span& span : spans_of(table)) {
    const Texts block = terminal_block(table, span);
    if (lines != keys && width_of(lines[0]) + width_of(block[0]) > width + 2) {
      flush();
      text += "\n";
      lines = keys;
    }
    for (std::size_t i = 0; i < lines.size(); ++i) lines[i] += block[i];
  }
  flush();
  for (const std::string& note : notes_of(table, "*")) text += terminal_text(note) + "\n";
  return text;
}

std::string to_markdown(const Table& table) {
  std::string text = fmt::format(
      "### {}\n\n| {} |\n|{}|\n", markdown_text(table.title),
      joined(table.columns, " | ", [](const Column& column) { return markdown_text(full_title(column)); }),
      joined(table.columns, "|", [](const Column& column) { return column.field.empty() ? " --- " : " ---: "; }));
  for (const auto& row : table.rows) {
    text += fmt::format("| {} |\n", joined(row, " | ", [](const Cell& cell) {
                          return fmt::format("{0}{1}{0}{2}", cell.best ? "**" : "", markdown_text(cell.text),
                                             markdown_text(cell.marks() + cell.details()));
                        }));
  }
  for (const std::string& note : notes_of(table, "Bold:")) text += "\n" + markdown_text(note) + "\n";
  return text;
}

std::string to_csv(const Table& table) {
  std::vector<Texts> lines(table.rows.size() + 1);
  const auto digits = [](double value) { return fmt::format("{}", value); };
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    const auto add = [&](const std::string& suffix, const std::function<std::string(const Cell&)>& show) {
      if (!suffix.empty() && std::ranges::all_of(table.rows, [&](const auto& row) { return show(row[i]).empty(); }))
        return;
      const Column& column = table.columns[i];
      lines[0].push_back(csv_text(full_title(column) + (column.title == "printed" ? " " + column.field : "") + suffix));
      for (std::size_t row = 0; row < table.rows.size(); ++row) lines[row + 1].push_back(show(table.rows[row][i]));
    };
    const bool is_key = i < table.key_columns;
    add("", [&](const Cell& cell) { return cell.value ? digits(*cell.value) : is_key ? csv_text(cell.text) : ""; });
    add(" least", [&](const Cell& cell) { return cell.spread ? digits(cell.spread->low) : ""; });
    add(" greatest", [&](const Cell& cell) { return cell.spread ? digits(cell.spread->high) : ""; });
    add(" failed", [&](const Cell& cell) { return cell.failed > 0 ? digits(cell.failed) : ""; });
    add(" note", [&](const Cell& cell) {
      if (is_key) return std::string();
      if (!cell.value) return csv_text(cell.text);
      return joined(cell.caveats, " ", [](Caveat caveat) { return std::string(name_of(caveat)); });
    });
  }
  return joined(lines, "", [](const Texts& line) { return fmt::format("{}\n", fmt::join(line, ",")); });
}

std::string to_html(const Table& table) {
  std::string text = fmt::format("<h3>{}</h3>\n<div class=\"scroll\"><table><thead>", html_text(table.title));
  if (has_groups(table)) {
    text += "<tr>" + joined(Texts(table.key_columns), "", [](const std::string&) { return "<td></td>"; });
    for (const auto& [first, count] : spans_of(table))
      text += fmt::format(R"(<th colspan="{}" class="group">{}</th>)", count, html_text(table.columns[first].group));
    text += "</tr>";
  }
  text += fmt::format("<tr>{}</tr></thead><tbody>\n", joined(table.columns, "", [](const Column& column) {
                        return fmt::format("<th{}><button>{}</button></th>",
                                           column.field.empty() ? " class=\"key\"" : "", html_text(column.title));
                      }));
  for (const auto& row : table.rows) {
    text += "<tr>";
    for (std::size_t i = 0; i < row.size(); ++i) {
      const Cell& cell = row[i];
      const std::string_view style = style_of(table, i, cell);
      text += fmt::format("<td{}{}>{}{}</td>", style.empty() ? "" : fmt::format(" class=\"{}\"", style),
                          cell.value ? fmt::format(" data-value=\"{:.6g}\"", *cell.value) : "",
                          html_text(cell.text + cell.marks()),
                          cell.details().empty() ? "" : "<small>" + html_text(cell.details()) + "</small>");
    }
    text += "</tr>\n";
  }
  return text + "</tbody></table></div>\n" + joined(notes_of(table, "Bold:"), "", [](const std::string& note) {
           return "<p class=\"note\">" + html_text(note) + "</p>\n";
         });
}

}  // namespace pdetrial::results
