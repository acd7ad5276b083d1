#include <cartwright/mapping/traffic_record.hpp>

#include <cartwright/error.hpp>
#include <cartwright/files.hpp>
#include <cartwright/text.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace cartwright {
namespace {

std::string first_line() { return fmt::format("{}1", traffic_record_mark); }

constexpr std::int64_t most_recorded_bytes = std::int64_t{1} << 58;  // weighted sums must fit too

/// The words of each line that has any, without comments.
class RecordLines {
 public:
  RecordLines(std::string_view text, std::string_view source) : rest_(text), source_(source) {}

  /// Empty at the end of the text.
  const std::vector<std::string_view>& next() {
    words_.clear();
    while (words_.empty() && !rest_.empty()) {
      ++number_;
      line_ = rest_.substr(0, rest_.find('\n'));
      rest_.remove_prefix(std::min(rest_.size(), line_.size() + 1));
      line_ = trim(line_.substr(0, line_.find('#')));
      for (std::string_view left = line_; !left.empty();) {
        words_.push_back(left.substr(0, left.find_first_of(" \t")));
        left = trim(left.substr(words_.back().size()));
      }
    }
    return words_;
  }

  [[nodiscard]] const std::vector<std::string_view>& words() const { return words_; }

  [[noreturn]] void refuse(std::string_view why) const {
    throw InputError(fmt::format("{}:{}: '{}' {}", source_, number_, line_.substr(0, 60), why));
  }

 private:
  std::string_view rest_;
  std::string_view source_;
  std::string_view line_;
  std::vector<std::string_view> words_;
  std::int64_t number_ = 0;
};

void check_frame(std::string_view text, std::string_view source) {
  RecordLines lines(text, source);
  const std::vector<std::string_view> first = lines.next();
  const bool is_record = first.size() == 3 && first[0] == "cartwright" && first[1] == "traffic";
  if (is_record && first[2] != "1") lines.refuse("is a format that needs a later Cartwright");
  if (!is_record && !first_line().starts_with(trim(text))) {
    throw InputError(
        fmt::format("{}: this is no traffic record, which starts with '{}'; make one with the "
                    "preload library and CARTWRIGHT_RECORD",
                    source, first_line()));
  }
  while (!lines.next().empty()) {
    if (lines.words().front() != "end") continue;
    if (lines.next().empty()) return;
    lines.refuse("comes after the line 'end'; a file holds one record");
  }
  throw InputError(fmt::format(
      "{}: the record is cut short, as its last line is not 'end'; copy or record it again",
      source));
}

}  // namespace

std::string text_of(const TrafficRecord& record) {
  std::string text = fmt::format("{}\nranks {}\n# from to bytes\n", first_line(), record.ranks);
  for (const auto& [from, to, bytes] : record.edges)
    text += fmt::format("{} {} {}\n", from, to, bytes);
  return text + "end\n";
}

TrafficRecord parse_traffic_record(std::string_view text, std::string_view source) {
  check_frame(text, source);
  RecordLines lines(text, source);
  const auto number = [&](std::size_t word) {
    return parse_integer(lines.words()[word]).value_or(-1);
  };
  lines.next();
  if (lines.next().size() != 2 || lines.words()[0] != "ranks" || number(1) < 1 ||
      number(1) > max_ranks) {
    lines.refuse(fmt::format("should be 'ranks' and a count from 1 to {}", max_ranks));
  }
  TrafficRecord record{static_cast<int>(number(1)), {}};
  for (std::int64_t total = 0; lines.next().front() != "end";) {
    if (lines.words().size() != 3 || std::min({number(0), number(1), number(2)}) < 0 ||
        std::max(number(0), number(1)) >= record.ranks) {
      lines.refuse(fmt::format("should be two ranks from 0 to {} and a whole number of bytes",
                               record.ranks - 1));
    }
    if (number(2) > most_recorded_bytes - total) {
      lines.refuse(fmt::format("takes the sum beyond the limit of {}",
                               format_bytes(static_cast<double>(most_recorded_bytes))));
    }
    total += number(2);
    record.edges.push_back({static_cast<int>(number(0)), static_cast<int>(number(1)), number(2)});
  }
  return record;
}

TrafficRecord read_traffic_record(const std::filesystem::path& path, int ranks) {
  TrafficRecord record =
      parse_traffic_record(read_text(path, "traffic record", 2'000'000'000), path.string());
  if (record.ranks == ranks) return record;
  throw InputError(
      fmt::format("{}: the record is from a run of {} ranks, and the nodes hold {}; record the "
                  "program on {} ranks, or use nodes that hold {}",
                  path.string(), record.ranks, ranks, ranks, record.ranks));
}

}  // namespace cartwright
