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
#include <utility>

namespace cartwright::python {
namespace {

// How long a rank that has failed waits for the others before it ends the job.
constexpr double seconds_of_patience = 5;

constexpr std::chrono::seconds until_a_failure_ends_the_job{30};

/// Of a number that some ranks give, in a form that MPI_MAX can join.
struct Range {
  std::int64_t greatest = -1;
  std::int64_t negated_least = INT64_MIN;

  static Range of(std::int64_t number) { return {number, -number}; }
  static Range of(const std::string& text) {
    return of(static_cast<std::int64_t>(std::hash<std::string>{}(text) >> 1U));
  }
  [[nodiscard]] bool is_given() const { return greatest >= 0; }
  [[nodiscard]] std::int64_t least() const { return -negated_least; }
  [[nodiscard]] bool is_one() const { return is_given() && greatest == least(); }
};

/// What the ranks are about to do. Calls and endings use one reduction, so they meet each other.
struct Tidings {
  Range call = {};
  Range failure = {};
  Range failed_rank = {};
  std::int64_t has_ended_well = 0;
};

/// Never destroyed: the interpreter's end decides the order.
struct Process {
  Environment* environment = nullptr;
  std::exception_ptr refusal;  // Kokkos cannot start a second time
  bool owns_mpi = false;
  MPI_Comm meetings = MPI_COMM_NULL;
  bool has_met_at_the_end = false;
  std::optional<Tidings> last_tidings;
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

/// Nothing if the others do not come in time.
std::optional<Tidings> exchange(const Tidings& own, double patience) {
  static Tidings all;  // the request may outlive this call
  all = own;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(MPI_IN_PLACE, &all, sizeof all / sizeof(std::int64_t), MPI_INT64_T, MPI_MAX,
                 process().meetings, &request);
  if (own.call.is_given()) MPI_Wait(&request, MPI_STATUS_IGNORE);
  const double deadline = MPI_Wtime() + patience;
  for (int done = 0; MPI_Wtime() < deadline;) {
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    if (done != 0) return all;
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
  return std::nullopt;
}

/// Each rank comes here once, as it ends. `failure` is empty unless it has failed. Gives nothing if
/// others go on without a rank that has failed.
std::optional<Tidings> meet_at_the_end(const std::string& failure = {}) {
  Process& self = process();
  if (self.meetings == MPI_COMM_NULL || std::exchange(self.has_met_at_the_end, true))
    return self.last_tidings;
  const bool has_failed = !failure.empty();
  const Tidings own = has_failed ? Tidings{.failure = Range::of(failure),
                                           .failed_rank = Range::of(rank_in(MPI_COMM_WORLD))}
                                 : Tidings{.has_ended_well = 1};
  std::optional<Tidings> all;
  do {
    all = exchange(own, has_failed ? seconds_of_patience : HUGE_VAL);
  } while (!has_failed && all && all->call.is_given());
  if (all && !all->call.is_given()) self.last_tidings = all;
  return self.last_tidings;
}

/// Comes before the calls of the whole job. Else `if rank == 0: print(u.mean())` would wait for
/// ever for ranks that have ended.
void meet_for(const Communicator& comm, const std::string& call) {
  if (process().meetings == MPI_COMM_NULL || !is_in_a_job() ||
      comm.size() != size_of(MPI_COMM_WORLD))
    return;
  const Tidings all = exchange({.call = Range::of(call)}, HUGE_VAL).value_or(Tidings{});
  if (all.failure.is_given()) std::this_thread::sleep_for(until_a_failure_ends_the_job);
  if (all.call.is_one() && all.has_ended_well == 0 && !all.failure.is_given()) return;
  throw InputError("this rank calls " + call + ", while others " +
                   (all.call.is_one() ? "have ended" : "make another call") +
                   "; all ranks must make each call, so put only the print under `if rank == 0`");
}

/// Prints an uncaught exception: once if it is the same on all that have one.
void report_uncaught(const std::string& text) {
  const int rank = rank_in(MPI_COMM_WORLD);
  const std::optional<Tidings> all = meet_at_the_end(text);
  const bool is_alike = all && all->failure.is_one();
  if (!is_alike || rank == all->failed_rank.least()) {
    if (!is_alike || all->has_ended_well != 0)
      std::fprintf(stderr, "cartwright: error on rank %d:\n", rank);
    std::fputs(text.c_str(), stderr);
  }
  std::fflush(nullptr);
  if (!all) MPI_Abort(MPI_COMM_WORLD, 1);
}

/// No Python code runs after this, so no array can be read any more. mpi4py ends MPI later.
void after_the_interpreter() {
  if (has_ended()) return;
  if (!process().owns_mpi && is_in_a_job()) meet_at_the_end();
  delete process().environment;
}

/// After sys.exit(1) on one rank, MPI_Finalize would wait for ranks that wait for this one.
void at_exit(int status, void* /*unused*/) {
  if (has_ended()) return;
  if (is_in_a_job() && !meet_at_the_end(status != 0 ? std::to_string(status) : "") && status != 0)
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
  MPI_Comm_dup(MPI_COMM_WORLD, &self.meetings);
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
      .def("meet_for", meet_for)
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
