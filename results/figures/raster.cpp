#include "results/figures/raster.hpp"

#include <png.h>

#include <algorithm>
#include <array>
#include <boost/beast/core/detail/base64.hpp>
#include <cmath>
#include <cstdint>

namespace pdetrial::results {

ColourMap ColourMap::over(const std::vector<Raster>& rasters, bool around_zero) {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  for (const Raster& raster : rasters) {
    low = std::min(low, raster.values.minCoeff<Eigen::PropagateNumbers>());
    high = std::max(high, raster.values.maxCoeff<Eigen::PropagateNumbers>());
  }
  if (around_zero) {
    const double reach = std::max({-low, high, 1e-300});
    return {{"#2166ac", "#67a9cf", "#d1e5f0", "#f7f7f7", "#fddbc7", "#ef8a62", "#b2182b"},
            -reach,
            reach};  // ColorBrewer's RdBu
  }
  return {{"#440154", "#472d7b", "#3b528b", "#2c728e", "#21918c", "#28ae80", "#5ec962", "#addc30", "#fde725"},
          low,
          high > low ? high : low + 1};
}

std::string image_of(const Raster& raster, const ColourMap& map) {
  std::vector<unsigned long> stops;
  stops.reserve(map.colours.size());
  for (const std::string& colour : map.colours) stops.push_back(std::stoul(colour.substr(1), nullptr, 16));
  std::vector<std::uint8_t> pixels;
  for (const double value : raster.values.rowwise().reverse().reshaped()) {
    const double place = std::isfinite(value) ? std::clamp((value - map.low) / (map.high - map.low), 0.0, 1 - 1e-9) *
                                                    static_cast<double>(stops.size() - 1)
                                              : 0;
    const auto below = static_cast<std::size_t>(place);
    for (const unsigned shift : {16U, 8U, 0U}) {
      const auto channel = [&](std::size_t stop) { return static_cast<double>(stops[stop] >> shift & 0xFFU); };
      pixels.push_back(static_cast<std::uint8_t>(
          std::lround(std::lerp(channel(below), channel(below + 1), place - std::floor(place)))));
    }
    pixels.push_back(std::isfinite(value) ? 0xFF : 0);
  }
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = raster.values.rows();
  image.height = raster.values.cols();
  image.format = PNG_FORMAT_RGBA;
  png_alloc_size_t size = 2 * pixels.size() + 1024;
  std::vector<std::uint8_t> file(size);
  png_image_write_to_memory(&image, file.data(), &size, 0, pixels.data(), 0, nullptr);
  namespace base64 = boost::beast::detail::base64;
  std::string text(base64::encoded_size(size), '\0');
  base64::encode(text.data(), file.data(), size);
  return "data:image/png;base64," + text;
}

std::vector<Eigen::Vector4d> contour(const Raster& raster, double level) {
  const Matrix& values = raster.values;
  const Eigen::Array2d pixel(raster.x.length() / static_cast<double>(values.rows()),
                             raster.y.length() / static_cast<double>(values.cols()));
  const Eigen::Array2d origin = Eigen::Array2d(raster.x.lower, raster.y.lower) + pixel / 2;
  std::vector<Eigen::Vector4d> pieces;
  for (int j = 0; j + 1 < values.cols(); ++j) {
    for (int i = 0; i + 1 < values.rows(); ++i) {
      if (!values.block<2, 2>(i, j).allFinite()) continue;
      const std::array<Eigen::Array2i, 5> around{{{i, j}, {i + 1, j}, {i + 1, j + 1}, {i, j + 1}, {i, j}}};
      std::vector<Eigen::Array2d> crossings;
      for (int edge = 0; edge < 4; ++edge) {
        const double from = values(around[edge].x(), around[edge].y()) - level;
        const double to = values(around[edge + 1].x(), around[edge + 1].y()) - level;
        if ((from < 0) != (to < 0))
          crossings.emplace_back(origin +
                                 pixel * (around[edge].cast<double>() +
                                          from / (from - to) * (around[edge + 1] - around[edge]).cast<double>()));
      }
      for (std::size_t k = 0; k + 1 < crossings.size(); k += 2)
        pieces.emplace_back(crossings[k].x(), crossings[k].y(), crossings[k + 1].x(), crossings[k + 1].y());
    }
  }
  return pieces;
}

}  // namespace pdetrial::results
