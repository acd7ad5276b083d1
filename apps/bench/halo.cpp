#include <cartwright/error.hpp>
#include <cartwright/grid/cell_bytes.hpp>
#include <cartwright/grid/halo.hpp>
#include <cartwright/text.hpp>

#include "bench/catalog.hpp"
#include "bench/halo_by_hand.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace cartwright::bench {
namespace {

GridSpec grid_spec(const RankGrid& ranks, int cells) {
  GridSpec spec{.cells = ranks.naming.dims(),
                .stencil = ranks.stencil,
                .periodic = ranks.naming.periods(),
                .dims = ranks.naming.dims()};
  for (int& extent : spec.cells) extent *= cells;
  return spec;
}

/// A field on a grid of its own. It is written and checked through a HaloBlock.
class FieldPayload : public Payload {
 public:
  FieldPayload(const Communicator& comm, const RankGrid& ranks, int cells)
      : ranks_(ranks), cells_(cells), field_("halo", Grid(comm, grid_spec(ranks, cells))) {}

  [[nodiscard]] const Field<double>& field() const { return field_; }

  void prepare(int stamp) override {
    HaloBlock block = make_block();
    block.prepare(stamp);
    set_cells(field_, block.whole(), block.bytes());
  }

  [[nodiscard]] bool is_right(int stamp) const override {
    HaloBlock block = make_block();
    cell_reader(field_)(block.whole(), block.bytes());
    return block.is_right(stamp);
  }

 private:
  [[nodiscard]] HaloBlock make_block() const {
    return {ranks_, field_.grid().comm().coords(), cells_};
  }

  RankGrid ranks_;
  int cells_;
  Field<double> field_;
};

/// The variants share their memory, which is made when the first one needs it. The plain MPI ones
/// have the array that such a program would have: a field's rows are padded.
Trial halo_trial(const Communicator& world, const RankGrid& ranks, int cells) {
  std::shared_ptr<HaloBlock> block;
  std::shared_ptr<FieldPayload> usual;
  auto make_variant = [=](const std::string& name) mutable -> Variant {
    if (name == "mpi" || name == "packed") {
      if (!block)
        block = std::make_shared<HaloBlock>(ranks, ranks.naming.coords(world.rank()), cells);
      return (name == "mpi" ? exchange_with_datatypes : exchange_packed)(world.handle(), block);
    }
    if (name == "messages") {
      const auto own =
          std::make_shared<FieldPayload>(world.with_shared_memory(false), ranks, cells);
      return {own, in_a_loop([field = own->field()] { exchange_halo(field); })};
    }
    if (!usual) usual = std::make_shared<FieldPayload>(world, ranks, cells);
    const Field<double>& field = usual->field();
    if (name == "auto") return {usual, in_a_loop([field] { exchange_halo(field); })};
    const HaloPlan plan(field.grid(), {.stencil = ranks.stencil, .algorithm = name});
    return {usual, in_a_loop([field, plan] { exchange_halo(field, plan); })};
  };
  const std::vector shape(ranks.naming.dimension(), cells);
  std::int64_t bytes = sizeof(double);
  for (const int extent : shape) bytes *= extent;
  return {format_extents(shape), bytes, make_variant};
}

}  // namespace

Benchmark halo_benchmark(const Communicator& world, const Options& options) {
  const RankGrid ranks(world.size(), options);
  const int radius = ranks.stencil.radius();
  // At most two fields, the plain array and one for checking, and each variant's messages.
  const auto memory = [=, variants = static_cast<int>(options.variants.size())](double cells) {
    const double whole = std::pow(cells + 2 * radius, ranks.naming.dimension());
    const double ghosts = whole - std::pow(cells, ranks.naming.dimension());
    return sizeof(double) * (std::min(variants + 1, 4) * whole + 4 * variants * ghosts);
  };
  const auto check_size = [=](std::int64_t cells) {
    const int most = max_cells_per_axis / std::ranges::max(ranks.naming.dims());
    if (cells >= radius && cells <= most) return;
    throw InputError(fmt::format("--cells {}: {} takes {} to {} cells a side", cells,
                                 ranks.describe(), radius, most));
  };
  return {.title = fmt::format("{}; one double a cell", ranks.describe()),
          .default_sizes = {16, 64, 128},
          .memory = memory,
          .set_up = std::bind_front(halo_trial, world, ranks),
          .check_size = check_size};
}

}  // namespace cartwright::bench
