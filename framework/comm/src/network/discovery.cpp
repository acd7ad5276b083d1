#include "network/discovery.hpp"

#include <cartwright/error.hpp>
#include <cartwright/mapping/mpi.hpp>

#include "network/chooser.hpp"
#include "options.hpp"

#include <fmt/format.h>

namespace cartwright::detail {
namespace {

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

Network profiled_network(const Communicator& everyone, const Machine& job,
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
  int world_rank = 0;
  int world_size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
  MPI_Comm_size(MPI_COMM_WORLD, &world_size);
  if (std::ssize(profile.locations) != world_size)
    refuse(fmt::format("it has {} ranks and the job {}", profile.locations.size(), world_size));
  Network network =
      Network(Machine(profile.locations), profile).part(everyone.allgather(world_rank));
  auto difference = disagreement(job, network.machine(), &Location::node, "node");
  if (has_declared_sites(everyone) && !difference)
    difference = disagreement(job, network.machine(), &Location::site, "site");
  if (difference) refuse(*difference);
  return network;
}

Chooser discovered(const Communicator& everyone) {
  Machine job = detect_machine(everyone.state().group->library.get());
  const std::string path = setting_of_first_rank(everyone, "CARTWRIGHT_PROFILE");
  if (path.empty()) return {Network(std::move(job), {}), has_declared_sites(everyone)};
  try {
    return {profiled_network(everyone, job, path), /*is_described=*/true};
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

bool has_declared_sites(const Communicator& world) {
  return setting_of_first_rank(world, "CARTWRIGHT_NODES").find('/') != std::string::npos;
}

void discover_network(const CommState& comm) {
  RankGroup& carrier = *carrier_of(comm);
  Chooser chooser = discovered(all_ranks_of(comm));
  carrier.may_serve = may_serve(all_ranks_of(comm));
  install(carrier, std::move(chooser));
  if (comm.group.get() != &carrier) inherit_network(*comm.group, carrier);
}

void inherit_network(RankGroup& group, const RankGroup& parent) {
  group.may_serve = parent.may_serve;
  install(group, parent.chooser->part(gathered(group, parent.rank)));
}

}  // namespace cartwright::detail
