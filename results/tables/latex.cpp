// Tables that fit the text of a plain article, with no package but booktabs.
#include <numeric>
#include <span>

#include "results/tables/escaping.hpp"
#include "results/tables/formats.hpp"
#include "results/tables/layout.hpp"

namespace pdetrial::results {
namespace {

/// Widths are in characters of \footnotesize, taken as 4.4 pt; the text of an article is 345 pt wide.
constexpr double points_per_character = 4.4;
constexpr double page_width = 78;
constexpr double widest_text = 26;
constexpr double column_gap = 2;
constexpr std::size_t lines_per_page = 48;
constexpr std::size_t heading_lines = 5;

using Rows = std::span<const std::vector<Cell>>;

/// 1.20e-07 as mathematics.
std::string latex_cell(const Cell& cell) {
  const std::size_t e = cell.value ? cell.text.find('e') : std::string::npos;
  std::string text = latex_text(cell.text);
  if (e != std::string::npos)
    text = fmt::format(R"(${}\times10^{{{}}}$)", cell.text.substr(0, e), std::stoi(cell.text.substr(e + 1)));
  if (cell.best) text = fmt::format(R"({{\bfseries\boldmath {}}})", text);
  if (!cell.caveats.empty()) text += fmt::format(R"(\textsuperscript{{{}}})", latex_text(cell.marks()));
  return cell.details().empty() ? text : fmt::format(R"({}{{\scriptsize{}}})", text, latex_text(cell.details()));
}

double natural_width(const Table& table, std::size_t column) {
  auto width = static_cast<double>(width_of(table.columns[column].title));
  for (const auto& row : table.rows) {
    const Cell& cell = row[column];
    const std::size_t as_mathematics = cell.value && cell.text.find('e') != std::string::npos ? 3 : 0;
    width = std::max(width, static_cast<double>(width_of(cell.text + cell.marks() + cell.details()) + as_mathematics));
  }
  return width;
}

bool wraps(const Table& table, std::size_t column) {
  return table.columns[column].field.empty() && natural_width(table, column) > widest_text;
}

double width_of_span(const Table& table, const Span& span) {
  double width = 0;
  for (std::size_t i = span.first; i < span.first + span.count; ++i)
    width += (wraps(table, i) ? widest_text : natural_width(table, i)) + column_gap;
  return span.count == 0 ? 0
                         : std::max(width, static_cast<double>(width_of(table.columns[span.first].group)) + column_gap);
}

/// The other columns, in runs that each fit beside the key columns. A group is only parted if it is too wide alone.
std::vector<std::vector<Span>> blocks_of(const Table& table) {
  const double room = page_width - width_of_span(table, {0, table.key_columns});
  std::vector<std::vector<Span>> blocks(1);
  double used = 0;
  for (Span rest : spans_of(table)) {
    while (rest.count > 0) {
      Span part = rest;
      while (part.count > 1 && width_of_span(table, part) > room) --part.count;
      if (used > 0 && used + width_of_span(table, part) > room) {
        blocks.emplace_back();
        used = 0;
      }
      blocks.back().push_back(part);
      used += width_of_span(table, part);
      rest = {part.first + part.count, rest.count - part.count};
    }
  }
  return blocks;
}

std::string tabular(const Table& table, const std::vector<Span>& spans, Rows rows) {
  std::vector<std::size_t> shown(table.key_columns);
  std::iota(shown.begin(), shown.end(), 0);
  std::string heading;
  std::string rules;
  for (const auto& [first, count] : spans) {
    heading +=
        fmt::format(R"({}\multicolumn{{{}}}{{c}}{{{}}})", heading.empty() ? std::string(shown.size(), '&') : " & ",
                    count, latex_text(table.columns[first].group));
    rules += fmt::format(R"(\cmidrule(lr){{{}-{}}})", shown.size() + 1, shown.size() + count);
    for (std::size_t i = first; i < first + count; ++i) shown.push_back(i);
  }
  std::string body = has_groups(table) ? fmt::format("{} \\\\\n{}\n", heading, rules) : "";
  body +=
      joined(shown, " & ", [&](std::size_t i) { return latex_text(table.columns[i].title); }) + " \\\\\n\\midrule\n";
  for (const auto& row : rows)
    body += joined(shown, " & ", [&](std::size_t i) { return latex_cell(row[i]); }) + " \\\\\n";
  const std::string alignments = joined(shown, "", [&](std::size_t i) {
    return wraps(table, i) ? fmt::format("p{{{:.0f}pt}}", widest_text * points_per_character)
                           : std::string(table.columns[i].field.empty() ? "l" : "r");
  });
  return fmt::format("\\begin{{tabular}}{{{}}}\n\\toprule\n{}\\bottomrule\n\\end{{tabular}}\\par\\medskip\n",
                     alignments, body);
}

}  // namespace

std::string to_latex(const Table& table) {
  const auto begin = [&](std::string_view suffix) {
    return fmt::format(
        "\\begin{{table}}\n\\centering\\footnotesize\\setlength{{\\tabcolsep}}{{4pt}}\n\\caption{{{}{}}}\n",
        latex_text(table.title), suffix);
  };
  std::string text = begin("");
  std::size_t lines = 0;
  for (const std::vector<Span>& block : blocks_of(table)) {
    for (Rows rest = table.rows; !rest.empty();) {
      const Rows rows = rest.first(std::min(rest.size(), lines_per_page - heading_lines));
      rest = rest.subspan(rows.size());
      if (lines + heading_lines + rows.size() > lines_per_page) {
        text += "\\end{table}\n" + begin(" (continued)");
        lines = 0;
      }
      lines += heading_lines + rows.size();
      text += tabular(table, block, rows);
    }
  }
  for (const std::string& note : notes_of(table, "Bold:")) text += latex_text(note) + "\\par\n";
  return text + "\\end{table}\n";
}

}  // namespace pdetrial::results
