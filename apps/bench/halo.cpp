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

/// Makes the variants at one size, and the memory that they share when the first one needs it.
/// The plain MPI ones have the array that such a program would have: a field's rows are padded.
class HaloVariants {
 public:
  HaloVariants(Communicator world, RankGrid ranks, int cells)
      : world_(std::move(world)), ranks_(std::move(ranks)), cells_(cells) {}

  Variant operator()(const std::string& name) {
    if (name == "mpi") return exchange_with_datatypes(world_.handle(), ranks_, plain_block());
    if (name == "packed") return exchange_packed(world_.handle(), ranks_, plain_block());
    if (name == "messages") {
      return by_default(
          std::make_shared<FieldPayload>(world_.with_shared_memory(false), ranks_, cells_));
    }
    if (!field_) field_ = std::make_shared<FieldPayload>(world_, ranks_, cells_);
    if (name == "auto") return by_default(field_);
    const Field<double>& field = field_->field();
    const HaloPlan plan(field.grid(), {.stencil = ranks_.stencil, .algorithm = name});
    return {field_, in_a_loop([field, plan] { exchange_halo(field, plan); })};
  }

 private:
  static Variant by_default(const std::shared_ptr<FieldPayload>& payload) {
    return {payload, in_a_loop([field = payload->field()] { exchange_halo(field); })};
  }

  const std::shared_ptr<HaloBlock>& plain_block() {
    if (!block_) {
      block_ = std::make_shared<HaloBlock>(ranks_, ranks_.naming.coords(world_.rank()), cells_);
    }
    return block_;
  }

  Communicator world_;
  RankGrid ranks_;
  int cells_;
  std::shared_ptr<FieldPayload> field_;
  std::shared_ptr<HaloBlock> block_;
};

class Halo : public Benchmark {
 public:
  Halo(Communicator world, const Options& options)
      : world_(std::move(world)),
        ranks_(world_.size(), options),
        variants_(static_cast<int>(options.variants.size())) {}

  [[nodiscard]] std::string title() const override {
    return fmt::format("{}; one double a cell", ranks_.describe());
  }
  [[nodiscard]] std::vector<std::int64_t> default_sizes() const override { return {16, 64, 128}; }

  void check_size(std::int64_t cells) const override {
    const int fewest = ranks_.stencil.radius();
    const int most = max_cells_per_axis / std::ranges::max(ranks_.naming.dims());
    if (cells >= fewest && cells <= most) return;
    throw InputError(fmt::format("--cells {}: {} takes {} to {} cells a side", cells,
                                 ranks_.describe(), fewest, most));
  }

  /// At most two fields, the plain array and one for checking, and each variant's messages.
  [[nodiscard]] double memory(std::int64_t cells) const override {
    const auto side = static_cast<double>(cells);
    const double whole = std::pow(side + 2 * ranks_.stencil.radius(), dimension());
    const double ghosts = whole - std::pow(side, dimension());
    return sizeof(double) * (std::min(variants_ + 1, 4) * whole + 4 * variants_ * ghosts);
  }

  [[nodiscard]] Trial set_up(std::int64_t cells) const override {
    const std::vector shape(dimension(), static_cast<int>(cells));
    std::int64_t bytes = sizeof(double);
    for (const int extent : shape) bytes *= extent;
    return {format_extents(shape), bytes, HaloVariants(world_, ranks_, shape.front())};
  }

 private:
  [[nodiscard]] int dimension() const { return ranks_.naming.dimension(); }

  Communicator world_;
  RankGrid ranks_;
  int variants_;
};

}  // namespace

CatalogEntry halo_entry() {
  return {.name = "halo",
          .summary = "a field's halo, against MPI_Neighbor_alltoallw and packing by hand",
          .variants = {"auto", "direct", "combining", "messages", "packed", "mpi"},
          .size_option = "--cells",
          .other_options = {"--stencil", "--dimension", "--periodic"},
          .make = construct<Halo>};
}

}  // namespace cartwright::bench
