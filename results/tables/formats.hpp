#pragma once

#include "results/tables/table.hpp"

/// Tables as text. In every format, a user's names stay text.
namespace pdetrial::results {

/// Groups of columns that do not fit in `width` continue below.
std::string to_terminal(const Table& table, std::size_t width);
std::string to_markdown(const Table& table);
/// Numbers in full, with further columns for spreads, failures and caveats where there are any.
std::string to_csv(const Table& table);
/// `table` environments for the package booktabs. Columns and rows that do not fit a page continue below.
std::string to_latex(const Table& table);
std::string to_html(const Table& table);
Json to_json(const Table& table);

}  // namespace pdetrial::results
