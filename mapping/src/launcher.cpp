#include <cartwright/mapping/launcher.hpp>

#include <cartwright/detail/files.hpp>
#include <cartwright/detail/text.hpp>
#include <cartwright/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace cartwright {
namespace {

bool is_host_name(std::string_view name) {
  constexpr std::string_view allowed = "abcdefghijklmnopqrstuvwxyz0123456789.-_";
  return !name.empty() && detail::lowercase(name).find_first_not_of(allowed) == std::string::npos;
}

/// Whether the rest of a host's line is ":48", "48" or words like "slots=48".
bool gives_slots_only(std::string_view rest) {
  std::string words(rest.substr(rest.starts_with(':') ? 1 : 0));
  std::ranges::replace(words, '\t', ' ');
  return std::ranges::all_of(detail::split(words, ' '), [](std::string_view word) {
    return word.empty() || detail::parse_integer(word.substr(word.find('=') + 1)).has_value();
  });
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
                          std::span<const std::string> hosts) {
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

  std::vector<int> slot_of(machine.ranks());
  std::vector<int> taken(machine.nodes());
  for (const int rank : machine.ranks_by_location()) {
    const Location& location = machine.location(rank);
    slot_of[rank] = location.core != Location::anywhere ? location.core : taken[location.node]++;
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

std::vector<std::string> read_hosts(const std::filesystem::path& path) {
  const std::string text = detail::read_text(path, "host list", 100'000'000);
  if (text.find('\0') != std::string::npos) {
    throw InputError(
        fmt::format("{}: this is no text; write a host's name on each line", path.string()));
  }
  std::vector<std::string> hosts;
  std::set<std::string> seen;
  int number = 0;
  for (const std::string_view whole_line : detail::split(text, '\n')) {
    ++number;
    const std::string_view line = detail::trim(whole_line.substr(0, whole_line.find('#')));
    if (line.empty()) continue;
    const std::string_view name = line.substr(0, line.find_first_of(" \t:"));
    if (!is_host_name(name) || !gives_slots_only(line.substr(name.size()))) {
      throw InputError(
          fmt::format("{}:{}: '{}' is not one host; write a name on each line, as 'scontrol show "
                      "hostnames' does",
                      path.string(), number, line.substr(0, 80)));
    }
    if (seen.insert(detail::lowercase(name)).second) hosts.emplace_back(name);
  }
  if (hosts.empty())
    throw InputError(fmt::format("{}: there is no host; write a name on each line", path.string()));
  return hosts;
}

}  // namespace cartwright
