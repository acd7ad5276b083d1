#pragma once

#include <map>
#include <string>
#include <string_view>

namespace cartwright::testing {

/// Parses any bytes. It throws an InputError to refuse them, and anything else at a fault.
using Parser = void (*)(std::string_view bytes);

/// By the names of their folders in the corpus.
const std::map<std::string, Parser>& parsers();

}  // namespace cartwright::testing
