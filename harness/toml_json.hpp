#pragma once

#include <sstream>

#include "problems/toml_file.hpp"
#include "results/record.hpp"

namespace pdetrial::harness {

inline results::Json json_of(const toml::node& node) {
  std::ostringstream text;
  text << toml::json_formatter(node);
  return results::Json::parse(text.str());
}

}  // namespace pdetrial::harness
