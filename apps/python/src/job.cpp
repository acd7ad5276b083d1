// How MPI and Kokkos start and end under an interpreter, beside mpi4py or without it.

#include <cartwright/comm/environment.hpp>
#include <cartwright/error.hpp>
#include <cartwright/mapping/mpi.hpp>

#include "bindings.hpp"

#include <Kokkos_Core.hpp>

#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>

namespace cartwright::python {
namespace {

// How long a rank that has failed waits for the others before it ends the job.
constexpr double seconds_of_patience = 5;

enum class Meeting { missed, same_reason, other_reasons };

/// Never destroyed: the interpreter's end decides the order.
struct Process {
  Environment* environment = nullptr;
  std::exception_ptr refusal;  // Kokkos cannot start a second time
  bool owns_mpi = false;
  MPI_Comm endings = MPI_COMM_NULL;
  std::optional<Meeting> meeting;
};

Process& process() {
  static auto* const only = new Process;
  return *only;
}

bool has_begun() {
  int flag = 0;
  MPI_Initialized(&flag);
  return flag != 0;
}

bool has_ended() {
  int flag = 0;
  MPI_Finalized(&flag);
  return flag != 0;
}

bool is_in_a_job() { return has_begun() && !has_ended() && size_of(MPI_COMM_WORLD) > 1; }

/// Each rank comes here once, as it ends. `reason` is 0 unless it has failed.
Meeting meet_the_others(std::int64_t reason) {
  Process& self = process();
  if (self.meeting) return *self.meeting;
  if (self.endings == MPI_COMM_NULL) return Meeting::missed;
  static std::array<std::int64_t, 2> greatest;  // the request may outlive this call
  greatest = {reason, -reason};
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(MPI_IN_PLACE, greatest.data(), 2, MPI_INT64_T, MPI_MAX, self.endings, &request);
  const double deadline = reason == 0 ? HUGE_VAL : MPI_Wtime() + seconds_of_patience;
  int done = 0;
  while (done == 0 && MPI_Wtime() < deadline) {
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    if (done == 0) std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
  self.meeting = done == 0                     ? Meeting::missed
                 : greatest[0] == -greatest[1] ? Meeting::same_reason
                                               : Meeting::other_reasons;
  return *self.meeting;
}

/// Prints an uncaught exception: once if all ranks have it, and otherwise with the rank.
void report_uncaught(const std::string& text) {
  const int rank = rank_in(MPI_COMM_WORLD);
  const auto reason = static_cast<std::int64_t>(std::hash<std::string>{}(text) >> 1U | 1U);
  const Meeting meeting = meet_the_others(reason);
  if (meeting != Meeting::same_reason) {
    std::fprintf(stderr, "cartwright: error on rank %d:\n%s", rank, text.c_str());
  } else if (rank == 0) {
    std::fputs(text.c_str(), stderr);
  }
  std::fflush(nullptr);
  if (meeting == Meeting::missed) MPI_Abort(MPI_COMM_WORLD, 1);
}

/// No Python code runs after this, so no array can be read any more. mpi4py ends MPI later.
void after_the_interpreter() {
  if (has_ended()) return;
  if (!process().owns_mpi && is_in_a_job()) meet_the_others(0);
  delete process().environment;
}

/// After sys.exit(1) on one rank, MPI_Finalize would wait for ranks that wait for this one.
void at_exit(int status, void* /*unused*/) {
  if (has_ended()) return;
  if (is_in_a_job() && meet_the_others(status) == Meeting::missed && status != 0)
    MPI_Abort(MPI_COMM_WORLD, status);
  MPI_Finalize();
}

void start_mpi() {
  if (has_ended()) throw Error("MPI has been finalized, and cannot start again in this process");
  if (has_begun()) return;
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
  process().owns_mpi = true;
  on_exit(at_exit, nullptr);
}

/// An Environment that had started MPI itself would end the process at a bad setting.
Communicator world() {
  start_mpi();
  Process& self = process();
  if (self.refusal) std::rethrow_exception(self.refusal);
  if (self.environment != nullptr) return self.environment->world();
  MPI_Comm_dup(MPI_COMM_WORLD, &self.endings);
  try {
    int argc = 0;
    self.environment = new Environment(argc, nullptr);
  } catch (const Error&) {
    self.refusal = std::current_exception();
    throw;
  }
  Py_AtExit(after_the_interpreter);
  return self.environment->world();
}

/// The other ranks of the job need not call this, so it cannot make an Environment.
Communicator copy_of(MPI_Comm comm) {
  start_mpi();
  if (process().refusal) std::rethrow_exception(process().refusal);
  if (!Kokkos::is_initialized()) {
    Kokkos::initialize();
    Py_AtExit([] { Kokkos::finalize(); });
  }
  const Communicator adopted(comm);
  return adopted.split(0, adopted.rank());
}

Communicator adopt(MPI_Fint handle) {
  start_mpi();
  MPI_Comm comm = MPI_Comm_f2c(handle);
  return comm == MPI_COMM_WORLD ? world() : copy_of(comm);
}

std::string mpi_library() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  return text.data();
}

}  // namespace

void stop_if_interrupted(const Communicator& comm) {
  {
    const py::gil_scoped_release other_threads_may_run;
  }
  const int own = PyErr_CheckSignals() != 0 ? 1 : 0;
  if (comm.allreduce(own, op::max) == 0) return;
  if (own == 0) PyErr_SetNone(PyExc_KeyboardInterrupt);
  throw py::error_already_set();
}

void bind_job(py::module_& module) {
  py::class_<Communicator>(module, "Communicator")
      .def_property_readonly("rank", &Communicator::rank)
      .def_property_readonly("size", &Communicator::size)
      .def("share",
           [](const Communicator& comm, std::string bytes) {
             comm.bcast(bytes);
             return py::bytes(bytes);
           })
      .def("refuse_together", [](const Communicator& comm, const std::string& why) {
        comm.fail_together([&] {
          if (!why.empty()) throw InputError(why);
        });
      });
  module.def("world", world);
  module.def("alone", [] { return copy_of(MPI_COMM_SELF); });
  module.def("adopt", adopt);
  module.def("mpi_library", mpi_library);
  module.def("mpi_has_ended", has_ended);
  module.def("is_in_a_job", is_in_a_job);
  module.def("report_uncaught", report_uncaught);
}

}  // namespace cartwright::python
