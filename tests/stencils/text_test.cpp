#include <cartwright/text.hpp>

#include <gmock/gmock.h>

namespace cartwright {
namespace {

TEST(Text, SplitKeepsEmptyPartsAndTrims) {
  EXPECT_THAT(split(" a ,,b\t,", ','), ::testing::ElementsAre("a", "", "b", ""));
}

TEST(Text, AnIntegerStandsAlone) {
  EXPECT_EQ(parse_integer("+12"), 12);
  EXPECT_EQ(parse_integer("-9000000000"), -9000000000);
  for (const char* text : {"", "+", "+-1", "1 ", "1.0", "0x10", "9223372036854775808"}) {
    EXPECT_EQ(parse_integer(text), std::nullopt) << text;
  }
}

TEST(Text, BytesHaveThreeDigits) {
  EXPECT_EQ(format_bytes(999), "999 B");
  EXPECT_EQ(format_bytes(999'700), "1 MB");
  EXPECT_EQ(format_bytes(8. * 2048 * 2048 * 2048), "68.7 GB");
}

TEST(Text, XmlEscapingLeavesNoMarkup) {
  EXPECT_EQ(xml_escaped("<a b=\"c\">&'\n\x01é"), "&#60;a b=&#34;c&#34;&#62;&#38;&#39;&#10;?é");
}

TEST(Text, SuggestsOnlyWordsThatAreClose) {
  const std::vector<std::string> keys{"conductivity", "density", "cells", "x"};
  EXPECT_EQ(nearest_word("desnity", keys), "density");
  EXPECT_EQ(nearest_word("CELL", keys), "cells");
  EXPECT_EQ(nearest_word("cond", keys), "conductivity");
  EXPECT_EQ(nearest_word("banana", keys), std::nullopt);
  EXPECT_EQ(nearest_word("q", keys), std::nullopt);
}

}  // namespace
}  // namespace cartwright
