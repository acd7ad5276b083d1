#pragma once

#include <cartwright/mapping/placement.hpp>

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace cartwright {

/// The bytes that the ranks of one run sent each other, as CARTWRIGHT_RECORD stores them.
struct TrafficRecord {
  int ranks = 0;
  std::vector<GraphEdge> edges;
};

/// What a record's file starts with, before the version of its format.
inline constexpr std::string_view traffic_record_mark = "cartwright traffic ";

/// The content of a record's file.
std::string text_of(const TrafficRecord& record);

/// Reads that content. An InputError names `source` and the line.
TrafficRecord parse_traffic_record(std::string_view text, std::string_view source);

/// Reads the file, and refuses it unless it is from a run of `ranks` ranks.
TrafficRecord read_traffic_record(const std::filesystem::path& path, int ranks);

}  // namespace cartwright
