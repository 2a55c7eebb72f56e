#pragma once

#include "problems/case.hpp"

/// The CSV files that go with a problem. Each reader throws InputError with the file and, where it can, the line.
namespace pdetrial::problems {

/// A field on a full rectangular grid that covers the domain, over any of its axes.
Expr read_field(const TextFile& file, const std::string& name, const Domain& domain);

/// Points in the domain, with a column for each axis.
Matrix read_points(const TextFile& file, const Domain& domain);

/// Points with a column for each unknown and, optionally, `weight`.
Reference read_reference(const TextFile& file, const Problem& problem);

}  // namespace pdetrial::problems
