#pragma once

#include <cartwright/detail/mpi_messages.hpp>
#include <cartwright/detail/reduction.hpp>

#include <mpi.h>

#include <array>
#include <bit>
#include <cstddef>

namespace cartwright::detail {

inline MPI_Datatype mpi_type(ScalarType type) {
  if (type.kind == ScalarType::Kind::floating) return type.bytes == 4 ? MPI_FLOAT : MPI_DOUBLE;
  static const std::array signed_types{MPI_INT8_T, MPI_INT16_T, MPI_INT32_T, MPI_INT64_T};
  static const std::array unsigned_types{MPI_UINT8_T, MPI_UINT16_T, MPI_UINT32_T, MPI_UINT64_T};
  const int width = std::countr_zero(static_cast<unsigned>(type.bytes));
  return (type.kind == ScalarType::Kind::signed_integer ? signed_types : unsigned_types)[width];
}

inline MPI_Op mpi_op(OpCode code) {
  static const std::array ops{MPI_SUM, MPI_PROD, MPI_MIN, MPI_MAX, MPI_LAND,
                              MPI_LOR, MPI_BAND, MPI_BOR, MPI_BXOR};
  return ops[static_cast<std::size_t>(code)];
}

/// Open MPI 4.1 saturates sums of 8 and 16 bits in its vector loops and wraps them in the rest.
/// Cray's MPICH has releases without MPI_LONG_DOUBLE.
inline bool mpi_can_do(const ReductionKind& kind) {
  return kind.code && kind.scalar.bytes <= 8 &&
         !(kind.code == OpCode::sum && kind.element_bytes <= 2);
}

/// A reduction as MPI takes it. It must outlive the calls that use it.
class MpiReduction {
 public:
  explicit MpiReduction(const Reduction& reduction);
  MpiReduction(const MpiReduction&) = delete;
  MpiReduction& operator=(const MpiReduction&) = delete;
  ~MpiReduction();

  [[nodiscard]] MPI_Datatype type() const { return type_; }
  [[nodiscard]] MPI_Op op() const { return op_; }

 private:
  Reduction reduction_;
  bool is_ours_;
  MPI_Datatype type_ = MPI_DATATYPE_NULL;
  MPI_Op op_ = MPI_OP_NULL;
};

}  // namespace cartwright::detail
