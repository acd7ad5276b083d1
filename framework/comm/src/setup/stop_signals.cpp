#include <cartwright/comm/stop_signals.hpp>

#include <array>
#include <atomic>
#include <utility>

namespace cartwright {
namespace {

constexpr std::array stop_signals{std::pair{SIGTERM, "SIGTERM"}, std::pair{SIGINT, "SIGINT"},
                                  std::pair{SIGUSR1, "SIGUSR1"}, std::pair{SIGXCPU, "SIGXCPU"},
                                  std::pair{SIGHUP, "SIGHUP"}};

std::atomic<int> noted = 0;  // a handler may run on any thread
static_assert(std::atomic<int>::is_always_lock_free);

void note(int signal) { noted = signal; }

}  // namespace

StopSignals::StopSignals() {
  for (const auto& [signal, name] : stop_signals) {
    sigaction(signal, nullptr, &earlier_.emplace_back());
    if (signal == SIGHUP && earlier_.back().sa_handler == SIG_IGN) continue;  // by nohup
    struct sigaction action{};
    action.sa_handler = note;
    action.sa_flags = SA_RESTART | static_cast<int>(signal == SIGINT ? SA_RESETHAND : 0);
    sigaction(signal, &action, nullptr);
  }
  // Ctrl-C also ends the `tee` that the program writes to.
  struct sigaction ignore{};
  ignore.sa_handler = SIG_IGN;
  sigaction(SIGPIPE, &ignore, &earlier_.emplace_back());
}

StopSignals::~StopSignals() {
  for (std::size_t i = 0; i < stop_signals.size(); ++i)
    sigaction(stop_signals.at(i).first, &earlier_[i], nullptr);
  sigaction(SIGPIPE, &earlier_.back(), nullptr);
  noted = 0;
}

std::optional<std::string> StopSignals::received(const Communicator& comm) const {
  const int any = comm.allreduce(noted.load(), op::max);
  for (const auto& [signal, name] : stop_signals) {
    if (signal == any) return name;
  }
  return std::nullopt;
}

}  // namespace cartwright
