#pragma once

#include <stdexcept>

#include "results/record.hpp"

namespace pdetrial::results {

/// Each throws InputError, naming the field, unless all that tables and figures read has the right type.
void validate_record(const Json& record);
/// Of a study.json.
void validate_study(const Json& study);

class NewerFormat : public std::runtime_error {
 public:
  NewerFormat(const std::string& file, const Json& format);
};

}  // namespace pdetrial::results
