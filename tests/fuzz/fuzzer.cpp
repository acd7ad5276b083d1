// For libFuzzer. CARTWRIGHT_PARSER names the parser.
#include <cartwright/error.hpp>

#include "fuzz/parsers.hpp"

#include <cstdint>
#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const char* const name = std::getenv("CARTWRIGHT_PARSER");
  static const auto parse = cartwright::testing::parsers().at(name != nullptr ? name : "case");
  try {
    parse({reinterpret_cast<const char*>(data), size});
  } catch (const cartwright::InputError&) {  // NOLINT(bugprone-empty-catch): a refusal is no fault
  }
  return 0;
}
