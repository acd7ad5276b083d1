#include "data/mpi_types.hpp"

#include <array>

namespace cartwright::detail {
namespace {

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
  type_ = mpi_type(kind.scalar);
  op_ = mpi_op(*kind.code);
}

MpiReduction::~MpiReduction() {
  if (!is_ours_ || !mpi_is_running()) return;
  MPI_Op_free(&op_);
  MPI_Type_free(&type_);
}

}  // namespace cartwright::detail
