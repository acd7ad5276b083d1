#include "euler_cell.hpp"
#include "state.hpp"

#include <cartwright/grid/sweep.hpp>

namespace cartwright::detail {
namespace {

constexpr auto strip_of_ones = [] {
  std::array<double, longest_strip> ones{};
  ones.fill(1);
  return ones;
}();

/// What a step of a problem with materials or a source works on.
struct EulerOperands {
  Buffered temperature;
  Buffered coefficients;  // if there are several materials
  Buffered source;        // if it comes from a field
  OneOutput<double> out;
  double size;
  std::int64_t step;
};

/// For a GPU.
template <int Dimension, bool Cubic>
struct EulerCell {
  EulerOperands on;
  Point conductance;  // of a lone material
  double gain;
  bool has_formula;
  GridExpression::Kernel formula;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(Cell cell) const {
    const MixedCells<Dimension, Cubic> mixed{on.temperature, on.coefficients, on.size};
    const bool is_mixed = on.coefficients.data != nullptr;
    const Point weights{gain * conductance.x, gain * conductance.y, gain * conductance.z};
    const double conducted =
        is_mixed ? mixed(cell, 0, 0) : EvenStep<Dimension, Cubic>{weights}(on.temperature.at(cell));
    if (!has_formula && on.source.data == nullptr) return conducted;
    return conducted + (is_mixed ? mixed.gain_at(cell) : gain) *
                           (has_formula ? formula(cell, on.step) : on.source.at(cell)());
  }
};

/// For a CPU: each piece of a row by its own loop, with the source where that is not 0.
template <int Dimension, bool Cubic, class Width>
class EulerRows {
 public:
  EulerRows(const HeatState& state, const EulerOperands& on, const Box& box)
      : on_(on),
        pieces_(*state.pieces),
        source_(state.source ? &*state.source : nullptr),
        is_owned_(intersection(box, state.grid.owned()) == box) {}

  /// The row has at most `longest_strip` cells.
  CARTWRIGHT_FLATTENED void update(int begin, int end, int y, int z, int planes, int way,
                                   StripScratch (&scratch)[2]) const {
    Strip strips[2];
    for (int i = 0; source_ != nullptr && i < planes; ++i)
      strips[i] = strip_at({begin, y, z + i}, end, scratch[i]);
    if (Dimension == 3 && planes == 2 && &row(y, z) == &row(y, z + 1))
      return update_planes < Dimension == 3 ? 2 : 1 > (begin, end, y, z, strips);
    for (int i = 0; i < planes; ++i) {
      const int plane = way > 0 ? i : planes - 1 - i;
      update_planes<1>(begin, end, y, z + plane, strips + plane);
    }
  }

 private:
  [[nodiscard]] const std::vector<RowPiece>& row(int y, int z) const {
    return is_owned_ ? pieces_.of_row(y, z) : pieces_.of_any_row();
  }

  [[nodiscard]] MixedCells<Dimension, Cubic> mixed() const {
    return {on_.temperature, on_.coefficients, on_.size};
  }

  template <class Visit>
  CARTWRIGHT_FLATTENED void for_each_piece(int begin, int end, int y, int z,
                                           const Visit& visit) const {
    for (const RowPiece* piece = row(y, z).data(); begin < end; ++piece) {
      if (piece->end <= begin) continue;
      const int stop = std::min(end, piece->end);
      visit(*piece, std::exchange(begin, stop), stop);
    }
  }

  template <int Planes, class Cells>
  CARTWRIGHT_FLATTENED void store(const Cells& cells, int begin, int end, int y, int z) const {
    if (end - begin >= line_of<double>)
      return store_lines<Planes>(Width{}, on_.out, cells, begin, end, y, z);
    for (int x = begin; x < end; ++x) {
      const double first = cells({x, y, z}, 0, 0);
      if constexpr (Planes == 2) on_.out({x, y, z + 1}) = cells({x, y, z}, 0, 1);
      on_.out({x, y, z}) = first;
    }
  }

  template <int Planes>
  CARTWRIGHT_FLATTENED void update_planes(int begin, int end, int y, int z,
                                          const Strip* strips) const {
    const Strip& lower = strips[0];
    const Strip& upper = strips[Planes - 1];
    for_each_piece(begin, end, y, z,
                   [&](const RowPiece& piece, int from, int to) CARTWRIGHT_FLATTENED_LAMBDA {
                     const double gain = on_.size * piece.inverse_capacity;
                     const auto [kx, ky, kz] = piece.conductance;
                     const EvenCells<Dimension, Cubic> even{on_.temperature,
                                                            {{gain * kx, gain * ky, gain * kz}}};
                     const auto fills = [&](const Strip& strip) {
                       return strip.begin <= from && strip.end >= to;
                     };
                     if (piece.is_mixed) {
                       store<Planes>(mixed(), from, to, y, z);
                     } else if (fills(lower) && fills(upper) && to - from >= line_of<double>) {
                       const HeatedCells<Dimension, Cubic> cells{
                           even,
                           gain,
                           {lower.factor, upper.factor},
                           {values_from(from, lower), values_from(from, upper)}};
                       return store_lines<Planes>(Width{}, on_.out, cells, from, to, y, z);
                     } else {
                       store<Planes>(even, from, to, y, z);
                     }
                     for (int i = 0; i < Planes; ++i)
                       heat(piece, strips[i], {std::max(from, strips[i].begin), y, z + i},
                            std::min(to, strips[i].end));
                   });
  }

  static const double* values_from(int x, const Strip& strip) {
    return strip.values != nullptr ? strip.values + (x - strip.begin) : strip_of_ones.data();
  }

  [[nodiscard]] Strip strip_at(Cell first, int end, StripScratch& scratch) const {
    if (on_.source.data == nullptr) return source_->direct()->strip(first, end, on_.step, scratch);
    if (is_owned_) {
      const auto [from, to] = source_->support(first.y, first.z);
      first.x = std::max(first.x, from);
      end = std::min(end, to);
    }
    return {first.x, end, 1, on_.source.at(first).base};
  }

  CARTWRIGHT_FLATTENED void heat(const RowPiece& piece, const Strip& strip, Cell first,
                                 int end) const {
    if (first.x >= end) return;
    double* const out = &on_.out(first);
    const double* const values = values_from(first.x, strip);
    const double factor = strip.factor;
    const double gain = on_.size * piece.inverse_capacity;
    if (piece.is_mixed) {
      for (int i = 0; i < end - first.x; ++i)
        out[i] += mixed().gain_at({first.x + i, first.y, first.z}) * (factor * values[i]);
    } else {
#pragma omp simd
      for (int i = 0; i < end - first.x; ++i) out[i] += gain * (factor * values[i]);
    }
  }

  const EulerOperands& on_;
  const RowPieces& pieces_;
  const HeatSource* source_;
  bool is_owned_;  // else a deep halo has this rank repeat another's cells
};

template <int Dimension, bool Cubic>
struct EulerSlab {
  template <class Width>
  CARTWRIGHT_FLATTENED static void run(Width /*width*/, const HeatState* state,
                                       const EulerOperands& on, const Box& box,
                                       const LoopTuning& tuning) {
    const EulerRows<Dimension, Cubic, Width> rows(*state, on, box);
    StripScratch scratch[2];
    walk_rows(box, tuning, 2,
              [&](int begin, int end, int y, int z, int planes) CARTWRIGHT_FLATTENED_LAMBDA {
                for (int stop = 0; begin < end; begin = stop) {
                  stop =
                      end - begin > longest_strip ? begin + longest_strip - line_of<double> : end;
                  rows.update(begin, stop, y, z, planes, tuning.way.z, scratch);
                }
              });
  }
};

template <int Dimension, bool Cubic>
void update_cells(const HeatState& state, const EulerOperands& on, const Box& box,
                  const LoopTuning& tuning) {
  constexpr const char* label = "cartwright::heat::forward_euler";
  if constexpr (on_gpu) {
    const GridExpression* formula = state.source ? state.source->direct() : nullptr;
    store_cells(
        label, box, on.out,
        EulerCell<Dimension, Cubic>{
            on, state.medium.conductance(), on.size * (1 / state.medium.capacity().uniform),
            formula != nullptr, formula != nullptr ? formula->kernel() : GridExpression::Kernel{}},
        tuning);
  } else if (!box.empty()) {
    on_slabs(label, box, tuning.in_a_kernel ? 1 : threads_for(box),
             [&](const Box& slab, int /*thread*/) {
               with_widest_vectors<EulerSlab<Dimension, Cubic>>(&state, on, slab, tuning);
             });
  }
}

template <int Dimension, bool Cubic>
struct PlainStep {
  EvenStep<Dimension, Cubic> step;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(Near<double> u) const { return step(u); }
};

template <int Dimension, bool Cubic>
void take_euler_steps_in(const HeatState& state, std::int64_t count, double size) {
  const std::optional<Field<double>>& coefficients = state.medium.coefficients();
  if (!coefficients && !state.source) {
    const Point weights = size * (1 / state.medium.capacity().uniform) * state.medium.conductance();
    return iterate(state.temperature, count, pure(PlainStep<Dimension, Cubic>{{weights}}));
  }
  StageState stage{.outputs = {{state.temperature}},
                   .inputs = {as_input(state.temperature)},
                   .update = {},
                   .read_shares = {1},
                   .has_flat_loops = on_gpu};
  if (coefficients) {
    stage.inputs.push_back(exchanged(*coefficients));
    stage.read_shares.push_back(on_gpu ? 1 : state.pieces->mixed_share());
  }
  const bool has_formula = state.source && state.source->direct() != nullptr;
  const bool has_field = state.source && !has_formula;
  if (has_field) {
    stage.inputs.push_back(pointwise(state.source->field()));
    stage.read_shares.push_back(state.source->supported_share());
  }
  if (!has_formula)
    stage.fingerprint = fingerprint_of(pure(PlainStep<Dimension, Cubic>{{{size, size, size}}}));
  stage.update = [&](const KernelOperands& operands, const Box& box, const LoopTuning& tuning) {
    const auto buffer_of = [](const Source& source, bool is_there = true) {
      return is_there ? Buffered{static_cast<const double*>(source.data), source.layout}
                      : Buffered{};
    };
    const std::span<const Source> in = operands.sources;
    update_cells<Dimension, Cubic>(
        state,
        {buffer_of(in[0]), coefficients ? buffer_of(in[1]) : Buffered{},
         buffer_of(in.back(), has_field), OneOutput<double>(operands.targets[0]), size, in[0].step},
        box, tuning);
  };
  run_replacing(std::move(stage), count, 1);
}

}  // namespace

void HeatState::take_euler_steps(std::int64_t count, double size) const {
  const bool is_cubic = has_cubic_cells(grid);
  const auto take = grid.dimension() == 1 ? take_euler_steps_in<1, false>
                    : grid.dimension() == 2
                        ? (is_cubic ? take_euler_steps_in<2, true> : take_euler_steps_in<2, false>)
                        : (is_cubic ? take_euler_steps_in<3, true> : take_euler_steps_in<3, false>);
  take(*this, count, size);
}

}  // namespace cartwright::detail
