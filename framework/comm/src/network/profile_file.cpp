// A profile as text. The manual describes the format.

#include <cartwright/comm/network_profile.hpp>

#include <cartwright/error.hpp>
#include <cartwright/files.hpp>
#include <cartwright/text.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <set>

namespace cartwright {
namespace {

constexpr int format_version = 1;
constexpr std::size_t most_file_bytes = 250'000'000;
constexpr double largest_number = 1e15;

std::vector<std::string_view> words_of(std::string_view line) {
  std::vector<std::string_view> words;
  for (line = trim(line.substr(0, line.find('#'))); !line.empty();) {
    words.push_back(line.substr(0, line.find_first_of(" \t")));
    line = trim(line.substr(words.back().size()));
  }
  return words;
}

class ProfileParser {
 public:
  explicit ProfileParser(const std::string& name) : name_(name) {}

  NetworkProfile parse(std::string_view text) {
    if (text.find('\0') != std::string_view::npos)
      refuse("this is no text; 'cartwright-bench plogp' writes a profile");
    const std::string lower = lowercase(text);
    for (const std::string_view line : split(lower, '\n')) {
      ++line_;
      words_ = words_of(line);
      if (!words_.empty()) read_line();
    }
    line_ = 0;
    if (!ended_) refuse("it stops before the line 'end', so it is cut short; measure again");
    return std::move(profile_);
  }

 private:
  template <class... Arguments>
  [[noreturn]] void refuse(fmt::format_string<Arguments...> why, Arguments&&... arguments) const {
    throw InputError(fmt::format("{}{}: {}", name_, line_ > 0 ? fmt::format(":{}", line_) : "",
                                 fmt::format(why, std::forward<Arguments>(arguments)...)));
  }

  void expect_form(std::string_view form) const {
    if (words_.size() != words_of(form).size()) refuse("write this line as '{}'", form);
  }

  [[nodiscard]] double number(std::size_t index) const {
    const std::string_view word = words_[index];
    double value = -1;
    const auto [end, error] = std::from_chars(word.begin(), word.end(), value);
    if (error != std::errc{} || end != word.end() || !(value >= 0 && value <= largest_number))
      refuse("'{:.40}' is no number from 0 to {:g}; write it like 2.5e-6", word, largest_number);
    return value;
  }

  [[nodiscard]] int label(std::size_t index) const {
    const std::int64_t value = parse_integer(words_[index]).value_or(-1);
    if (value < 0 || value >= max_ranks)
      refuse("'{:.40}' is no whole number from 0 to {}", words_[index], max_ranks - 1);
    return static_cast<int>(value);
  }

  void read_line() {
    const std::string_view key = words_[0];
    if (!began_) return read_signature();
    if (ended_) refuse("nothing may follow the line 'end'");
    if (key == "size") return read_sample();
    finish_level();
    if (key == "level") return read_level();
    if (key == "node") return read_node();
    if (key == "link") return read_link();
    if (key == "uplinks") return read_uplinks();
    if (key == "end") return read_end();
    refuse("'{:.40}' is unknown; a line begins with node, level, size, uplinks, link or end", key);
  }

  void read_signature() {
    if (words_[0] != profile_signature || words_.size() != 2)
      refuse("this is no network profile; 'cartwright-bench plogp' writes one");
    if (label(1) != format_version)
      refuse("it has format {}, and this Cartwright reads {}", words_[1], format_version);
    began_ = true;
  }

  void read_node() {
    if (words_.size() < 3) refuse("write this line as 'node SITE RANK...'");
    sites_.insert(label(1));
    for (std::size_t i = 2; i < words_.size(); ++i) {
      if (!locations_.try_emplace(label(i), Location{label(1), nodes_}).second)
        refuse("rank {} is listed twice; each is on one node", words_[i]);
    }
    ++nodes_;
  }

  void read_level() {
    expect_form("level NAME LATENCY");
    const auto* level =
        std::ranges::find(all_link_levels, words_[1], [](LinkLevel each) { return name_of(each); });
    if (level == all_link_levels.end())
      refuse("there is no level '{:.40}'; they are node, site and wide-area", words_[1]);
    std::optional<PLogP>& measured = profile_.measured.at(level - all_link_levels.begin());
    if (measured) refuse("the level {} is given twice", words_[1]);
    level_ = &measured.emplace(PLogP{number(2), {}});
  }

  void read_sample() {
    expect_form("size BYTES OS OR G");
    if (level_ == nullptr) refuse("a line 'level' must come before its sizes");
    const PLogP::Sample sample{number(1), number(2), number(3), number(4)};
    if (level_->samples.empty() ? sample.bytes != 0
                                : sample.bytes < level_->samples.back().bytes + 1)
      refuse("the sizes of a level must begin with 0 and grow");
    level_->samples.push_back(sample);
  }

  void finish_level() {
    if (level_ != nullptr && (level_->samples.size() < 2 || level_->samples.back().gap == 0))
      refuse("the level above needs two sizes or more, the last with a gap above 0");
    level_ = nullptr;
  }

  void read_uplinks() {
    if (words_.size() != 2 || (words_[1] != "shared" && words_[1] != "separate"))
      refuse("write this line as 'uplinks shared' or 'uplinks separate'");
    profile_.shared_uplinks = words_[1] == "shared";
  }

  void read_link() {
    expect_form("link SITE SITE LATENCY BYTES_PER_SECOND");
    const SiteLink link{label(1), label(2), number(3), number(4)};
    if (link.first == link.second || !sites_.contains(link.first) || !sites_.contains(link.second))
      refuse("a link joins two different sites from the lines 'node' above");
    if (link.bytes_per_second < 1) refuse("a link must carry a byte a second at least");
    if (!linked_.insert(std::minmax(link.first, link.second)).second)
      refuse("the link between sites {} and {} is given twice", link.first, link.second);
    profile_.links.push_back(link);
  }

  void read_end() {
    expect_form("end");
    for (const auto& [rank, location] : locations_) {
      if (rank != std::ssize(profile_.locations))
        refuse("rank {} is on no node; list it on a line 'node'", profile_.locations.size());
      profile_.locations.push_back(location);
    }
    if (sites_.empty()) refuse("there is no line 'node SITE RANK...'");
    if (*sites_.rbegin() >= std::ssize(sites_)) refuse("number the sites from 0, without gaps");
    ended_ = true;
  }

  const std::string& name_;
  int line_ = 0;
  std::vector<std::string_view> words_;
  bool began_ = false;
  bool ended_ = false;
  NetworkProfile profile_;
  PLogP* level_ = nullptr;  // which takes the next sizes
  std::map<int, Location> locations_;
  std::set<int> sites_;
  std::set<std::pair<int, int>> linked_;
  int nodes_ = 0;
};

}  // namespace

std::string text_of(const NetworkProfile& profile) {
  std::string text =
      fmt::format("{} {}\n\n# node SITE RANK...\n", profile_signature, format_version);
  std::map<std::pair<int, int>, std::vector<std::size_t>> nodes;
  for (std::size_t rank = 0; rank < profile.locations.size(); ++rank)
    nodes[{profile.locations[rank].site, profile.locations[rank].node}].push_back(rank);
  for (const auto& [place, ranks] : nodes)
    text += fmt::format("node {} {}\n", place.first, fmt::join(ranks, " "));
  text += "\n# level NAME LATENCY, and then size BYTES OS OR G; times in seconds\n";
  for (const LinkLevel level : all_link_levels) {
    const std::optional<PLogP>& measured = profile.measured.at(static_cast<std::size_t>(level));
    if (!measured) continue;
    text += fmt::format("level {} {:.4e}\n", name_of(level), measured->latency);
    for (const auto& [bytes, sending, receiving, gap] : measured->samples)
      text += fmt::format("size {:8.0f} {:.4e} {:.4e} {:.4e}\n", bytes, sending, receiving, gap);
  }
  text += fmt::format("\nuplinks {}\n", profile.shared_uplinks ? "shared" : "separate");
  if (!profile.links.empty()) text += "# link SITE SITE LATENCY BYTES_PER_SECOND\n";
  for (const auto& [first, second, latency, rate] : profile.links)
    text += fmt::format("link {} {} {:.4e} {:.4e}\n", first, second, latency, rate);
  return text + "end\n";
}

NetworkProfile parse_profile(std::string_view text, const std::string& name) {
  return ProfileParser(name).parse(text);
}

std::string read_profile_text(const std::filesystem::path& path) {
  return read_text(path, "network profile", most_file_bytes);
}

}  // namespace cartwright
