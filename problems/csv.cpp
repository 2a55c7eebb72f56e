#include "problems/csv.hpp"

#include <fmt/ranges.h>
#include <strings.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <sstream>

#include "problems/error.hpp"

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

/// The marks that a table uses for decimals: those that some cell shows to be one or, failing that, the usual one.
std::string decimal_marks_of(const std::vector<std::vector<std::string>>& rows, char separator) {
  std::string marks;
  for (const char mark : {'.', ','}) {
    const auto shows = [&](const std::string& cell) {
      return cell.find(mark) != std::string::npos && looks_numeric(cell) && !may_group_thousands(cell, mark);
    };
    if (std::ranges::any_of(rows, [&](const auto& row) { return std::ranges::any_of(row, shows); })) marks += mark;
  }
  return !marks.empty() ? marks : separator == ';' ? "," : ".";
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
  decimal_marks_ = decimal_marks_of(rows_, separator);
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

double NumberTable::number(Index row, Index column) const {
  const std::string typed = column < std::ssize(rows_[row]) ? rows_[row][column] : "";
  std::string cell = typed.substr(typed.starts_with('+') ? 1 : 0);
  std::ranges::replace(cell, ',', '.');
  double value = 0;
  const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), value);
  if (error != std::errc() || end != cell.data() + cell.size() || !std::isfinite(value)) {
    throw InputError("{}: '{}' in column '{}' is not a finite number", location_of(row), typed, header_[column]);
  }
  if (const std::size_t mark = typed.find_first_of(".,");
      mark != std::string::npos && decimal_marks_.find(typed[mark]) == std::string::npos) {
    throw InputError("{}: '{}' may be {} or {}; write numbers without thousands separators, and with one decimal mark",
                     location_of(row), typed, value, std::round(1000 * value));
  }
  return value;
}

Matrix NumberTable::columns(const std::vector<std::string>& names) const {
  Matrix values(std::ssize(rows_), std::ssize(names));
  bool has_point = false;
  std::optional<std::string> with_comma;
  for (Index j = 0; j < values.cols(); ++j) {
    const Index column = find(names[j]);
    if (column < 0) throw InputError("{}: no column '{}' among {}", path_, names[j], fmt::join(header_, ", "));
    if (std::ranges::count(header_, header_[column]) > 1)
      throw InputError("{}: two columns are named '{}'", path_, names[j]);
    for (Index i = 0; i < values.rows(); ++i) {
      values(i, j) = number(i, column);
      const std::string& cell = rows_[i][column];
      has_point = has_point || cell.find('.') != std::string::npos;
      if (!with_comma && cell.find(',') != std::string::npos)
        with_comma = fmt::format("{}: '{}'", location_of(i), cell);
    }
  }
  if (has_point && with_comma)
    throw InputError(
        "{} has a comma where other numbers have a point; write it without thousands separators, or with a point",
        *with_comma);
  return values;
}

}  // namespace pdetrial::problems
