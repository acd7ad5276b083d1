#include "network/link_models.hpp"

#include "schedules/mesh.hpp"

#include <algorithm>

namespace cartwright::detail {
namespace {

/// Something that carries one message at a time.
struct Queue {
  /// Returns when the message is through.
  double serve(double now, double seconds) { return free_at = std::max(free_at, now) + seconds; }

  double free_at = 0;
};

struct Port {
  Queue out;
  Queue in;
};

class LevelledLinks final : public LinkModel {
 public:
  explicit LevelledLinks(const Network& network)
      : network_(network),
        machine_(network.machine()),
        ranks_(machine_.ranks()),
        nodes_(machine_.nodes()),
        sites_(machine_.sites()) {}

  [[nodiscard]] bool waits_for_receiver() const override { return false; }

  [[nodiscard]] AtEnds overheads(const Trip& trip) const override {
    const PLogP::Sample cost = network_.link(trip.from, trip.to).at(trip.bytes);
    return {cost.send_overhead, cost.receive_overhead};
  }

  // A message streams through all its queues at once, so the slowest decides. Its sender is free
  // when it has left the node.
  AtEnds carry(const Trip& trip, double now) override {
    const Location& from = machine_.location(trip.from);
    const Location& to = machine_.location(trip.to);
    const LinkLevel level = level_between(from, to);
    const PLogP& local = network_.level(std::min(level, LinkLevel::site));
    AtEnds done;
    const auto pass = [&](Port& source, Port& target, double seconds) {
      done.sender = std::max(done.sender, source.out.serve(now, seconds));
      done.receiver = std::max({done.receiver, done.sender, target.in.serve(now, seconds)});
    };
    pass(ranks_[trip.from], ranks_[trip.to], local.at(trip.bytes).gap);
    if (level != LinkLevel::node)
      pass(nodes_[from.node], nodes_[to.node], trip.bytes * local.seconds_per_byte());
    if (level != LinkLevel::wide_area) return {done.sender, done.receiver + local.latency};

    const auto [latency, gap] = network_.between_sites(from.site, to.site, trip.bytes);
    double through = std::max(done.receiver, links_[{from.site, to.site}].serve(now, gap));
    if (network_.shares_uplinks()) {
      const double share = std::min(gap, network_.level(level).at(trip.bytes).gap);
      through = std::max(
          {through, sites_[from.site].out.serve(now, share), sites_[to.site].in.serve(now, share)});
    }
    return {done.sender, through + latency};
  }

 private:
  const Network& network_;
  const Machine& machine_;
  std::vector<Port> ranks_;
  std::vector<Port> nodes_;
  std::vector<Port> sites_;
  std::map<std::pair<int, int>, Queue> links_;
};

class LinearLinks final : public LinkModel {
 public:
  LinearLinks(const LinearModel& model, const CartesianNaming& torus)
      : model_(model),
        mesh_(model.routing == LinearModel::Routing::oblivious ? Mesh{} : mesh_of(torus)),
        ranks_(torus.size()),
        links_(2 * mesh_.size() * ranks_.size()) {}

  [[nodiscard]] bool waits_for_receiver() const override { return true; }

  AtEnds carry(const Trip& trip, double now) override {
    const double seconds = model_.startup + trip.bytes * model_.seconds_per_byte;
    const auto hold = [&](const std::vector<Queue*>& queues) {
      for (const Queue* queue : queues) now = std::max(now, queue->free_at);
      for (Queue* queue : queues) queue->serve(now, seconds);
      return now += seconds;
    };
    std::vector<Queue*> path = path_of(trip);
    if (model_.routing != LinearModel::Routing::store_and_forward || path.size() == 1) {
      path.insert(path.end(), {&ranks_[trip.from].out, &ranks_[trip.to].in});
      const double done = hold(path);
      return {done, done};
    }
    const double sent = hold({path.front(), &ranks_[trip.from].out});
    for (std::size_t hop = 1; hop + 1 < path.size(); ++hop) hold({path[hop]});
    return {sent, hold({path.back(), &ranks_[trip.to].in})};
  }

 private:
  std::vector<Queue*> path_of(const Trip& trip) {
    std::vector<Queue*> path;
    int rank = trip.from;
    for (std::size_t index = 0; index < mesh_.size(); ++index) {
      const MeshAxis& axis = mesh_[index];
      const int ahead = axis.position(trip.to) - axis.position(rank);
      const bool forward = axis.wraps ? 2 * wrapped(ahead, axis.extent) <= axis.extent : ahead > 0;
      for (; axis.position(rank) != axis.position(trip.to);
           rank = axis.moved(rank, forward ? 1 : -1))
        path.push_back(&links_[2 * (rank * mesh_.size() + index) + (forward ? 1 : 0)]);
    }
    return path;
  }

  LinearModel model_;
  Mesh mesh_;
  std::vector<Port> ranks_;
  std::vector<Queue> links_;
};

}  // namespace

double seconds_on(const Traffic& traffic, const Network& network) {
  LevelledLinks links(network);
  return traffic.seconds(links);
}

double seconds_on(const Traffic& traffic, const LinearModel& model, const CartesianNaming& torus) {
  LinearLinks links(model, torus);
  return traffic.seconds(links);
}

}  // namespace cartwright::detail
