#include "results/figures/figure.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "results/escaping.hpp"

namespace pdetrial::results {
namespace {

std::string power_of_ten(int power) {
  constexpr std::array superscripts{"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
  std::string text = "10";
  for (const char c : std::to_string(power)) text += c == '-' ? "⁻" : superscripts.at(c - '0');
  return text;
}

}  // namespace

Palette::Palette(const Group& records) {
  // Okabe and Ito's colours, then Paul Tol's.
  const std::vector<std::pair<std::string, std::string>> reserved{{"fdm", "#000000"},
                                                                  {"fem", "#0072B2"},
                                                                  {"spectral", "#56B4E9"},
                                                                  {"pydens", "#E69F00"},
                                                                  {"neurodiffeq", "#009E73"},
                                                                  {"nangs", "#CC79A7"},
                                                                  {"meshfree", "#882255"},
                                                                  {"gauss-newton", "#D55E00"},
                                                                  {"pinn", "#332288"},
                                                                  {"pinn-rar", "#44AA99"},
                                                                  {"dgm", "#999933"},
                                                                  {"deep-ritz", "#DDCC77"},
                                                                  {"random-features", "#888888"},
                                                                  {"", "#6699CC"},
                                                                  {"", "#AA4499"},
                                                                  {"", "#117733"},
                                                                  {"", "#CC6677"}};
  const auto labels = group_by_field(records, "label");
  std::vector<std::string> spare;
  for (const auto& [name, colour] : reserved) {
    if (!name.empty() && std::ranges::any_of(labels, [&](const auto& label) { return label.first == name; })) {
      colours_[name] = colour;
    } else {
      spare.push_back(colour);
    }
  }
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
      const double value = number(row, name).value_or(0);
      if (value > 0)
        std::tie(lowest, highest) =
            std::pair(std::min(lowest, std::log10(value)), std::max(highest, std::log10(value)));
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

std::pair<std::string, std::string> error_metric(const Group& runs) {
  const bool relative =
      std::ranges::any_of(runs, [](const Json* run) { return number(*run, "error.relative_l2").has_value(); });
  return relative ? std::pair("error.relative_l2", "relative L2 error") : std::pair("error.rms", "RMS error");
}

std::vector<Group> best_variants(const Group& runs) {
  const std::string metric = error_metric(runs).first;
  std::vector<Group> best;
  for (const auto& label : group_by_field(runs, "label")) {
    const auto error_of = [&](const auto& variant) { return median_of(variant.second, metric).value_or(HUGE_VAL); };
    const auto variant = std::ranges::min(group_by_field(label.second, "variant"), {}, error_of);
    if (std::isfinite(error_of(variant))) best.push_back(variant.second);
  }
  return best;
}

}  // namespace pdetrial::results
