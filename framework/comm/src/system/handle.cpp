#include "system/handle.hpp"

#include <cartwright/error.hpp>
#include <cartwright/mapping/mpi.hpp>

#include "system/new_communicator.hpp"

#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace cartwright::detail {
namespace {

#ifdef OPEN_MPI
constexpr bool is_open_mpi = true;
#else
constexpr bool is_open_mpi = false;
#endif

template <class... Values>
[[noreturn]] void end_job_saying(int status, const char* format, Values... values) {
  char message[2 * MPI_MAX_ERROR_STRING];
  std::snprintf(message, sizeof message, format, values...);
  end_job(status, message);
}

// NOLINTNEXTLINE(readability-non-const-parameter): the signature is MPI's
void on_error(MPI_Comm* /*comm*/, int* code, ...) {
  int kind = 0;
  MPI_Error_class(*code, &kind);
  char text[MPI_MAX_ERROR_STRING];
  int length = 0;
  MPI_Error_string(*code, text, &length);
  // MPICH's collectives have no error class for it.
  const bool is_truncation = kind == MPI_ERR_TRUNCATE || kind == MPI_ERR_IN_STATUS ||
                             std::strstr(text, "message sizes do not match") != nullptr;
  if (is_truncation && TruncationWatch::current != nullptr) {
    TruncationWatch::current->truncated = true;
    return;
  }
  end_job_saying(is_truncation ? 2 : 1, "MPI failed: %s", text);
}

MPI_Comm with_our_handler(MPI_Comm comm) {
  static MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  if (handler == MPI_ERRHANDLER_NULL) MPI_Comm_create_errhandler(on_error, &handler);
  MPI_Comm_set_errhandler(comm, handler);
  return comm;
}

}  // namespace

bool mpi_is_running() {
  int initialized = 0;
  int finalized = 0;
  MPI_Initialized(&initialized);
  MPI_Finalized(&finalized);
  return initialized != 0 && finalized == 0;
}

CommHandle::~CommHandle() {
  if (owner_ == Owner::us && mpi_is_running()) MPI_Comm_free(&comm_);
}

bool first_rank_is_in(MPI_Comm comm, MPI_Comm other) {
  MPI_Group ranks = MPI_GROUP_NULL;
  MPI_Group others = MPI_GROUP_NULL;
  MPI_Comm_group(comm, &ranks);
  MPI_Comm_group(other, &others);
  const int first = 0;
  int there = 0;
  MPI_Group_translate_ranks(ranks, 1, &first, others, &there);
  MPI_Group_free(&ranks);
  MPI_Group_free(&others);
  return there != MPI_UNDEFINED;
}

MPI_Comm private_copy(MPI_Comm comm) {
  return with_our_handler(
      new_communicator(comm, [&](MPI_Comm* copy) { MPI_Comm_dup(comm, copy); }));
}

MPI_Comm private_copy_without_topology(MPI_Comm comm) {
  return with_our_handler(
      new_communicator(comm, [&](MPI_Comm* copy) { MPI_Comm_split(comm, 0, 0, copy); }));
}

WorldErrorsAreOurs::WorldErrorsAreOurs() {
  if (!is_open_mpi) return;
  MPI_Comm_get_errhandler(MPI_COMM_WORLD, &programs_);
  with_our_handler(MPI_COMM_WORLD);
}

WorldErrorsAreOurs::~WorldErrorsAreOurs() {
  if (!is_open_mpi) return;
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, programs_);
  MPI_Errhandler_free(&programs_);
}

bool may_have_overrun(std::size_t sent_bytes) { return is_open_mpi && sent_bytes > eager_bytes; }

void end_job(int status, const char* message, const char* program) {
  std::fprintf(stderr, "%s: error on rank %d: %s\n", program, rank_in(MPI_COMM_WORLD), message);
  std::fflush(nullptr);
  MPI_Abort(MPI_COMM_WORLD, status);
  std::_Exit(status);
}

void end_job_if_overrun(const char* call, int source, std::size_t sent_bytes, std::size_t room) {
  if (!may_have_overrun(sent_bytes)) return;
  end_job_saying(2, "%s: rank %d sent %zu bytes to a buffer of %zu; give both ends the same size",
                 call, source, sent_bytes, room);
}

void end_job_for_truncation(const char* call) {
  end_job_saying(2,
                 "%s: a buffer does not fit what another rank sent; run with "
                 "CARTWRIGHT_CHECK=1 to see the sizes",
                 call);
}

void end_job_for_lost_failure(const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const std::exception& error) {
    end_job(dynamic_cast<const InputError*>(&error) != nullptr ? 2 : 1, error.what());
  }
}

}  // namespace cartwright::detail
