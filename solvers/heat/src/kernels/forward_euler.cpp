#include "source_rows.hpp"
#include "state.hpp"

#include <cartwright/grid/sweep.hpp>

namespace cartwright::detail {
namespace {

/// What a step of a problem with materials or a source works on.
struct EulerOperands {
  Buffered temperature;
  Buffered coefficients;  // if there are several materials
  OneOutput<double> out;
  double size;
  std::int64_t step;
  bool has_voids_already;  // `out` has their values, which never change
};

/// For a GPU.
template <int Dimension, bool Cubic>
struct EulerCell {
  EulerOperands on;
  Point conductance;  // of a lone material
  double gain;
  SourceCells source;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(Cell cell) const {
    const MixedCells<Dimension, Cubic> mixed{on.temperature, on.coefficients, on.size};
    const bool is_mixed = on.coefficients.data != nullptr;
    const Point weights{gain * conductance.x, gain * conductance.y, gain * conductance.z};
    const double conducted =
        is_mixed ? mixed(cell, 0, 0) : EvenStep<Dimension, Cubic>{weights}(on.temperature.at(cell));
    if (!source.is_there()) return conducted;
    return conducted + (is_mixed ? mixed.gain_at(cell) : gain) * source(cell);
  }
};

/// For a CPU: each piece of a row by its own loop, with the source where that is not 0.
template <int Dimension, bool Cubic, class Width>
class EulerRows {
 public:
  EulerRows(const HeatState& state, const EulerOperands& on, const SourceRows& source,
            const Box& box)
      : on_(on),
        pieces_(*state.pieces),
        source_(source),
        is_owned_(intersection(box, state.grid.owned()) == box) {}

  /// The row has at most `longest_strip` cells.
  CARTWRIGHT_FLATTENED void update(int begin, int end, int y, int z, int planes, int way,
                                   StripScratch (&scratch)[2]) const {
    Strip strips[2];
    for (int i = 0; source_.source != nullptr && i < planes; ++i)
      strips[i] = source_.strip({begin, y, z + i}, end, is_owned_, scratch[i]);
    if constexpr (Dimension == 3) {
      if (planes == 2 && &row(y, z) == &row(y, z + 1))
        return update_planes<2>(begin, end, y, z, strips);
    }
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
    RowPieces::for_each(
        row(y, z), begin, end,
        [&](const RowPiece& piece, int from, int to) CARTWRIGHT_FLATTENED_LAMBDA {
          if (piece.is_void() && on_.has_voids_already) return;
          if (piece.is_void()) return store<Planes>(KeptCells{on_.temperature}, from, to, y, z);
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
                {SourceRows::values_from(from, lower), SourceRows::values_from(from, upper)}};
            return store_lines<Planes>(Width{}, on_.out, cells, from, to, y, z);
          } else {
            store<Planes>(even, from, to, y, z);
          }
          for (int i = 0; i < Planes; ++i)
            heat(piece, strips[i], {std::max(from, strips[i].begin), y, z + i},
                 std::min(to, strips[i].end));
        });
  }

  CARTWRIGHT_FLATTENED void heat(const RowPiece& piece, const Strip& strip, Cell first,
                                 int end) const {
    if (first.x >= end) return;
    double* const out = &on_.out(first);
    const double* const values = SourceRows::values_from(first.x, strip);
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
  const SourceRows& source_;
  bool is_owned_;  // else a deep halo has this rank repeat another's cells
};

template <int Dimension, bool Cubic>
struct EulerSlab {
  template <class Width>
  CARTWRIGHT_FLATTENED static void run(Width /*width*/, const HeatState* state,
                                       const EulerOperands& on, const SourceRows& source,
                                       const Box& box, const LoopTuning& tuning) {
    const EulerRows<Dimension, Cubic, Width> rows(*state, on, source, box);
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

/// The voids' surfaces act at the temperature after the step, so that they do not limit it.
struct VoidStep {
  EulerOperands on;
  int dimension;
  Box box;

  KOKKOS_INLINE_FUNCTION void operator()(const VoidCells& voids, int site) const {
    const Cell cell = voids.cell_of(site);
    if (!box.contains(cell)) return;
    const double gain = on.size * on.coefficients.at(cell).along(0, 0, dimension);
    double change = 0;
    for (int i = 0; i < (voids.radiate ? 3 : 1); ++i) {
      const SurfaceExchange exchange = voids.exchange_at(site, on.out(cell) + change, on.step);
      change += (gain * exchange.flux - change) / (1 + gain * exchange.conductance);
    }
    on.out(cell) += change;
  }
};

void exchange_with_voids(const Voids& voids, const VoidStep& step) {
  if constexpr (on_gpu) {
    const VoidCells& cells = voids.cells();
    for_each_item(
        "cartwright::heat::void_step", cells.starts, KOKKOS_LAMBDA(std::int64_t end) {
          if (end > 0) step(cells, static_cast<int>(end - 1));
        });
  } else {
    for (int z = step.box.begin.z; z < step.box.end.z; ++z) {
      for (int y = step.box.begin.y; y < step.box.end.y; ++y) {
        const auto [first, end] = voids.sites_in({step.box.begin.x, y, z}, step.box.end.x);
        for (int site = first; site < end; ++site) step(voids.cells(), site);
      }
    }
  }
}

template <int Dimension, bool Cubic>
void update_cells(const HeatState& state, const EulerOperands& on, const SourceRows& source,
                  const Box& box, const LoopTuning& tuning) {
  constexpr const char* label = "cartwright::heat::forward_euler";
  const Voids* voids = state.active_voids();
  if constexpr (on_gpu) {
    store_cells(label, box, on.out,
                EulerCell<Dimension, Cubic>{on, state.medium.conductance(),
                                            on.size * (1 / state.medium.capacity().uniform),
                                            source.cells()},
                tuning);
    if (voids != nullptr) exchange_with_voids(*voids, {on, Dimension, box});
  } else if (!box.empty()) {
    on_slabs(label, box, tuning.in_a_kernel ? 1 : threads_for(box),
             [&](const Box& slab, int /*thread*/) {
               with_widest_vectors<EulerSlab<Dimension, Cubic>>(&state, on, source, slab, tuning);
               if (voids != nullptr) exchange_with_voids(*voids, {on, Dimension, slab});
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
                   .read_shares = {1}};
  if (coefficients) {
    stage.inputs.push_back(exchanged(*coefficients));
    stage.read_shares.push_back(on_gpu ? 1 : state.pieces->mixed_share());
  }
  SourceRows::add_input(stage, state.source);
  if ((!state.source || state.source->direct() == nullptr) && state.active_voids() == nullptr)
    stage.fingerprint = fingerprint_of(pure(PlainStep<Dimension, Cubic>{{{size, size, size}}}));
  const std::int64_t first_step = state.temperature.step();
  stage.update = [&](const KernelOperands& operands, const Box& box, const LoopTuning& tuning) {
    const std::span<const Source> in = operands.sources;
    // Two buffers take turns, and the first step has filled the second.
    const bool has_voids_already =
        in[0].step > first_step && state.temperature.last_blocking().in_place == false;
    update_cells<Dimension, Cubic>(
        state,
        {buffer_of(in[0]), coefficients ? buffer_of(in[1]) : Buffered{},
         OneOutput<double>(operands.targets[0]), size, in[0].step, has_voids_already},
        SourceRows::of(state.source, in), box, tuning);
  };
  run_replacing(std::move(stage), count, 1);
}

}  // namespace

void HeatState::apply_blocking() const {
  if (blocking.in_place || !pieces || pieces->void_share() <= void_share_worth_skipping) return;
  Blocking in_two_buffers = blocking;
  in_two_buffers.in_place = false;
  temperature.set_blocking(in_two_buffers);
}

void HeatState::take_euler_steps(std::int64_t count, double size) const {
  const bool is_cubic = has_cubic_cells(medium);
  const auto take = grid.dimension() == 1 ? take_euler_steps_in<1, false>
                    : grid.dimension() == 2
                        ? (is_cubic ? take_euler_steps_in<2, true> : take_euler_steps_in<2, false>)
                        : (is_cubic ? take_euler_steps_in<3, true> : take_euler_steps_in<3, false>);
  take(*this, count, size);
}

}  // namespace cartwright::detail
