#include "framework/io/files.hpp"
#include "fuzz/parsers.hpp"
#include "support/errors.hpp"

namespace cartwright::testing {
namespace {

// The fuzzer's seeds and findings. Each file's name says what must become of it.
TEST(Corpus, EachFileIsAcceptedOrRefused) {
  for (const auto& [name, parse] : parsers()) {
    const auto folder = std::filesystem::path(CARTWRIGHT_CORPUS) / name;
    EXPECT_FALSE(files_in(folder).empty()) << name;
    for (const std::string& file : files_in(folder)) {
      const std::string why = refusal_of([&] { parse(content_of(folder / file)); }).what();
      EXPECT_EQ(why.empty(), file.starts_with("good-")) << name << '/' << file << ": " << why;
    }
  }
}

}  // namespace
}  // namespace cartwright::testing
