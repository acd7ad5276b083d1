#include <cartwright/comm/network_profile.hpp>

#include "support/errors.hpp"

namespace cartwright::detail {
namespace {

using testing::is_refused;

const std::string sound = R"(cartwright-profile 1
node 0 0 3
node 1 2
node 0 1
level wide-area 1e-3
size 0 1e-6 2e-6 3e-6
size 1000 4e-6 5e-6 2.03e-4
uplinks separate
link 1 0 0.02 1e5
end)";

std::string changed(const std::string& from, const std::string& to) {
  std::string text = sound;
  return text.replace(text.find(from), from.size(), to);
}

TEST(ProfileFile, HoldsWhatWasWritten) {
  const NetworkProfile profile = parse_profile(text_of(parse_profile(sound, "")), "");
  EXPECT_EQ(profile.locations, (std::vector<Location>{{0, 0}, {0, 1}, {1, 2}, {0, 0}}));
  EXPECT_FALSE(profile.measured[0] || profile.measured[1] || profile.shared_uplinks);
  EXPECT_EQ(profile.level(LinkLevel::wide_area).latency, 1e-3);
  EXPECT_EQ(profile.level(LinkLevel::wide_area).at(0).receive_overhead, 2e-6);
  EXPECT_DOUBLE_EQ(profile.level(LinkLevel::wide_area).seconds_per_byte(), 2e-7);
  ASSERT_EQ(profile.links.size(), 1U);
  EXPECT_EQ(profile.links[0].bytes_per_second, 1e5);
}

// Version 1 was written so when the machine was busy.
TEST(ProfileFile, WithAGapOfZeroGivesNoEndlessRate) {
  const NetworkProfile profile =
      parse_profile(changed("size 1000", "size 500 0 0 0\nsize 1000"), "");
  EXPECT_GE(profile.level(LinkLevel::wide_area).at(500).gap, 500 * 2e-7);
}

TEST(ProfileFile, MayBeTypedInAnyWay) {
  const std::string typed =
      changed("level wide-area 1e-3\n", "\r\n LEVEL\tWide-Area 1E-3 # far\r\n");
  EXPECT_EQ(text_of(parse_profile(typed, "")), text_of(parse_profile(sound, "")));
}

TEST(ProfileFile, IsRefusedWhereverItIsCut) {
  for (std::size_t length = 0; length < sound.size(); ++length)
    EXPECT_THAT([&] { parse_profile(sound.substr(0, length), "p"); }, is_refused("p:")) << length;
}

TEST(ProfileFile, DamageIsNamedWithItsLine) {
  for (const auto& [from, to, message] : std::vector<std::array<std::string, 3>>{
           {"cartwright-profile", "domain:", "p:1: this is no network profile"},
           {"profile 1", "profile 2", "p:1: it has format 2"},
           {"node 0 1", "node 0 3", "p:4: rank 3 is listed twice"},
           {"node 0 1", "node 0 4", "rank 1 is on no node"},
           {"node 0 1", "node 3 1", "without gaps"},
           {"node 0 1", "node 0 -1", "p:4: '-1' is no whole number"},
           {"wide-area", "wan", "p:5: there is no level 'wan'"},
           {"1e-3", "0,001", "p:5: '0,001' is no number"},
           {"1e-3", "nan", "p:5: 'nan' is no number"},
           {"2e-6", "-2e-6", "p:6: '-2e-6' is no number"},
           {" 2e-6", "", "p:6: write this line as 'size BYTES OS OR G'"},
           {"size 1000", "size 0", "p:7: the sizes of a level must begin with 0 and grow"},
           {"size 1000", "# 1000", "p:8: the level above needs two sizes"},
           {"separate", "some", "p:8: write this line as 'uplinks shared'"},
           {"link 1 0", "link 1 2", "p:9: a link joins two different sites"},
           {"1e5", "1e5\nlink 0 1 1 1", "p:10: the link between sites 0 and 1 is given twice"},
           {"1e5", "0", "p:9: a link must carry"},
           {"link 1", "lnik 1", "p:9: 'lnik' is unknown"},
           {"end", "end\nend", "p:11: nothing may follow"},
           {"end", std::string("e\0n", 3), "no text"}}) {
    const std::string text = changed(from, to);
    EXPECT_THAT([&] { parse_profile(text, "p"); }, is_refused(message));
  }
}

}  // namespace
}  // namespace cartwright::detail
