#include <cartwright/mapping/launcher.hpp>

#include <cartwright/error.hpp>
#include <cartwright/files.hpp>
#include <cartwright/text.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

namespace cartwright {
namespace {

bool is_host_name(std::string_view name) {
  constexpr std::string_view allowed = "abcdefghijklmnopqrstuvwxyz0123456789.-_";
  return !name.empty() && lowercase(name).find_first_not_of(allowed) == std::string::npos;
}

/// What a host's lines allow. Each line adds to it, and one that names no count lifts the limit.
struct Slots {
  double count = 0;
  int first_line = 0;
};

/// From the rest of a host's line: ":48", "48" or words like "slots=48". Nothing if it is
/// otherwise.
std::optional<double> slots_in(std::string_view rest) {
  std::string words = lowercase(rest.substr(rest.starts_with(':') ? 1 : 0));
  std::ranges::replace(words, '\t', ' ');
  double slots = HUGE_VAL;
  for (const std::string_view word : split(words, ' ')) {
    if (word.empty()) continue;
    const std::size_t value_at = word.find('=') + 1;
    const auto value = parse_integer(word.substr(value_at));
    if (!value) return std::nullopt;
    const std::string_view key = word.substr(0, value_at);
    if (key.empty() || key.ends_with("slots=") || key == "cpu=" || key == "count=")
      slots = std::min(slots, static_cast<double>(*value));
  }
  return slots;
}

/// Cray's file runs the other way: it lists the rank for each slot, node by node.
std::string cray_file(const Placement& placement, const Machine& machine) {
  std::vector<int> position_of(placement.rank_at.size());
  for (int position = 0; position < machine.ranks(); ++position)
    position_of[placement.rank_at[position]] = position;
  std::string text;
  auto rank = machine.ranks_by_location().begin();
  for (const int size : machine.node_sizes()) {
    for (int slot = 1; slot <= size; ++slot) {
      text += fmt::format("{}{}", position_of[*rank++], slot < size ? ',' : '\n');
    }
  }
  return text;
}

}  // namespace

std::string launcher_file(Launcher launcher, const Placement& placement, const Machine& machine,
                          std::span<const std::string> hosts, int cores_per_rank) {
  if (std::ssize(placement.rank_at) != machine.ranks()) {
    throw InputError(fmt::format("the placement is for {} ranks and the machine has {}",
                                 placement.rank_at.size(), machine.ranks()));
  }
  if ((launcher == Launcher::slurm || !hosts.empty()) && std::ssize(hosts) < machine.nodes()) {
    throw InputError(fmt::format("there are {} nodes and {} host names; give a name for each node",
                                 machine.nodes(), hosts.size()),
                     "hosts");
  }
  if (launcher == Launcher::cray) return cray_file(placement, machine);

  std::vector<std::string> slot_of(machine.ranks());
  std::vector<int> first_free(machine.nodes());
  for (const int rank : machine.ranks_by_location()) {
    const Location& location = machine.location(rank);
    int& next = first_free[location.node];
    const int first = location.core == Location::anywhere ? next : location.core;
    if (cores_per_rank < 1 || (cores_per_rank > 1 && first < next)) {
      throw InputError(
          fmt::format("a node's {} ranks cannot have {} cores each; give fewer, and at least 1",
                      machine.node_sizes()[location.node], cores_per_rank));
    }
    next = first + cores_per_rank;
    slot_of[rank] =
        cores_per_rank == 1 ? std::to_string(first) : fmt::format("{}-{}", first, next - 1);
  }
  std::string text;
  for (int position = 0; position < machine.ranks(); ++position) {
    const int node = placement.node_of[position];
    const std::string host = hosts.empty() ? fmt::format("+n{}", node) : hosts[node];
    text += launcher == Launcher::slurm ? host
                                        : fmt::format("rank {}={} slot={}", position, host,
                                                      slot_of[placement.rank_at[position]]);
    text += '\n';
  }
  return text;
}

std::vector<std::string> read_hosts(const std::filesystem::path& path,
                                    std::span<const int> node_sizes) {
  const std::string text = read_text(path, "host list", 100'000'000);
  std::vector<std::string> hosts;
  std::map<std::string, Slots> slots_of;
  int number = 0;
  for (const std::string_view whole_line : split(text, '\n')) {
    ++number;
    const std::string_view line = trim(whole_line.substr(0, whole_line.find('#')));
    if (line.empty()) continue;
    const std::string_view name = line.substr(0, line.find_first_of(" \t:"));
    const std::optional<double> slots = slots_in(line.substr(name.size()));
    if (!is_host_name(name) || !slots) {
      throw InputError(
          fmt::format("{}:{}: '{}' is not one host; write a name on each line, as 'scontrol show "
                      "hostnames' does",
                      path.string(), number, line.substr(0, 80)));
    }
    const auto [entry, is_new] = slots_of.try_emplace(lowercase(name), Slots{0, number});
    if (is_new) hosts.emplace_back(name);
    entry->second.count += *slots;
  }
  if (hosts.empty())
    throw InputError(fmt::format("{}: there is no host; write a name on each line", path.string()));
  for (std::size_t node = 0; node < std::min(hosts.size(), node_sizes.size()); ++node) {
    const auto [count, line] = slots_of.at(lowercase(hosts[node]));
    if (count >= node_sizes[node]) continue;
    throw InputError(
        fmt::format("{}:{}: {} has slots={}, but would get {} ranks; give the nodes the sizes that "
                    "the hosts have, in their order, or the host more slots",
                    path.string(), line, hosts[node], count, node_sizes[node]));
  }
  return hosts;
}

}  // namespace cartwright
