#pragma once

// What messages cost on a machine, in the parameterized LogP model of Kielmann, Bal and Verstoep
// (2000). All times are in seconds.

#include <cartwright/mapping/machine.hpp>

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace cartwright {

/// A message of m bytes arrives after L + g(m).
struct PLogP {
  /// The times of a message of one length.
  struct Sample {
    double bytes;
    double send_overhead;     // os: the sender is busy
    double receive_overhead;  // or: the receiver is
    double gap;               // g: the link is
  };

  double latency = 0;
  std::vector<Sample> samples;  // two or more, from 0 bytes up

  /// Linear between the samples. No message beats the rate of long ones: a link that lets a burst
  /// pass does not keep that up.
  [[nodiscard]] Sample at(double bytes) const;
  /// Of long messages.
  [[nodiscard]] double seconds_per_byte() const;
  /// What one more message costs beside its bytes, for a rank that sends and receives as many.
  [[nodiscard]] double seconds_per_message() const;
};

/// The nearest thing that two ranks share.
enum class LinkLevel { node, site, wide_area };
/// From the nearest to the farthest.
inline constexpr std::array all_link_levels{LinkLevel::node, LinkLevel::site, LinkLevel::wide_area};

/// "node", "site" or "wide-area".
std::string_view name_of(LinkLevel level);
/// The level that a message between two ranks crosses.
LinkLevel level_between(const Location& a, const Location& b);

/// A link between two sites that is unlike the others, both ways.
struct SiteLink {
  int first;
  int second;
  double latency;
  double bytes_per_second;
};

/// What messages cost on each level, and where the job's ranks run. By default nothing is measured.
struct NetworkProfile {
  /// As measured, or else a default.
  [[nodiscard]] const PLogP& level(LinkLevel which) const;

  std::array<std::optional<PLogP>, all_link_levels.size()> measured = {};
  bool shared_uplinks = true;  // all that leaves or enters a site takes one link
  std::vector<SiteLink> links = {};
  std::vector<Location> locations = {};  // the site and node of each rank of the job
};

/// The first word of a profile's file.
inline constexpr std::string_view profile_signature = "cartwright-profile";

/// The profile in the format of its file.
std::string text_of(const NetworkProfile& profile);

/// Throws an InputError that begins with `name` and the line.
NetworkProfile parse_profile(std::string_view text, const std::string& name);
/// The text for `parse_profile`. Throws an InputError if the file cannot be read.
std::string read_profile_text(const std::filesystem::path& path);

}  // namespace cartwright
