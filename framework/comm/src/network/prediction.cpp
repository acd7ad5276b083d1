#include <cartwright/comm/prediction.hpp>

#include "network/chooser.hpp"
#include "network/link_models.hpp"
#include "schedules/signature.hpp"

namespace cartwright {
namespace {

using namespace detail;

// About ten seconds and a gigabyte.
constexpr std::size_t most_predicted_items = 30'000'000;
constexpr int most_predicted_ranks = 1 << 20;

Network network_of(const Machine& machine, NetworkProfile profile) {
  if (!profile.links.empty() && Machine(profile.locations).sites() != machine.sites())
    profile.links.clear();
  return {machine, std::move(profile)};
}

}  // namespace

Predictor::Predictor(const Machine& machine, const NetworkProfile& profile, CartesianNaming naming)
    : chooser_(std::make_shared<Chooser>(network_of(machine, profile), /*is_described=*/true)),
      naming_(std::move(naming)) {}

std::optional<double> Predictor::seconds(const CallDescription& call, std::string_view algorithm,
                                         const std::optional<LinearModel>& model) const {
  const Outline outline = outline_of(call, naming_.size());
  Algorithm priced = algorithm_named(algorithm);
  if (outline.ranks > most_predicted_ranks) return std::nullopt;
  if (priced == Algorithm::automatic) priced = chooser_->choose(outline).algorithm;
  if (priced == Algorithm::mpi) priced = chooser_->stand_in_for_mpi(outline, most_predicted_items);
  const auto traffic = chooser_->traffic(priced, outline, most_predicted_items, &naming_);
  if (!traffic) return std::nullopt;
  return model ? seconds_on(*traffic, *model, naming_) : seconds_on(*traffic, chooser_->network());
}

Explanation Predictor::explain(const CallDescription& call) const {
  return chooser_->choose(outline_of(call, naming_.size())).explanation;
}

std::vector<std::string> algorithms_for(std::string_view collective) {
  std::vector<std::string> names{"direct"};
  for (const Algorithm algorithm : outlined_algorithms(collective_named(collective)))
    names.emplace_back(name_of(algorithm));
  return names;
}

}  // namespace cartwright
