#include <cartwright/comm/network_profile.hpp>

#include <algorithm>

namespace cartwright {
namespace {

/// With overheads that grow as a copy does.
PLogP typical(double latency, double overhead, double bytes_per_second) {
  constexpr double bytes = 1 << 20;
  constexpr double copy = bytes / 20e9;
  return {latency,
          {{0, overhead, overhead, overhead},
           {bytes, overhead + copy, overhead + copy, overhead + bytes / bytes_per_second}}};
}

}  // namespace

double PLogP::seconds_per_byte() const {
  const Sample& last = samples.back();
  const Sample& before = samples[samples.size() - 2];
  return last.gap > before.gap ? (last.gap - before.gap) / (last.bytes - before.bytes)
                               : last.gap / last.bytes;
}

double PLogP::seconds_per_message() const {
  const Sample empty = at(0);
  return std::max(empty.send_overhead + empty.receive_overhead, empty.gap);
}

PLogP::Sample PLogP::at(double bytes) const {
  const Sample& last = samples.back();
  const double per_byte = seconds_per_byte();
  if (bytes >= last.bytes) {
    const double scale = bytes / last.bytes;
    return {bytes, scale * last.send_overhead, scale * last.receive_overhead,
            std::max(last.gap + (bytes - last.bytes) * per_byte, bytes * per_byte)};
  }
  const auto above = std::ranges::upper_bound(samples, bytes, {}, &Sample::bytes);
  const Sample& below = *std::prev(above);
  const double share = (bytes - below.bytes) / (above->bytes - below.bytes);
  const auto between = [&](double Sample::* time) {
    return below.*time + share * ((*above).*time - below.*time);
  };
  return {bytes, between(&Sample::send_overhead), between(&Sample::receive_overhead),
          std::max(between(&Sample::gap), samples[0].gap + bytes * per_byte)};
}

std::string_view name_of(LinkLevel level) {
  constexpr std::array names{"node", "site", "wide-area"};
  return names.at(static_cast<std::size_t>(level));
}

LinkLevel level_between(const Location& a, const Location& b) {
  return a.site != b.site   ? LinkLevel::wide_area
         : a.node != b.node ? LinkLevel::site
                            : LinkLevel::node;
}

const PLogP& NetworkProfile::level(LinkLevel which) const {
  static const std::array defaults{typical(0.3e-6, 0.1e-6, 10e9), typical(5e-6, 1e-6, 1.25e9),
                                   typical(0.5e-3, 5e-6, 12.5e6)};
  const auto index = static_cast<std::size_t>(which);
  return measured.at(index) ? *measured[index] : defaults[index];
}

}  // namespace cartwright
