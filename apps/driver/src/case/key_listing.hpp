#pragma once

#include <cartwright/driver/keys.hpp>

namespace cartwright::driver {

/// A JSON Schema, with which editors complete and check a case.
std::string schema_of(const Form& root, const std::string& program);

/// A table in Markdown, with a row for each key.
std::string table_of(const Form& root);

}  // namespace cartwright::driver
