#include "results/figures/figure.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "results/tables/escaping.hpp"

namespace pdetrial::results {
namespace {

std::string power_of_ten(int power) {
  constexpr std::array superscripts{"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
  std::string text = "10";
  for (const char c : std::to_string(power)) text += c == '-' ? "⁻" : superscripts.at(c - '0');
  return text;
}

}  // namespace

Palette::Palette(const Group& records, const std::vector<std::string>& reserved) {
  // Okabe and Ito's colours, then Paul Tol's.
  constexpr std::array all{"#000000", "#0072B2", "#56B4E9", "#E69F00", "#009E73", "#CC79A7",
                           "#882255", "#D55E00", "#332288", "#44AA99", "#999933", "#DDCC77",
                           "#888888", "#6699CC", "#AA4499", "#117733", "#CC6677"};
  const auto labels = group_by(records, &Record::label);
  std::vector<std::string> spare;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const auto is_its_label = [&](const auto& label) { return label.first == reserved[i]; };
    if (i < reserved.size() && std::ranges::any_of(labels, is_its_label)) {
      colours_[reserved[i]] = all[i];
    } else {
      spare.emplace_back(all[i]);
    }
  }
  if (spare.empty()) spare.assign(all.begin(), all.end());
  for (std::size_t used = 0; const auto& label : labels) {
    if (!colours_.contains(label.first)) colours_[label.first] = spare[spare.size() - 1 - used++ % spare.size()];
  }
}

Json Palette::encoding(const Json& rows) const {
  Json scale{{"domain", Json::array()}, {"range", Json::array()}};
  std::set<std::string> seen;
  for (const Json& row : rows) {
    if (!row.contains("label") || !seen.insert(row["label"].get<std::string>()).second) continue;
    scale["domain"].push_back(row["label"]);
    scale["range"].push_back(colours_.at(row["label"]));
  }
  return {{"field", "label"}, {"type", "nominal"}, {"title", nullptr}, {"scale", scale}};
}

Figure make_figure(const std::string& subject, const std::string& kind, const std::string& subtitle, Json spec) {
  spec["$schema"] = "https://vega.github.io/schema/vega-lite/v5.json";
  spec["title"] = {{"text", terminal_text(subject.empty() ? kind : subject + ": " + kind)},
                   {"subtitle", terminal_text(subtitle)},
                   {"anchor", "start"},
                   {"offset", 10}};
  spec["config"] = Json::parse(R"({
    "font": "Liberation Sans, Arial, Helvetica, sans-serif", "background": "white", "view": {"stroke": "#bbb"},
    "title": {"fontSize": 14, "subtitleColor": "#555", "subtitleFontSize": 11},
    "axis": {"labelFontSize": 11, "titleFontSize": 12, "titleFontWeight": "normal", "gridColor": "#eee", "labelOverlap": true},
    "legend": {"labelFontSize": 11, "titleFontWeight": "normal", "labelLimit": 260, "symbolOpacity": 1},
    "header": {"labelFontSize": 12, "labelLimit": 260}})");
  return {.name = subject.empty() ? kind : subject + " " + kind, .subject = subject, .spec = std::move(spec)};
}

Json log_encoding(const Json& rows, const std::string& field, const std::string& title) {
  double lowest = HUGE_VAL;
  double highest = -HUGE_VAL;
  for (const Json& row : rows) {
    for (const std::string& name : {field, field + "_low", field + "_high"}) {
      if (!row.contains(name) || !(row[name] > 0)) continue;
      const double power = std::log10(row[name].get<double>());
      lowest = std::min(lowest, power);
      highest = std::max(highest, power);
    }
  }
  if (lowest > highest) lowest = highest = 0;
  const auto first = static_cast<int>(std::floor(lowest - 0.02));
  const auto last = static_cast<int>(std::ceil(highest + 0.02));
  Json ticks = Json::array();
  for (int power = last; power >= first; power -= 1 + (last - first) / 9)
    ticks.insert(ticks.begin(), std::pow(10, power));
  Json labels = Json::array();
  for (int power = first; power <= last; ++power) labels.push_back(power_of_ten(power));
  const std::string label = fmt::format("{}[round(log(datum.value) / LN10) - ({})]", labels.dump(), first);
  return {{"field", field},
          {"type", "quantitative"},
          {"title", title},
          {"scale", {{"type", "log"}, {"nice", false}, {"domain", {std::pow(10, first), std::pow(10, last)}}}},
          {"axis", {{"values", ticks}, {"labelExpr", label}}}};
}

}  // namespace pdetrial::results
