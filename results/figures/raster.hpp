#pragma once

#include <string>
#include <vector>

#include "problems/geometry/domain.hpp"

namespace pdetrial::results {

/// Values at the centres of a rectangle's pixels, as (along x, along y). NaN is outside the domain.
struct Raster {
  problems::Axis x;
  problems::Axis y;
  Matrix values;
};

/// Colours at equal steps from `low` to `high`.
struct ColourMap {
  std::vector<std::string> colours;
  double low;
  double high;

  /// Viridis over the rasters' range, or blue to red around zero.
  static ColourMap over(const std::vector<Raster>& rasters, bool around_zero);
};

/// A PNG image as a data URL.
std::string image_of(const Raster& raster, const ColourMap& map);

/// The pieces of a level's contour, by marching squares: x, y, x2, y2.
std::vector<Eigen::Vector4d> contour(const Raster& raster, double level);

}  // namespace pdetrial::results
