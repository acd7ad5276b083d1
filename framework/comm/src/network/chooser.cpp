#include "network/chooser.hpp"

#include "network/link_models.hpp"
#include "schedules/classic.hpp"
#include "schedules/direct.hpp"
#include "schedules/signature.hpp"

#include <fmt/format.h>

#include <bit>
#include <limits>

namespace cartwright::detail {
namespace {

// Pricing so many rounds and blocks takes some 50 ms.
constexpr std::size_t most_priced_items = 300'000;
constexpr int most_priced_ranks = 1 << 14;

// The model is only so exact. Between sites such a tie goes to the algorithm that knows them, and
// otherwise to the MPI library, which may have help from the hardware.
constexpr double tie_factor = 1.25;

/// Of equals the first wins. The mesh depends on a naming, which says nothing of the links.
std::vector<Algorithm> candidates(Collective collective) {
  std::vector<Algorithm> all = outlined_algorithms(collective);
  std::erase(all, Algorithm::mesh);
  std::ranges::reverse(all);
  all.push_back(Algorithm::direct);
  return all;
}

std::string describe(const TunedShape& tuned, std::size_t bytes) {
  const WideAreaShape& shape = tuned.shape;
  std::map<int, int> children;
  int site_degree = 0;
  for (const TreeEdge& edge : shape.site_tree)
    site_degree = std::max(site_degree, ++children[edge.parent]);
  const std::array<std::string, 4> exchanges{fmt::format("a tree of degree {}", site_degree),
                                             "a direct exchange", "an exchange of shares",
                                             "a ring"};
  return fmt::format(
      "; it cuts a block into {} of {} bytes, and has {} between sites, and trees of degree {} "
      "between nodes and {} within",
      bytes > shape.segment_bytes ? "segments" : "one segment", shape.segment_bytes,
      exchanges.at(static_cast<std::size_t>(shape.exchange)), shape.node_degree, shape.rank_degree);
}

Chooser::Choice choice_of(Algorithm algorithm, std::string reason) {
  return {algorithm, {name_of(algorithm), std::move(reason)}};
}

}  // namespace

Chooser::Chooser(Network network, bool is_described)
    : network_(std::move(network)),
      is_described_(is_described),
      leaves_all_to_mpi_(
          !is_described || network_.machine().nodes() == 1 ||
          (network_.machine().sites() == 1 && !network_.is_measured(LinkLevel::site))) {}

const Hierarchy& Chooser::hierarchy(bool ordered) {
  std::optional<Hierarchy>& kept = hierarchies_[ordered ? 1 : 0];
  if (!kept) kept.emplace(network_.machine(), ordered);
  return *kept;
}

std::pair<Chooser::Kind, Outline> Chooser::typical(Outline call) {
  const Hierarchy& sites = hierarchy(call.ordered);
  const int site = sites.site_of[call.root];
  call.root = sites.sites[site].nodes[0][0];
  call.bytes = std::bit_ceil(call.bytes);
  call.element_bytes = 1;
  call.has_identity = false;
  return {{call.collective, call.bytes, site, call.ordered}, call};
}

const TunedShape& Chooser::shape_for(const Outline& call) {
  const auto [kind, alike] = typical(call);
  if (const auto known = shapes_.find(kind); known != shapes_.end()) return known->second;
  return shapes_[kind] = tune_wide_area(network_, hierarchy(call.ordered), alike);
}

Schedules Chooser::schedules(Algorithm algorithm, const Outline& call,
                             const CartesianNaming* naming) {
  const auto named = [algorithm](auto make) -> Schedules {
    return [algorithm, make = std::move(make)](int rank) {
      Schedule schedule = make(rank);
      schedule.algorithm = name_of(algorithm);
      return schedule;
    };
  };
  switch (algorithm) {
    case Algorithm::ring:
    case Algorithm::mesh:
      return named([call, mesh = algorithm == Algorithm::ring ? ring_of(call.ranks)
                                                              : mesh_of(*naming)](int rank) {
        return mesh_schedule(mesh, call, rank);
      });
    case Algorithm::hypercube:
      return named(std::bind_front(hypercube_schedule, call));
    case Algorithm::split:
      return named(std::bind_front(split_schedule, call));
    case Algorithm::pairwise:
      return named(std::bind_front(pairwise_schedule, call));
    case Algorithm::wide_area:
      return named(std::bind_front(&WideArea::schedule,
                                   WideArea(hierarchy(call.ordered), shape_for(call).shape, call)));
    default:
      return [call](int rank) { return direct_schedule(pattern_of(call, rank)); };
  }
}

RankForest Chooser::broadcast_tree(int root) {
  const WideAreaShape& shape = shape_for({Collective::bcast, network_.machine().ranks(),
                                          WideAreaShape::shortest_segment, root})
                                   .shape;
  return {hierarchy(/*ordered=*/false),
          root,
          shape.site_tree,
          shape.node_degree,
          shape.rank_degree,
          /*ordered=*/false};
}

std::optional<Traffic> Chooser::traffic(Algorithm algorithm, const Outline& call,
                                        std::size_t most_items, const CartesianNaming* naming) {
  if (algorithm == Algorithm::wide_area &&
      rough_items(shape_for(call).shape, call, network_.machine().sites()) >
          static_cast<double>(most_items)) {
    return std::nullopt;
  }
  return Traffic::of(call.ranks, schedules(algorithm, call, naming), most_items);
}

Algorithm Chooser::stand_in_for_mpi(const Outline& call, std::size_t most_items) {
  const PLogP& links = network_.level(LinkLevel::site);
  const LinearModel alike{LinearModel::Routing::oblivious, links.latency + links.at(0).gap,
                          links.seconds_per_byte()};
  std::pair best{std::numeric_limits<double>::infinity(), Algorithm::hypercube};
  for (const Algorithm algorithm : candidates(call.collective)) {
    if (algorithm == Algorithm::wide_area) continue;
    const auto messages = traffic(algorithm, call, most_items);
    if (!messages) continue;
    const double seconds = seconds_on(*messages, alike, CartesianNaming({call.ranks}));
    if (seconds < best.first) best = {seconds, algorithm};
  }
  return best.second;
}

Chooser::Choice Chooser::compare(const Outline& call) {
  const bool has_sites = network_.machine().sites() > 1;
  const auto unpriced = [&] {
    const bool crosses_once = has_sites && candidates(call.collective)[0] == Algorithm::wide_area;
    return choice_of(crosses_once ? Algorithm::wide_area : Algorithm::mpi,
                     fmt::format("the call has too many messages to compare the algorithms{}",
                                 crosses_once ? ", and this one crosses between sites least" : ""));
  };
  if (call.ranks > most_priced_ranks) return unpriced();
  const Algorithm stand_in = stand_in_for_mpi(call, most_priced_items);
  std::vector<Prediction> predictions;
  std::optional<double> of_mpi;
  for (const Algorithm algorithm : candidates(call.collective)) {
    if (const auto messages = traffic(algorithm, call, most_priced_items)) {
      const double seconds = seconds_on(*messages, network_);
      predictions.push_back({name_of(algorithm), seconds});
      if (algorithm == stand_in) of_mpi = seconds;
    } else if (algorithm == Algorithm::wide_area) {
      predictions.push_back({name_of(algorithm), shape_for(call).seconds});
    }
  }
  if (!of_mpi) return unpriced();
  std::ranges::stable_sort(predictions, {}, &Prediction::seconds);
  const double tie = tie_factor * predictions.front().seconds;
  auto ours = std::ranges::find(predictions, name_of(Algorithm::wide_area), &Prediction::algorithm);
  if (!has_sites || ours == predictions.end() || ours->seconds > tie)
    ours = *of_mpi > tie ? predictions.begin() : predictions.end();
  const std::string basis = fmt::format(
      "for blocks of {} bytes, the model predicts {:.5g} ms for the MPI library, taken to run {}, "
      "and",
      call.bytes, 1e3 * *of_mpi, name_of(stand_in));
  Choice choice = choice_of(Algorithm::mpi, basis + " no clear gain from another");
  if (ours != predictions.end()) {
    choice = choice_of(
        algorithm_named(ours->algorithm),
        fmt::format("{} {:.5g} ms for {}{}", basis, 1e3 * ours->seconds, ours->algorithm,
                    ours == predictions.begin() ? "" : ", which wins near ties between sites"));
  }
  if (choice.algorithm == Algorithm::wide_area)
    choice.explanation.reason += describe(shape_for(call), call.bytes);
  choice.explanation.predictions = std::move(predictions);
  return choice;
}

const Chooser::Choice& Chooser::choose(const Outline& call) {
  static const Choice on_one_node =
      choice_of(Algorithm::mpi, "all ranks are on one node, which the MPI library serves well");
  static const Choice in_the_dark = choice_of(
      Algorithm::mpi,
      "nothing is known of the links between these ranks; declare sites in CARTWRIGHT_NODES, or "
      "set CARTWRIGHT_PROFILE to what 'cartwright-bench plogp' writes");
  if (leaves_all_to_mpi_) return network_.machine().nodes() == 1 ? on_one_node : in_the_dark;
  const auto [kind, alike] = typical(call);
  if (const auto known = choices_.find(kind); known != choices_.end()) return known->second;
  return choices_[kind] = compare(alike);
}

}  // namespace cartwright::detail
