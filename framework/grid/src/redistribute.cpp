#include <cartwright/grid/redistribute.hpp>

#include <cartwright/error.hpp>

#include "grid_state.hpp"
#include "spread.hpp"

#include <fmt/format.h>

namespace cartwright {
namespace {

using detail::Spread;

/// For each of so many ranks, this rank's cells of `field` that lie in its block of `other`.
template <class AnyBuffer>
std::vector<AnyBuffer> cells_shared(const std::optional<AnyField>& field, const Spread& other,
                                    int ranks) {
  std::vector<AnyBuffer> buffers(ranks);
  if (!field) return buffers;
  for (const auto& [box, holder] : pieces_of(FieldSource(*field).owned(), other))
    buffers[holder] = field->state().values.cells(box);
  return buffers;
}

}  // namespace

void redistribute(const AnyField& from, const AnyField& to) {
  redistribute(from.grid().comm(), from, to);
}

void redistribute(const Communicator& comm, const std::optional<AnyField>& from,
                  const std::optional<AnyField>& to) {
  const Communicator everyone = comm.unchecked();
  const Spread source = detail::find_holders(everyone, from, "redistribute", "from");
  const Spread target = detail::find_holders(everyone, to, "redistribute", "to");
  if (source.summary.describe() != target.summary.describe()) {
    throw InputError(
        fmt::format("redistribute: one field has {}, and the other {}; give both the same",
                    source.summary.describe(), target.summary.describe()));
  }
  // The persistent form leaves out the empty messages.
  Request request =
      everyone.alltoallw_init(cells_shared<ConstBuffer>(from, target, everyone.size()),
                              cells_shared<Buffer>(to, source, everyone.size()));
  request.start();
  request.wait();
  Kokkos::fence();
  if (to) to->state().clock = source.summary.clock;
}

}  // namespace cartwright
