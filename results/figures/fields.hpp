#pragma once

#include "results/figures/figure.hpp"
#include "results/figures/raster.hpp"

namespace pdetrial::results {

/// Stored solutions of one case, sampled over its first two axes. A problem with one axis has one row of pixels.
struct SampledCase {
  struct Run {
    std::string label;
    std::string variant;
    Raster values;
  };
  std::string name;
  std::string unknown;
  /// Where the other axes are cut: "z = 0.5, t = 1".
  std::string cut{};
  std::optional<Raster> reference{};
  /// The most accurate first.
  std::vector<Run> runs{};
  /// Of the first run, where the case is a steady flow in the plane.
  std::optional<Raster> stream_function{};
};

/// Solution, reference and error as fields; slices against the reference; and streamlines for a flow.
std::vector<Figure> field_figures(const SampledCase& sampled, const Palette& palette);

/// Several cases' fields in one frame, with one colour scale.
Figure mosaic(const std::string& title, const std::vector<SampledCase>& parts);

}  // namespace pdetrial::results
