#pragma once

// The times of collectives on machines that are not at hand. None of this needs MPI.

#include <cartwright/comm/explanation.hpp>
#include <cartwright/comm/network_profile.hpp>
#include <cartwright/naming.hpp>

#include <memory>

namespace cartwright {

namespace detail {
class Chooser;
}

/// A message of m bytes takes t_s + m t_w, and a rank sends one and receives one at a time.
struct LinearModel {
  /// How a message finds its way.
  enum class Routing {
    oblivious,          // between any two ranks
    cut_through,        // on a torus, where it holds all links of its path for that time
    store_and_forward,  // on a torus, where it takes that time for each link
  };

  Routing routing;
  double startup;
  double seconds_per_byte;
};

/// Predicts the times of collectives, by following all ranks' messages through a model. Local.
class Predictor {
 public:
  /// The naming is the mesh for that algorithm, and the torus of a linear model. The profile's odd
  /// links count only if it has as many sites as the machine.
  Predictor(const Machine& machine, const NetworkProfile& profile, CartesianNaming naming);

  /// By P-LogP or the given model. Nothing if there are too many messages to follow.
  [[nodiscard]] std::optional<double> seconds(const CallDescription& call,
                                              std::string_view algorithm,
                                              const std::optional<LinearModel>& model = {}) const;

  /// The algorithm that "auto" would run on that machine, and why.
  [[nodiscard]] Explanation explain(const CallDescription& call) const;

 private:
  std::shared_ptr<detail::Chooser> chooser_;
  CartesianNaming naming_;
};

/// Those that can be forced on a collective over all ranks.
std::vector<std::string> algorithms_for(std::string_view collective);

}  // namespace cartwright
