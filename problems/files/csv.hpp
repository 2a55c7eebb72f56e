#pragma once

#include <string>
#include <vector>

#include "core/files.hpp"
#include "problems/symbolic/program.hpp"

namespace pdetrial::problems {

/// A table of numbers under a header. Cells are split at tabs, semicolons, commas or blanks, whichever the header uses;
/// unless that is the comma, numbers may have a decimal comma. Empty rows, comments (`#`, `%`) and any title above the
/// header are passed over.
class NumberTable {
 public:
  /// The header is the first line that has one of the `expected` names.
  NumberTable(const TextFile& file, const std::vector<std::string>& expected);

  /// Names match in any letter case, unless the header has the very same one.
  [[nodiscard]] bool has(const std::string& name) const { return find(name) >= 0; }
  /// Throws InputError, with the line, on a missing column or a cell that is not a finite number, or
  /// whose mark may be a thousands separator.
  [[nodiscard]] Matrix columns(const std::vector<std::string>& names) const;
  [[nodiscard]] const std::vector<std::string>& header() const { return header_; }
  /// "FILE, line N"
  [[nodiscard]] std::string location_of(Index row) const;

 private:
  [[nodiscard]] Index find(const std::string& name) const;
  /// The first mark in these columns, unless the table leaves it in doubt.
  [[nodiscard]] char decimal_mark_of(const std::vector<Index>& columns) const;
  [[nodiscard]] double number(Index row, Index column, char decimal_mark) const;

  std::string path_;
  char usual_mark_ = '.';
  std::vector<std::string> header_;
  std::vector<std::vector<std::string>> rows_;
  std::vector<int> lines_;
};

}  // namespace pdetrial::problems
