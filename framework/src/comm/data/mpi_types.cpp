#include "comm/data/mpi_types.hpp"

#include "comm/handle.hpp"

#include <array>
#include <bit>

namespace cartwright::detail {
namespace {

MPI_Datatype mpi_type(ScalarType type) {
  if (type.kind == ScalarType::Kind::floating) {
    return type.bytes == 4 ? MPI_FLOAT : type.bytes == 8 ? MPI_DOUBLE : MPI_LONG_DOUBLE;
  }
  const std::array signed_types{MPI_INT8_T, MPI_INT16_T, MPI_INT32_T, MPI_INT64_T};
  const std::array unsigned_types{MPI_UINT8_T, MPI_UINT16_T, MPI_UINT32_T, MPI_UINT64_T};
  const int width = std::countr_zero(static_cast<unsigned>(type.bytes));
  return (type.kind == ScalarType::Kind::signed_integer ? signed_types : unsigned_types).at(width);
}

/// Open MPI 4.1 saturates sums of 8 and 16 bits in its vector loops and wraps them in the rest.
bool mpi_can_do(const ReductionKind& kind) {
  return kind.code && !(kind.code == OpCode::sum && kind.element_bytes <= 2);
}

/// MPI passes a user's function no state, so the reduction hangs on the datatype.
int reduction_key() {
  static const int key = [] {
    int made = MPI_KEYVAL_INVALID;
    MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, MPI_TYPE_NULL_DELETE_FN, &made, nullptr);
    return made;
  }();
  return key;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the signature is MPI's
void apply_reduction(void* left, void* right, int* count, MPI_Datatype* type) {
  const Reduction* reduction = nullptr;
  int found = 0;
  MPI_Type_get_attr(*type, reduction_key(), static_cast<void*>(&reduction), &found);
  reduction->combine(static_cast<const std::byte*>(left), static_cast<std::byte*>(right),
                     *count * reduction->kind->element_bytes);
}

}  // namespace

void MpiBytes::make_type(std::size_t bytes) {
  MPI_Datatype chunk = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(static_cast<int>(most_counted_bytes), MPI_BYTE, &chunk);
  const std::size_t rest = bytes % most_counted_bytes;
  const std::array counts{static_cast<int>(bytes / most_counted_bytes), static_cast<int>(rest)};
  const std::array places{MPI_Aint{0}, static_cast<MPI_Aint>(bytes - rest)};
  const std::array<MPI_Datatype, 2> types{chunk, MPI_BYTE};
  MPI_Type_create_struct(2, counts.data(), places.data(), types.data(), &type_);
  MPI_Type_commit(&type_);
  MPI_Type_free(&chunk);
  count_ = 1;
}

MpiReduction::MpiReduction(const Reduction& reduction)
    : reduction_(reduction), is_ours_(!mpi_can_do(*reduction.kind)) {
  const ReductionKind& kind = *reduction.kind;
  if (is_ours_) {
    MPI_Type_contiguous(static_cast<int>(kind.element_bytes), MPI_BYTE, &type_);
    MPI_Type_commit(&type_);
    MPI_Type_set_attr(type_, reduction_key(), &reduction_);
    MPI_Op_create(apply_reduction, kind.commutative ? 1 : 0, &op_);
    return;
  }
  const std::array ops{MPI_SUM, MPI_PROD, MPI_MIN, MPI_MAX, MPI_LAND,
                       MPI_LOR, MPI_BAND, MPI_BOR, MPI_BXOR};
  type_ = mpi_type(kind.scalar);
  op_ = ops.at(static_cast<std::size_t>(*kind.code));
}

MpiReduction::~MpiReduction() {
  if (!is_ours_ || !mpi_is_running()) return;
  MPI_Op_free(&op_);
  MPI_Type_free(&type_);
}

}  // namespace cartwright::detail
