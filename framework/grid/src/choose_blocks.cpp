// One rank chooses for all, so that they cannot disagree. The others only sum their own weights
// over the boxes that it asks for.

#include "choose_blocks.hpp"

#include <cartwright/error.hpp>

#include <exception>
#include <numeric>

namespace cartwright::detail {
namespace {

/// Runs `search` on rank 0, with the sums of all ranks' `own`.
void with_sums_of_all(const Communicator& comm, std::size_t axes, const WorkSums& own,
                      const std::function<void(const WorkSums&)>& search) {
  constexpr int done = -1;
  const auto announce = [&](int question) {
    comm.bcast(question);
    return question;
  };
  const auto answer = [&](Cuts cuts, int question) {
    share_cuts(comm, cuts);
    std::vector<std::int64_t> sums = own(cuts, static_cast<Tally>(question));
    comm.reduce(sums, sums, op::sum);
    return sums;
  };
  if (comm.rank() != 0) {
    for (int question = 0; (question = announce(done)) != done;) answer(Cuts(axes), question);
    return;
  }
  std::exception_ptr failure;
  try {
    search([&](const Cuts& cuts, Tally tally) {
      return answer(cuts, announce(static_cast<int>(tally)));
    });
  } catch (...) {
    failure = std::current_exception();
  }
  announce(done);
  if (failure) std::rethrow_exception(failure);
}

/// The weights of this rank's block among even ones.
CellWeights ask_for_weights(const Communicator& comm, const GridSpec& spec) {
  CellWeights part;
  comm.fail_together([&] {
    const Decomposition even = decompose(spec.cells, spec.stencil, comm.size(), spec.periodic);
    const Box box = block_at(even, even.naming().coords(comm.rank()));
    part = weights_for(box);
    float* weight = part.values.data();
    for (int z = box.begin.z; z < box.end.z; ++z) {
      for (int y = box.begin.y; y < box.end.y; ++y) {
        for (int x = box.begin.x; x < box.end.x; ++x)
          *weight++ = static_cast<float>(spec.weights({x, y, z}));
      }
    }
  });
  return part;
}

}  // namespace

void share_cuts(const Communicator& comm, Cuts& cuts, int root) {
  std::vector<int> counts;
  std::vector<int> all;
  for (const std::vector<int>& along : cuts) {
    counts.push_back(static_cast<int>(along.size()));
    all.insert(all.end(), along.begin(), along.end());
  }
  comm.bcast(counts, root);
  all.resize(std::accumulate(counts.begin(), counts.end(), std::size_t{0}));
  comm.bcast(all, root);
  auto next = all.begin();
  for (std::size_t axis = 0; axis < cuts.size(); next += counts[axis++])
    cuts[axis].assign(next, next + counts[axis]);
}

Box block_at(const Decomposition& blocks, const Coords& coords) {
  Box box{{0, 0, 0}, {1, 1, 1}};
  for (int axis = 0; axis < std::ssize(coords); ++axis) {
    box.begin[axis] = static_cast<int>(blocks.block_begin(axis, coords[axis]));
    box.end[axis] = box.begin[axis] + blocks.block_extent(axis, coords[axis]);
  }
  return box;
}

CellWeights weights_for(const Box& box) {
  return {{box.begin.x, box.begin.y, box.begin.z},
          {box.extent(0), box.extent(1), box.extent(2)},
          std::vector<float>(box.size())};
}

float greatest_weight_of_all(const Communicator& comm, const CellWeights& part, int dimension) {
  float greatest = 0;
  comm.fail_together([&] { greatest = greatest_weight(part, dimension); });
  greatest = comm.allreduce(greatest, op::max);
  require_work(greatest);
  return greatest;
}

Balance choose_blocks(const PlacedRanks& ranks, const GridSpec& spec,
                      std::optional<CellWeights> part, Halos halos) {
  const Communicator comm = ranks.comm().unchecked();
  const std::size_t axes = spec.cells.size();
  const CutRequest request{spec.cells, spec.stencil,   spec.periodic,  spec.dims,
                           spec.cuts,  spec.objective, spec.exchanges, halos};
  if (!part && spec.weights) part = ask_for_weights(comm, spec);
  std::optional<Balance> chosen;
  if (part) {
    const float greatest = greatest_weight_of_all(comm, *part, static_cast<int>(axes));
    const WorkSums own = work_sums(spec.cells, std::move(*part), greatest);
    // The first sums allocate, and no rank may fail while the others wait for its answer.
    comm.fail_together([&] {
      if (comm.size() > 1) own({}, Tally::work);
      if (comm.size() > 1 && halos == Halos::where_work) own({}, Tally::working_cells);
    });
    comm.fail_together([&] {
      with_sums_of_all(comm, axes, own, [&](const WorkSums& work) {
        chosen = balance(request, ranks.machine(), work);
      });
    });
  } else {
    comm.fail_together([&] {
      if (comm.rank() == 0) chosen = balance(request, ranks.machine());
    });
  }
  Cuts cuts = chosen ? chosen->blocks.cuts() : Cuts(axes);
  double imbalance = chosen ? chosen->imbalance : 0;
  share_cuts(comm, cuts);
  comm.bcast(imbalance);
  if (chosen) return *chosen;
  return {{spec.cells, CartesianNaming(dims_of(cuts), spec.periodic), cuts}, imbalance};
}

}  // namespace cartwright::detail
