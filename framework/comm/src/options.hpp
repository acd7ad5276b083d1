#pragma once

#include <cartwright/comm/communicator.hpp>

namespace cartwright::detail {

/// An environment variable. Launchers do not always pass it to every node, so rank 0 speaks for
/// all.
std::string setting_of_first_rank(const Communicator& everyone, const char* name);

/// What the environment of rank 0 asks for. Collective.
CommOptions default_options(const Communicator& everyone);

/// Whether ranks may have to serve calls while they wait. Collective.
bool may_serve(const Communicator& everyone);

void set_staging(CommOptions& options, bool on);

/// What a new communicator takes over from the one that it is made from.
inline CommOptions inherited(CommOptions options) {
  options.algorithm = Algorithm::automatic;
  return options;
}

/// For requests that end before the program regains control. `auto` may have ranks pass their
/// blocks on.
inline Communicator awaited_by_library(const Communicator& comm) {
  CommState state = comm.state();
  state.options.library_waits = true;
  return Communicator(std::move(state));
}

/// Mailboxes lie on the host, so they would undo what a GPU-aware MPI saves.
inline bool uses_mailboxes(const CommOptions& options) {
  return options.shared_memory && !options.gpu_aware;
}

}  // namespace cartwright::detail
