#include "problems/files/csv.hpp"

#include <fmt/ranges.h>
#include <strings.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <sstream>

#include "core/error.hpp"

namespace pdetrial::problems {
namespace {

std::string trimmed(const std::string& text, const char* padding = " \t\r") {
  const std::size_t first = text.find_first_not_of(padding);
  return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(padding) - first + 1);
}

std::vector<std::string> cells_of(const std::string& line, char separator) {
  std::vector<std::string> cells(1);
  bool quoted = false;
  for (const char c : line) {
    if (c == '"') {
      quoted = !quoted;
    } else if (c != separator || quoted) {
      cells.back() += c;
    } else if (separator != ' ' || !cells.back().empty()) {
      cells.emplace_back();
    }
  }
  for (std::string& cell : cells) cell = trimmed(cell);
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

/// A header's names, less the units in brackets that follow them: "u (m/s)", "x [m]".
std::vector<std::string> names_in(const std::string& header, char separator) {
  std::string bare;
  int depth = 0;
  for (const char c : header) {
    const bool opens_unit = (c == '(' || c == '[') && (depth > 0 || bare.ends_with(' '));
    if (opens_unit) {
      ++depth;
    } else if (depth == 0) {
      bare += c;
    } else if (c == ')' || c == ']') {
      --depth;
    }
  }
  return cells_of(bare, separator);
}

/// A spreadsheet's #N/A is a cell that has gone wrong, not a comment.
bool is_comment(const std::string& line) {
  return line.starts_with('%') || (line.starts_with('#') && std::isupper(static_cast<unsigned char>(line[1])) == 0);
}

bool looks_numeric(const std::string& cell) { return cell.find_first_not_of("0123456789+-.,eE") == std::string::npos; }

/// As in 1,500 or 12.000.
bool may_group_thousands(std::string_view cell, char mark) {
  cell.remove_prefix(std::min(cell.size(), cell.find_first_not_of("+-")));
  const std::size_t at = cell.find(mark);
  return at >= 1 && at <= 3 && cell[0] != '0' && cell.size() == at + 4 &&
         cell.find_first_of("eE") == std::string_view::npos;
}

/// Whether some cell can only have this as its decimal mark.
bool shows_decimal_mark(const std::vector<std::vector<std::string>>& rows, char mark) {
  const auto shows = [&](const std::string& cell) {
    return cell.find(mark) != std::string::npos && looks_numeric(cell) && !may_group_thousands(cell, mark);
  };
  return std::ranges::any_of(rows, [&](const auto& row) { return std::ranges::any_of(row, shows); });
}

char separator_of(const std::string& header) {
  for (const char candidate : {'\t', ';', ',', '|'}) {
    if (header.find(candidate) != std::string::npos) return candidate;
  }
  return ' ';
}

}  // namespace

NumberTable::NumberTable(const TextFile& file, const std::vector<std::string>& expected) : path_(file.path) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  std::istringstream text(file.text.substr(file.text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0));
  const char line_end = file.text.find('\n') == std::string::npos ? '\r' : '\n';
  char separator = 0;
  std::string line;
  for (int number = 1; std::getline(text, line, line_end); ++number) {
    if (separator == 0) {
      line = trimmed(line, " \r#%");
      header_ = names_in(line, separator_of(line));
      if (std::ranges::any_of(expected, [&](const std::string& name) { return has(name); }))
        separator = separator_of(line);
    } else if (auto cells = cells_of(line, separator); !cells.empty() && !is_comment(line)) {
      rows_.push_back(std::move(cells));
      lines_.push_back(number);
      // Blanks do not show which cell is missing, or which two words are one name.
      if (separator == ' ' && rows_.back().size() < header_.size()) {
        throw InputError("{}: {} cells under a header of {} ({}); where blanks split cells, a name must be one word",
                         location_of(std::ssize(rows_) - 1), rows_.back().size(), header_.size(),
                         fmt::join(header_, ", "));
      }
      if (rows_.back().size() > header_.size()) {
        throw InputError("{}: {} cells under a header of {}; decimal commas need ';' between cells",
                         location_of(std::ssize(rows_) - 1), rows_.back().size(), header_.size());
      }
    }
  }
  if (separator == 0)
    throw InputError(
        "{}: no header names the columns {}; a unit may only follow a name in brackets, and the file is UTF-8", path_,
        fmt::join(expected, ", "));
  if (rows_.empty()) throw InputError("{}: there are no rows under the header", path_);
  usual_mark_ = separator == ';' ? ',' : '.';
}

Index NumberTable::find(const std::string& name) const {
  auto found = std::ranges::find(header_, name);
  if (found == header_.end()) {
    found = std::ranges::find_if(
        header_, [&](const std::string& other) { return strcasecmp(other.c_str(), name.c_str()) == 0; });
  }
  return found == header_.end() ? -1 : found - header_.begin();
}

std::string NumberTable::location_of(Index row) const { return fmt::format("{}, line {}", path_, lines_[row]); }

char NumberTable::decimal_mark_of(const std::vector<Index>& columns) const {
  for (const std::vector<std::string>& row : rows_) {
    for (const Index column : columns) {
      const std::size_t at = column < std::ssize(row) ? row[column].find_first_of(".,") : std::string::npos;
      if (at == std::string::npos) continue;
      const char first = row[column][at];
      const char other = first == '.' ? ',' : '.';
      if (shows_decimal_mark(rows_, first)) return first;
      return shows_decimal_mark(rows_, other) ? other : usual_mark_;
    }
  }
  return usual_mark_;
}

double NumberTable::number(Index row, Index column, char decimal_mark) const {
  const std::string typed = column < std::ssize(rows_[row]) ? rows_[row][column] : "";
  std::string cell = typed.substr(typed.starts_with('+') ? 1 : 0);
  std::ranges::replace(cell, ',', '.');
  double value = 0;
  const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), value);
  if (error != std::errc() || end != cell.data() + cell.size() || !std::isfinite(value)) {
    throw InputError("{}: '{}' in column '{}' is not a finite number", location_of(row), typed, header_[column]);
  }
  const char other_mark = decimal_mark == '.' ? ',' : '.';
  if (typed.find(other_mark) == std::string::npos) return value;
  const std::string doubt =
      may_group_thousands(typed, other_mark)
          ? fmt::format("may be {} or {}", value, std::round(1000 * value))
          : fmt::format("has a {} where other numbers have a {}", other_mark == ',' ? "comma" : "point",
                        other_mark == ',' ? "point" : "comma");
  throw InputError("{}: '{}' {}; write numbers without thousands separators, and with one decimal mark",
                   location_of(row), typed, doubt);
}

Matrix NumberTable::columns(const std::vector<std::string>& names) const {
  std::vector<Index> columns;
  for (const std::string& name : names) {
    const Index column = columns.emplace_back(find(name));
    if (column < 0) throw InputError("{}: no column '{}' among {}", path_, name, fmt::join(header_, ", "));
    if (std::ranges::count(header_, header_[column]) > 1)
      throw InputError("{}: two columns are named '{}'", path_, name);
  }
  const char decimal_mark = decimal_mark_of(columns);
  Matrix values(std::ssize(rows_), std::ssize(names));
  for (Index j = 0; j < values.cols(); ++j) {
    for (Index i = 0; i < values.rows(); ++i) values(i, j) = number(i, columns[j], decimal_mark);
  }
  return values;
}

}  // namespace pdetrial::problems
