#include "term_kernel.hpp"

#include <cartwright/error.hpp>
#include <cartwright/grid/reduce.hpp>

#include "machine/row_run.hpp"

#include <fmt/format.h>

namespace cartwright::detail {
namespace {

constexpr const char* term_label = "cartwright::terms::kernel";

/// All that a GPU's thread needs. It must fit in the 4 KB of a launch's arguments.
class CellKernel {
 public:
  static constexpr int most_fields = 64;

  CellKernel(const CellCode& code, const LeafValues& leaves, const KernelOperands& operands)
      : code_(code), leaves_(leaves), outputs_(operands.sources.size()) {
    leaves_.start = operands.start;
    Values<const double>* next = fields_;
    for (const Source& source : operands.sources)
      *next++ = {static_cast<const double*>(source.data), source.layout};
    for (const Target& target : operands.targets)
      *next++ = {static_cast<const double*>(target.data), target.layout};
    stores_ = !operands.targets.empty();
  }

  /// Returns the last result.
  KOKKOS_INLINE_FUNCTION double operator()(Cell cell) const {
    Streams streams{*this, cell};
    run_cell(code_.program, streams);
    return streams.last;
  }

 private:
  struct Streams {
    const CellKernel& kernel;
    Cell cell;
    double last = 0;

    [[nodiscard]] KOKKOS_INLINE_FUNCTION double load(Slot place) const {
      const Leaf& leaf = kernel.code_.streams[place.stream];
      if (leaf.kind != Leaf::Kind::input) return kernel.leaves_(leaf, cell);
      const auto& [data, layout] = kernel.fields_[leaf.index];
      return data[layout.index(cell, leaf.component) +
                  layout.distance(place.offset, leaf.offset.y, leaf.offset.z)];
    }

    KOKKOS_INLINE_FUNCTION void store(int stream, double value) {
      last = value;
      if (!kernel.stores_) return;
      const Leaf& leaf = kernel.code_.streams[stream];
      const auto& [data, layout] = kernel.fields_[kernel.outputs_ + leaf.index];
      // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast)
      const_cast<double*>(data)[layout.index(cell, leaf.component)] = value;
    }
  };

  CellCode code_;
  LeafValues leaves_;
  Values<const double> fields_[most_fields] = {};
  std::size_t outputs_;  // where they begin among the fields
  bool stores_;
};

}  // namespace

/// Runs the program on rows of one call, on this thread.
class TermKernel::Rows {
 public:
  /// The most cells at once, for the streams that are no fields.
  static constexpr int longest = 16 * widest_strip;

  Rows(const TermKernel& kernel, const KernelOperands& operands)
      : kernel_(kernel), leaves_(kernel.leaves_), run_(kernel.rows_), memory_(thread_memory()) {
    leaves_.start = operands.start;
    run_.prepare(kernel.rows_.for_call, [&](int i) { return leaves_(kernel.givens_[i], {}); });
    memory_.streams.resize(kernel.streams_.size());
    memory_.computed.clear();
    for (int i = 1; i < std::ssize(kernel.streams_); ++i) {
      const Leaf& leaf = kernel.streams_[i];
      if (leaf.kind == Leaf::Kind::input) {
        aim_at(i, operands.sources[leaf.index].data, operands.sources[leaf.index].layout);
      } else if (leaf.kind == Leaf::Kind::output && !operands.targets.empty()) {
        aim_at(i, operands.targets[leaf.index].data, operands.targets[leaf.index].layout);
      } else {
        memory_.streams[i] = {};
        memory_.computed.push_back(i);
      }
    }
    if (memory_.buffers.size() < memory_.computed.size())
      memory_.buffers.resize(memory_.computed.size());
  }

  void run(Cell first, int end) {
    run_.prepare(kernel_.rows_.for_row, [&](int i) { return leaves_(kernel_.givens_[i], first); });
    for (int cells = 0; first.x < end; first.x += cells) {
      cells = memory_.computed.empty() ? end - first.x : std::min(end - first.x, longest);
      for (int i = 1; i < kernel_.rows_.streams; ++i) {
        const auto& [data, layout] = memory_.streams[i];
        if (data != nullptr) run_.aim(i, data + layout.index(first));
      }
      if (!memory_.computed.empty()) compute_streams(first, cells);
      run_.run(cells);
    }
  }

  /// Without outputs: the results of the last row, which had at most `longest` cells.
  [[nodiscard]] const double* results() const {
    return memory_.buffers[memory_.computed.size() - 1].values;
  }

 private:
  struct alignas(cache_line_bytes) Buffer {
    double values[longest];
  };

  struct ThreadMemory {
    std::vector<Values<const double>> streams;
    std::vector<int> computed;
    std::vector<Buffer> buffers;
  };

  static ThreadMemory& thread_memory() {
    thread_local ThreadMemory memory;
    return memory;
  }

  void aim_at(int stream, const void* data, Layout layout) {
    const Leaf& leaf = kernel_.streams_[stream];
    layout.shift = layout.index(leaf.offset, leaf.component);
    memory_.streams[stream] = {static_cast<const double*>(data), layout};
  }

  void compute_streams(Cell first, int cells) {
    const bool has_moved = std::exchange(span_, {first.x, cells}) != std::pair(first.x, cells);
    for (std::size_t i = 0; i < memory_.computed.size(); ++i) {
      const Leaf& leaf = kernel_.streams_[memory_.computed[i]];
      double* values = memory_.buffers[i].values;
      run_.aim(memory_.computed[i], values);
      const bool is_of_x = leaf.kind <= Leaf::Kind::cell_index;
      if (leaf.kind == Leaf::Kind::output || (is_of_x && !has_moved)) continue;
      for (int x = 0; x < cells; ++x) values[x] = leaves_(leaf, {first.x + x, first.y, first.z});
    }
  }

  const TermKernel& kernel_;
  LeafValues leaves_;
  RowRun run_;
  ThreadMemory& memory_;
  std::pair<int, int> span_ = {};  // along x, of the buffers' values
};

TermKernel::TermKernel(const Lowering& lowering, std::vector<Term> terms, const Grid& grid)
    : terms_(std::move(terms)),
      leaves_(LeafValues::of(grid)),
      streams_(lowering.streams()),
      givens_(lowering.givens()) {
  if (!on_gpu) {
    rows_ = lowering.program();
    return;
  }
  cells_.emplace(lowering);
  const auto count = [&](Leaf::Kind kind) {
    std::uint32_t fields = 0;
    for (const Leaf& leaf : streams_)
      fields = std::max(fields, leaf.kind == kind ? leaf.index + 1 : 0);
    return fields;
  };
  if (count(Leaf::Kind::input) + count(Leaf::Kind::output) <= CellKernel::most_fields) return;
  throw InputError(
      fmt::format("on a GPU, a stage may read and write {} fields in all; split it into several",
                  CellKernel::most_fields));
}

void TermKernel::update(const KernelOperands& operands, const Box& box,
                        const LoopTuning& tuning) const {
  if (box.empty()) return;
  if constexpr (on_gpu) {
    if (tuning.prepare_rows != nullptr) (*tuning.prepare_rows)(box);
    visit_flat(term_label, box, CellKernel(cells_->for_kernels(), leaves_, operands));
  } else {
    const auto work_off = [&](const Box& slab, int /*thread*/) {
      Rows rows(*this, operands);
      // A row of the second plane finds the first one's in the nearest cache.
      walk_rows(slab, tuning, 2, [&](int begin, int end, int y, int z, int planes) {
        for (int i = 0; i < planes; ++i)
          rows.run({begin, y, z + (tuning.way.z > 0 ? i : planes - 1 - i)}, end);
      });
    };
    on_slabs(term_label, box, tuning.in_a_kernel ? 1 : threads_for(box), work_off);
  }
}

template <class Accumulator>
void TermKernel::accumulate(const KernelOperands& operands, const Box& box,
                            Accumulator& total) const {
  if (box.empty()) return;
  if constexpr (on_gpu) {
    accumulate_flat(term_label, box, CellKernel(cells_->for_kernels(), leaves_, operands), total);
  } else {
    std::vector<Accumulator> partials(threads_for(box));
    on_slabs(term_label, box, static_cast<int>(partials.size()), [&](const Box& slab, int thread) {
      Rows rows(*this, operands);
      walk_rows(slab, {.tile_width = Rows::longest - cache_line_bytes}, 1,
                [&](int begin, int end, int y, int z, int /*planes*/) {
                  rows.run({begin, y, z}, end);
                  const double* results = rows.results();
                  accumulate_rows(
                      {{}, {end - begin, 1, 1}}, [&](Cell cell) { return results[cell.x]; },
                      partials[thread]);
                });
    });
    for (const Accumulator& partial : partials) total.merge(partial);
  }
}

double TermKernel::reduce(OpCode code, StageState stage, const Communicator& comm) const {
  const auto reduce_by = [&](auto total) -> double {
    stage.update = [&](const KernelOperands& operands, const Box& box,
                       const LoopTuning& /*tuning*/) { accumulate(operands, box, total); };
    run_once(stage);
    return total.result(comm);
  };
  return code == OpCode::sum   ? reduce_by(Accumulator<OpCode::sum, double>())
         : code == OpCode::min ? reduce_by(Accumulator<OpCode::min, double>())
                               : reduce_by(Accumulator<OpCode::max, double>());
}

}  // namespace cartwright::detail
