#include "results/figures/fields.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "results/tables/escaping.hpp"

namespace pdetrial::results {
namespace {

using problems::Axis;

Json linear_encoding(const char* field, const Axis& axis) {
  return {{"field", field},
          {"type", "quantitative"},
          {"title", axis.name},
          {"axis", {{"grid", false}, {"tickCount", 4}, {"format", "~g"}}},
          {"scale", {{"domain", {axis.lower, axis.upper}}, {"nice", false}, {"zero", false}}}};
}

/// The frame of some rasters. Two axes of space keep their proportions, within reason.
Json frame_of(const std::vector<Raster>& rasters, double size) {
  Axis x = rasters[0].x;
  Axis y = rasters[0].y;
  for (const Raster& raster : rasters) {
    x = {x.name, std::min(x.lower, raster.x.lower), std::max(x.upper, raster.x.upper)};
    y = {y.name, std::min(y.lower, raster.y.lower), std::max(y.upper, raster.y.upper)};
  }
  const double shape = std::sqrt(y.name == "t" ? 1 : std::clamp(x.length() / y.length(), 0.4, 2.5));
  return {{"width", std::round(size * shape)},
          {"height", std::round(size / shape)},
          {"encoding",
           {{"x", linear_encoding("x", x)},
            {"y", linear_encoding("y", y)},
            {"x2", {{"field", "x2"}}},
            {"y2", {{"field", "y2"}}}}}};
}

Json field_panel(const std::vector<Raster>& rasters, const std::string& title, const ColourMap& map,
                 double size = 170) {
  Json images = Json::array();
  for (const Raster& raster : rasters)
    images.push_back({{"x", raster.x.lower},
                      {"x2", raster.x.upper},
                      {"y", raster.y.lower},
                      {"y2", raster.y.upper},
                      {"url", image_of(raster, map)},
                      {"value", map.low}});
  Json stops = Json::array();
  for (std::size_t i = 0; i < map.colours.size(); ++i)
    stops.push_back(std::lerp(map.low, map.high, static_cast<double>(i) / static_cast<double>(map.colours.size() - 1)));
  Json panel = frame_of(rasters, size);
  const double reach = std::max(std::abs(map.low), std::abs(map.high));
  const Json colour{{"field", "value"},
                    {"type", "quantitative"},
                    {"title", nullptr},
                    {"scale", {{"domain", stops}, {"range", map.colours}, {"interpolate", "rgb"}}},
                    {"legend",
                     {{"format", reach < 1e-2 || reach > 1e4 ? ".1~e" : "~g"},
                      {"gradientLength", panel["height"]},
                      {"gradientThickness", 10},
                      {"offset", 8},
                      {"tickCount", 5}}}};
  // The point of no size is there for its legend.
  panel.update({{"title",
                 {{"text", terminal_text(title)},
                  {"fontSize", 11},
                  {"fontWeight", "normal"},
                  {"limit", panel["width"].get<double>() + 70}}},
                {"data", {{"values", images}}},
                {"layer",
                 {{{"mark", {{"type", "point"}, {"size", 0}, {"filled", true}, {"opacity", 1}}},
                   {"encoding", {{"color", colour}, {"x2", nullptr}, {"y2", nullptr}}}},
                  {{"mark", {{"type", "image"}, {"aspect", false}}}, {"encoding", {{"url", {{"field", "url"}}}}}}}}});
  return panel;
}

Figure fields(const SampledCase& sampled) {
  constexpr std::size_t most_rows = 4;
  const Json own_scales{{"scale", {{"color", "independent"}}}};
  const ColourMap shared = ColourMap::over({sampled.reference.value_or(sampled.runs[0].values)}, false);
  Json rows = Json::array();
  for (std::size_t i = 0; i < std::min(most_rows, sampled.runs.size()); ++i) {
    const auto& [label, variant, values] = sampled.runs[i];
    Json panels{field_panel({values}, variant, shared)};
    if (sampled.reference) {
      const Raster error{values.x, values.y, values.values - sampled.reference->values};
      panels.push_back(field_panel({*sampled.reference}, "reference", shared));
      panels.push_back(field_panel({error}, label + " − reference", ColourMap::over({error}, true)));
    }
    rows.push_back({{"hconcat", panels}, {"resolve", own_scales}});
  }
  return make_figure(
      sampled.name, "fields",
      sampled.unknown + sampled.cut + (sampled.runs.size() > 1 ? ", from the most accurate built-in methods." : ""),
      {{"vconcat", rows}, {"resolve", own_scales}});
}

Vector pixel_centres(const Axis& axis, Index count) {
  return problems::midpoints(static_cast<int>(count), axis.lower, axis.upper).points;
}

Figure slices(const SampledCase& sampled, const Palette& palette) {
  const Raster& first = sampled.runs[0].values;
  const Index height = first.values.cols();
  const Vector xs = pixel_centres(first.x, first.values.rows());
  const Vector ys = pixel_centres(first.y, height);
  Json rows = Json::array();
  for (const Index j :
       height == 1 ? std::vector<Index>{0} : std::vector<Index>{height / 10, height * 4 / 10, height * 9 / 10}) {
    const std::string slice = height == 1 ? "" : fmt::format("{} = {:.3g}", first.y.name, ys[j]);
    const auto add = [&](const Raster& raster, Index start, Index step, Json row) {
      for (Index i = start; i < raster.values.rows(); i += step) {
        row.update({{"slice", slice}, {"row", j}, {"x", xs[i]}, {"value", raster.values(i, j)}});
        rows.push_back(row);
      }
    };
    if (sampled.reference) add(*sampled.reference, 0, 1, {{"variant", "reference"}});
    // Methods that agree would hide each other, so each has its marks at other places.
    const Index step = std::max<Index>(first.values.rows() / 16, std::ssize(sampled.runs));
    for (Index k = 0; const auto& [label, variant, values] : sampled.runs)
      add(values, k++ * step / std::ssize(sampled.runs), step, {{"label", label}, {"variant", variant}});
  }
  const Json panel{
      {"width", height == 1 ? 400 : 200},
      {"height", 190},
      {"encoding",
       {{"x", linear_encoding("x", first.x)},
        {"y",
         {{"field", "value"},
          {"type", "quantitative"},
          {"title", sampled.unknown},
          {"scale", {{"zero", false}}},
          {"axis", {{"format", "~g"}, {"tickCount", 5}}}}}}},
      {"layer",
       {{{"transform", {{{"filter", "!datum.label"}}}},
         {"mark",
          {{"type", "line"}, {"color", "#999"}, {"strokeWidth", 1.5}, {"invalid", "break-paths-filter-domains"}}}},
        {{"transform", {{{"filter", "datum.label"}}}},
         {"mark", {{"type", "point"}, {"filled", true}, {"size", 22}, {"opacity", 1}}},
         {"encoding",
          {{"color", palette.encoding(rows)},
           {"tooltip",
            {{{"field", "variant"}},
             {{"field", "x"}, {"format", ".4~g"}},
             {{"field", "value"}, {"format", ".6~g"}}}}}}}}}};
  return make_figure(
      sampled.name, "slices",
      fmt::format("{}{}{}.", sampled.runs.size() > 1 ? "Each method's best variant" : sampled.runs[0].variant,
                  sampled.reference ? " against the reference (line)" : "", sampled.cut),
      {{"data", {{"values", rows}}},
       {"facet", {{"field", "slice"}, {"title", nullptr}, {"sort", {{"field", "row"}, {"op", "min"}}}}},
       {"spec", panel},
       {"resolve", {{"scale", {{"y", "independent"}}}}}});
}

/// Levels at equal shares of the area show weak eddies, which equal steps would miss.
Figure streamlines(const SampledCase& sampled, const Raster& stream) {
  Sample values;
  std::ranges::copy_if(stream.values.reshaped(), std::back_inserter(values),
                       [](double value) { return std::isfinite(value); });
  constexpr int levels = 18;
  Json rows = Json::array();
  const auto rounded = [](double value) { return std::stod(fmt::format("{:.5g}", value)); };
  for (int level = 0; level < levels; ++level) {
    for (const Eigen::Vector4d& piece : contour(stream, quantile(values, (level + 0.4) / levels))) {
      rows.push_back(
          {{"x", rounded(piece[0])}, {"y", rounded(piece[1])}, {"x2", rounded(piece[2])}, {"y2", rounded(piece[3])}});
    }
  }
  Json spec = frame_of({stream}, 300);
  spec.update({{"data", {{"values", rows}}},
               {"mark", {{"type", "rule"}, {"color", "#0072B2"}, {"strokeCap", "round"}, {"aria", false}}}});
  return make_figure(sampled.name, "streamlines", sampled.runs[0].variant, spec);
}

}  // namespace

std::vector<Figure> field_figures(const SampledCase& sampled, const Palette& palette) {
  if (sampled.runs.empty()) return {};
  std::vector<Figure> figures;
  if (sampled.runs[0].values.values.cols() > 1) figures.push_back(fields(sampled));
  figures.push_back(slices(sampled, palette));
  if (sampled.stream_function) figures.push_back(streamlines(sampled, *sampled.stream_function));
  return figures;
}

Figure mosaic(const std::string& title, const std::vector<SampledCase>& parts) {
  std::vector<Raster> rasters;
  std::vector<std::string> names;
  for (const SampledCase& part : parts) {
    rasters.push_back(part.runs.at(0).values);
    names.push_back(part.name);
  }
  return make_figure("", title, fmt::format("{}", fmt::join(names, " and ")),
                     field_panel(rasters, "", ColourMap::over(rasters, false), 280));
}

}  // namespace pdetrial::results
