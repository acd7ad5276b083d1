#pragma once

#include <cartwright/comm/explanation.hpp>

#include "network/traffic.hpp"
#include "network/tuning.hpp"
#include "schedules/algorithms.hpp"

#include <tuple>

namespace cartwright::detail {

/// Chooses and makes the schedules for the ranks of one network, and remembers its searches. It
/// needs no messages: all ranks work out the same from the same numbers.
class Chooser {
 public:
  /// Unless the network `is_described`, by a profile or by declared sites, its costs are guesses.
  Chooser(Network network, bool is_described);

  [[nodiscard]] Chooser part(const std::vector<int>& ranks) const {
    return {network_.part(ranks), is_described_};
  }
  [[nodiscard]] const Network& network() const { return network_; }

  /// If so, `choose` always says `mpi`.
  [[nodiscard]] bool leaves_all_to_mpi() const { return leaves_all_to_mpi_; }

  struct Choice {
    Algorithm algorithm;
    Explanation explanation;
  };
  const Choice& choose(const Outline& call);

  /// For `direct` and the algorithms that need an outline; `naming` for the mesh.
  Schedules schedules(Algorithm algorithm, const Outline& call, const CartesianNaming* naming);

  /// The tree of a short wide-area broadcast.
  RankForest broadcast_tree(int root);

  /// Nothing if they have more than so many rounds and blocks.
  std::optional<Traffic> traffic(Algorithm algorithm, const Outline& call, std::size_t most_items,
                                 const CartesianNaming* naming = nullptr);

  /// The algorithm that an MPI library would do well to run if all links were alike.
  Algorithm stand_in_for_mpi(const Outline& call, std::size_t most_items);

 private:
  /// Calls that are within a factor of 2 in size, and have their root in one site, are alike.
  using Kind = std::tuple<Collective, std::size_t, int, bool>;
  [[nodiscard]] std::pair<Kind, Outline> typical(Outline call);

  Choice compare(const Outline& call);
  const TunedShape& shape_for(const Outline& call);
  const Hierarchy& hierarchy(bool ordered);

  Network network_;
  bool is_described_;
  bool leaves_all_to_mpi_;
  std::optional<Hierarchy> hierarchies_[2];
  std::map<Kind, TunedShape> shapes_;
  std::map<Kind, Choice> choices_;
};

}  // namespace cartwright::detail
