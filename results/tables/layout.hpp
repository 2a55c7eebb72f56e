#pragma once

#include <fmt/ranges.h>

#include <algorithm>

#include "results/tables/table.hpp"

/// What the formats share in laying a table out.
namespace pdetrial::results {

using Texts = std::vector<std::string>;

inline std::size_t width_of(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char c) { return (c & 0xC0U) != 0x80U; });
}

/// Neighbouring columns under one heading.
struct Span {
  std::size_t first;
  std::size_t count;
};

inline std::vector<Span> spans_of(const Table& table) {
  std::vector<Span> spans;
  for (std::size_t i = table.key_columns; i < table.columns.size(); ++i) {
    if (spans.empty() || table.columns[i].group.empty() || table.columns[i].group != table.columns[i - 1].group)
      spans.push_back({i, 0});
    ++spans.back().count;
  }
  return spans;
}

inline bool has_groups(const Table& table) {
  return !std::ranges::all_of(table.columns, &std::string::empty, &Column::group);
}
inline std::string full_title(const Column& column) {
  return column.group.empty() ? column.title : column.group + ": " + column.title;
}

template <class Items, class Show>
std::string joined(const Items& items, std::string_view separator, const Show& show) {
  Texts texts;
  for (const auto& item : items) texts.push_back(show(item));
  return fmt::format("{}", fmt::join(texts, separator));
}

/// The table's notes and, if it marks a best cell, what `mark` means.
inline Texts notes_of(const Table& table, std::string_view mark) {
  Texts notes = table.notes;
  if (std::ranges::any_of(table.rows, [](const auto& row) { return std::ranges::any_of(row, &Cell::best); }))
    notes.insert(notes.begin(), fmt::format("{} the lowest error among the methods, with all else equal.", mark));
  return notes;
}

}  // namespace pdetrial::results
