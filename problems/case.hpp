#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/files.hpp"
#include "core/value.hpp"
#include "problems/problem.hpp"
#include "problems/radiation.hpp"

namespace pdetrial::problems {

/// The unknowns' values at points, which is all that scoring needs.
struct Reference {
  Matrix points;
  /// Quadrature weights; empty where the points are not a rule. Points on the boundary have weight zero.
  Vector weights;
  /// A column for each unknown.
  Matrix values;
  /// The reference's own relative L2 error.
  double error = 0;
};

/// A relation as the user typed it, and where.
struct Typed {
  std::string text;
  std::string location;
};

/// A problem file: the Problem that methods see, and all that they must not see.
struct Case {
  std::string name;
  std::string description;
  Parameters parameters;
  Problem problem;
  /// What each of the file's own names stands for: unknowns, parameters, definitions and fields.
  std::map<std::string, Expr> names;

  /// An expression for each unknown, or none.
  std::vector<Expr> exact;
  std::optional<Reference> reference;
  /// The relative error to which a reference is computed, where the file says so.
  std::optional<double> reference_tolerance;

  /// In the order of the problem's own lists.
  std::vector<Typed> equations;
  std::vector<Typed> conditions;
  std::vector<Typed> constraints;

  /// What is allowed, but may not be what the user meant.
  std::vector<std::string> notes;
  /// On each radiating side, what was taken to be an absolute temperature; see `keep_radiation_positive`.
  std::vector<SideTemperature> temperatures;

  TextFile file;
  /// The files that it refers to, by the path that it gives.
  std::map<std::string, TextFile> data_files;

  /// An expression in the axes and the file's names. Throws InputError, with the column, on anything else.
  [[nodiscard]] Expr parse(std::string_view expression) const;

  /// A hash of the mathematics and the reference. Names, comments and layout do not enter.
  [[nodiscard]] std::string hash() const;
};

}  // namespace pdetrial::problems
