#include "setup/discovery.hpp"

#include <cartwright/detail/server.hpp>
#include <cartwright/error.hpp>
#include <cartwright/mapping/mpi.hpp>
#include <cartwright/text.hpp>

#include "network/chooser.hpp"
#include "system/new_communicator.hpp"

#include <fmt/format.h>

namespace cartwright::detail {
namespace {

bool switch_from_environment(MPI_Comm everyone, const char* name, bool usual) {
  const std::string text = shared_setting(everyone, name);
  const std::string word = lowercase(text);
  if (word.empty()) return usual;
  if (word == "1" || word == "on" || word == "true" || word == "yes") return true;
  if (word == "0" || word == "off" || word == "false" || word == "no") return false;
  throw InputError(fmt::format("{} is '{}'; set it to 1 or 0", name, text));
}

std::vector<int> gathered(const RankGroup& group, int value) {
  std::vector<int> values(group.size);
  MPI_Allgather(&value, 1, MPI_INT, values.data(), 1, MPI_INT, group.library.get());
  return values;
}

/// Two ranks that share a node, or a site, in one machine and not in the other.
std::optional<std::string> disagreement(const Machine& job, const Machine& profiled,
                                        int Location::* part, const char* name) {
  std::map<int, int> first_in_job;
  std::map<int, int> first_in_profile;
  for (int rank = 0; rank < job.ranks(); ++rank) {
    const int here = first_in_job.try_emplace(job.location(rank).*part, rank).first->second;
    const int there =
        first_in_profile.try_emplace(profiled.location(rank).*part, rank).first->second;
    if (here == there) continue;
    return fmt::format("ranks {} and {} share a {} {}", std::min(here, there), rank, name,
                       here < there ? "here and not in it" : "in it and not here");
  }
  return std::nullopt;
}

Network profiled_network(const Communicator& everyone, const Machine& job, bool knows_sites,
                         const std::string& path) {
  std::string text;
  everyone.fail_together([&] {
    if (everyone.rank() == 0) text = read_profile_text(path);
  });
  everyone.bcast(text);
  const NetworkProfile profile = parse_profile(text, path);
  const auto refuse = [&](const std::string& why) {
    throw InputError(
        fmt::format("{} is for another layout: {}; run 'cartwright-bench plogp' on "
                    "this one, or unset the variable",
                    path, why));
  };
  const int world_size = size_of(MPI_COMM_WORLD);
  if (std::ssize(profile.locations) != world_size)
    refuse(fmt::format("it has {} ranks and the job {}", profile.locations.size(), world_size));
  Network network = Network(Machine(profile.locations), profile)
                        .part(everyone.allgather(rank_in(MPI_COMM_WORLD)));
  auto difference = disagreement(job, network.machine(), &Location::node, "node");
  if (knows_sites && !difference)
    difference = disagreement(job, network.machine(), &Location::site, "site");
  if (difference) refuse(*difference);
  return network;
}

Chooser discovered(const Communicator& everyone) {
  MPI_Comm comm = everyone.state().group->library.get();
  Machine job = machine_of(comm);
  const bool knows_sites = has_declared_sites(comm);
  const std::string path = shared_setting(comm, "CARTWRIGHT_PROFILE");
  if (path.empty()) return {Network(std::move(job), {}), knows_sites};
  try {
    return {profiled_network(everyone, job, knows_sites, path), /*is_described=*/true};
  } catch (const InputError& error) {
    throw InputError(fmt::format("CARTWRIGHT_PROFILE: {}", error.what()));
  }
}

void install(RankGroup& group, Chooser chooser) {
  group.leaves_all_to_mpi = chooser.leaves_all_to_mpi();
  group.takes_shortcuts = group.leaves_all_to_mpi && !group.may_serve;
  group.chooser = std::make_shared<Chooser>(std::move(chooser));
}

}  // namespace

Machine machine_of(MPI_Comm comm) {
  const ScopedErrorHandler watch = watch_for_shortage(comm);
  return detect_machine(comm);
}

void discover_settings(CommState& comm) {
  RankGroup& carrier = *carrier_of(comm);
  const auto is_on = std::bind_front(switch_from_environment, carrier.library.get());
  comm = Communicator(comm)
             .with_checks(is_on("CARTWRIGHT_CHECK", false))
             .with_shared_memory(is_on("CARTWRIGHT_SHARED_MEMORY", true))
             .with_staging(is_on("CARTWRIGHT_STAGING", false))
             .state();
  const Communicator everyone = all_ranks_of(comm);
  Chooser chooser = discovered(everyone);
  carrier.may_serve =
      is_on("CARTWRIGHT_SERVING", everyone.allreduce(Server::is_in_program, op::logical_or));
  install(carrier, std::move(chooser));
  if (comm.group.get() != &carrier) inherit_network(*comm.group, carrier);
}

void inherit_network(RankGroup& group, const RankGroup& parent) {
  group.may_serve = parent.may_serve;
  install(group, parent.chooser->part(gathered(group, parent.rank)));
}

}  // namespace cartwright::detail
