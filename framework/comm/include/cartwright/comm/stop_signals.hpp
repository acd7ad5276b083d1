#pragma once

#include <cartwright/comm/communicator.hpp>

#include <csignal>
#include <optional>
#include <string>
#include <vector>

namespace cartwright {

/// While it lives, SIGTERM, SIGINT, SIGUSR1, SIGXCPU and SIGHUP are only noted, so that a program
/// can stop at a step of its own choosing. A second SIGINT ends the process, and under `nohup`
/// SIGHUP stays ignored. A write to a closed pipe fails, and does not end the process. It may be
/// made before the Environment.
class StopSignals {
 public:
  /// Installs the handlers. Local.
  StopSignals();
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;
  /// Puts the earlier handlers back.
  ~StopSignals();

  /// The name of a signal that any rank has had, the same on all. Collective.
  [[nodiscard]] std::optional<std::string> received(const Communicator& comm) const;

 private:
  std::vector<struct sigaction> earlier_;
};

}  // namespace cartwright
