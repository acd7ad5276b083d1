// A pass through a shifting buffer must reach each cell after all that lie behind it along y and z,
// so it cannot leave all rims to the end. Neighbors go opposite ways: at a face where they both
// begin, they take all steps of a shrinking wedge first, and where they both end, of a growing one
// last. That cuts each axis into three zones, and only the middle one of both needs no messages.

#include "blocked_steps.hpp"
#include "levels.hpp"
#include "shifting_buffer.hpp"

#include <algorithm>
#include <atomic>
#include <thread>

namespace cartwright::detail {
namespace {

/// Along y and z: -1 for the wedge where a pass begins, 0 for the middle, 1 for the other wedge.
using Zone = Cell;

/// Its boxes are mirrored within the block, so that the pass runs upwards through them.
class PassInPlace {
 public:
  PassInPlace(const Grid& grid, const Levels& pass, const Tiling& tiling, Cell way,
              bool looks_ahead)
      : grid_(grid),
        pass_(pass),
        tiling_(tiling),
        way_(way),
        owned_(grid.owned()),
        looks_ahead_(looks_ahead) {}

  void run() const {
    for (const Refresh& refresh : pass_.first_refreshes) refresh.walls.fill(owned_);
    for (Exchange& exchange : start_all(pass_.first_refreshes)) exchange.wait();
    for (const int y : {-1, 0, 1}) {
      for (const int z : {-1, 0, 1}) {
        if (y == 0 && z == 0) {
          walk_middle();
        } else if ((y == 0 || has_wedges(1)) && (z == 0 || has_wedges(2))) {
          take_wedge({0, y, z});  // which is empty at a wall, but its exchanges are collective
        }
      }
    }
  }

 private:
  [[nodiscard]] bool has_wedges(int axis) const {
    return tiling_.lag[axis] > 0 && detail::is_open(grid_, axis);
  }

  [[nodiscard]] bool is_open(int axis, int side) const {
    const bool upper = side * way_[axis] > 0;
    return has_wedges(axis) &&
           (grid_.is_periodic(axis) ||
            (upper ? owned_.end[axis] < grid_.domain().end[axis] : owned_.begin[axis] > 0));
  }

  /// Takes a box of the pass to the grid, and back.
  [[nodiscard]] Box mirrored(Box box) const {
    for (const int axis : {1, 2}) {
      const int sum = owned_.begin[axis] + owned_.end[axis];
      if (way_[axis] < 0) box = box.with_range(axis, sum - box.end[axis], sum - box.begin[axis]);
    }
    return box;
  }

  [[nodiscard]] Frustum cells_of(Zone zone) const {
    Frustum cells{owned_, {}};
    for (const int axis : {1, 2}) {
      const int early = is_open(axis, -1) ? tiling_.lag[axis] : 0;
      const int late = is_open(axis, 1) ? tiling_.lag[axis] : 0;
      const int cuts[] = {owned_.begin[axis], owned_.begin[axis] + (pass_.count() - 1) * early,
                          owned_.end[axis], owned_.end[axis]};
      const int drifts[] = {0, -early, -late, 0};
      const int i = zone[axis] + 1;
      cells.first = cells.first.with_range(axis, cuts[i], cuts[i + 1]);
      cells.drift = cells.drift.with_range(axis, drifts[i], drifts[i + 1]);
    }
    return cells;
  }

  void update(int level, const Box& box, Lookahead* lookahead = nullptr) const {
    if (box.empty()) return;
    pass_.levels[level].update(mirrored(box), {.tile_rows = tiling_.rows_at_once,
                                               .in_a_kernel = true,
                                               .way = way_,
                                               .lookahead = lookahead});
  }

  /// Threads take the columns in turn, each behind the one before.
  void walk_middle() const {
    const Tiles tiles(cells_of({}), pass_.count(), tiling_);
    std::vector<std::atomic<int>> done(tiles.columns());
    std::atomic<std::int64_t> next = 0;
    on_threads("cartwright::grid::iterate", threads_for(owned_), [&](int /*thread*/) {
      Lookahead lookahead;
      const UpdateTile update_tile = [&](int level, const Box& box) {
        if (looks_ahead_ && level == 0) aim(lookahead, pass_, tiling_, mirrored(box), way_);
        update(level, box, looks_ahead_ ? &lookahead : nullptr);
      };
      for (std::int64_t column = next++; column < tiles.columns(); column = next++) {
        for (int place = 0; place < tiles.in_a_column(); ++place) {
          while (column > 0 && done[column - 1] <= place) std::this_thread::yield();
          tiles.walk(column, place, update_tile);
          done[column] = place + 1;
        }
      }
    });
  }

  /// Along a face it goes in pieces that stay in the cache, of which all ranks have as many.
  void take_wedge(Zone zone) const {
    const Frustum whole = cells_of(zone);
    if (zone.y != 0 && zone.z != 0) return take_piece(zone, whole);
    const int along = zone.y != 0 ? 2 : 1;
    const int lag = tiling_.lag[along];
    const int skew = pass_.count() * lag;
    const int pieces = std::max(
        1, (grid_.decomposition().thinnest(along) - skew) / std::max(skew + 1, tiling_.size.y));
    const auto cut = [&](std::int64_t i) {
      return whole.first.begin[along] + static_cast<int>(whole.first.extent(along) * i / pieces);
    };
    for (int i = 0; i < pieces; ++i) {
      take_piece(zone, {whole.first.with_range(along, cut(i), cut(i + 1)),
                        whole.drift.with_range(along, i == 0 ? whole.drift.begin[along] : -lag,
                                               i + 1 == pieces ? whole.drift.end[along] : -lag)});
    }
  }

  /// Along one face, the messages travel while the cells behind those at the face are updated.
  void take_piece(Zone zone, const Frustum& cells) const {
    const int axis = zone.y != 0 ? 1 : 2;
    const int side = zone.y != 0 && zone.z != 0 ? 0 : zone[axis];
    const int cut = side < 0 ? owned_.begin[axis] + tiling_.lag[axis]
                             : owned_.end[axis] - side * tiling_.lag[axis];
    const auto before_cut = [&](const Box& box) {
      return box.with_range(axis, box.begin[axis], std::min(box.end[axis], cut));
    };
    const auto after_cut = [&](const Box& box) {
      return box.with_range(axis, std::max(box.begin[axis], cut), box.end[axis]);
    };
    for (int level = 0; level < pass_.count(); ++level) {
      const Box box = cells.at(level);
      Request messages;
      if (side >= 0 && level > 0) messages = send(level, zone, cells.at(level - 1));
      if (side == 0) messages.wait();
      update(level, before_cut(box));
      messages.wait();
      if (side < 0 && level + 1 < pass_.count()) messages = send(level + 1, zone, box);
      update(level, after_cut(box));
      messages.wait();
    }
  }

  /// What `level` reads of the results that the neighbors have beside `along`, the cells of the
  /// level before.
  [[nodiscard]] Request send(int level, Zone zone, Box along) const {
    const Refresh& refresh = pass_.levels[level].arriving.front();
    const HaloState& plan = *refresh.walls.plan;
    const Storage& values = refresh.values;
    for (const int axis : {1, 2}) {  // the ghosts at the walls travel too
      if (zone[axis] != 0) continue;
      if (along.begin[axis] == owned_.begin[axis] && !is_open(axis, -1))
        along.begin[axis] -= owned_.extent(axis);
      if (along.end[axis] == owned_.end[axis] && !is_open(axis, 1))
        along.end[axis] += owned_.extent(axis);
    }
    along = mirrored(along);
    const auto parts_of = [&](const std::vector<HaloRegion>& regions, const Offset& to, int sign) {
      BufferParts parts = values.empty_parts();
      for (auto [box, component] : regions) {
        for (const int axis : {1, 2}) {
          if (to[axis] == 0) {
            box = intersection(box, box.with_range(axis, along.begin[axis], along.end[axis]));
          } else if (sign * to[axis] * way_[axis] != zone[axis]) {
            box = {};
          }
        }
        if (!box.empty())
          parts.pieces.push_back(
              values.piece(box, 0, values.block().components, values.block().order));
      }
      return parts;
    };
    std::vector<ConstBuffer> sent;
    std::vector<Buffer> received;
    for (std::size_t edge = 0; edge < plan.regions.rank_offsets.size(); ++edge) {
      const Offset& to = plan.regions.rank_offsets[edge];
      sent.emplace_back(parts_of(plan.regions.sent[edge], to, 1));
      received.emplace_back(parts_of(plan.regions.received[edge], to, -1));
    }
    return plan.graph.ialltoallw(sent, received);
  }

  const Grid& grid_;
  const Levels& pass_;
  Tiling tiling_;
  Cell way_;
  Box owned_;
  bool looks_ahead_;
};

}  // namespace

void take_steps_in_place(Sequence& sequence, const Workload& work, const BlockingPlan& plan) {
  FieldState& field = sequence.first_field();
  Storage& target = field.spare->state().values;
  const ShiftingBuffer& buffer = make_room(field, work.shift, plan.room);
  sequence.spoil_ghosts();
  const Tiling tiling = tiling_for(field.grid, work, plan);
  take_in_passes(sequence, work.steps, plan.depth, [&](int wanted) {
    const int place = buffer.place_of(field.values);
    const int ahead = static_cast<int>(buffer.frames.size()) - 1 - place;
    const int sign = ahead >= place ? 1 : -1;
    const int depth = std::min(wanted, std::max(ahead, place));
    Levels pass(sequence);
    for (int step = 1; step <= depth; ++step) {
      target = buffer.frames[place + sign * step];
      pass.add(sequence.next());
    }
    target = {};
    const Cell way{1, sign * buffer.way.y, sign * buffer.way.z};
    PassInPlace(field.grid, pass, tiling, way, looks_ahead(field.grid, work)).run();
    return depth;
  });
}

}  // namespace cartwright::detail
