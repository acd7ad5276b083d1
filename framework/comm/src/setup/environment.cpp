#include <cartwright/comm/environment.hpp>

#include <cartwright/detail/backend.hpp>
#include <cartwright/error.hpp>
#include <cartwright/mapping/mpi.hpp>

#include "calls/agreement.hpp"
#include "running/operation.hpp"
#include "setup/cpu_check.hpp"
#include "state/state.hpp"
#include "system/node_setup.hpp"

#include <fmt/format.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <thread>

namespace cartwright {
namespace {

// How long a rank with an Error waits for the others before it takes the failure to be its own.
constexpr std::chrono::seconds patience{10};

Environment* innermost = nullptr;

/// Kokkos would also answer to --help and --threads, which are the program's.
void start_kokkos(int& argc, char** argv, std::vector<std::string> defaults) {
  defaults.insert(defaults.begin(), argc > 0 ? argv[0] : "cartwright");
  std::vector<char*> for_kokkos;
  for_kokkos.reserve(defaults.size() + argc);
  for (std::string& argument : defaults) for_kokkos.push_back(argument.data());
  int kept = std::min(argc, 1);
  for (int i = 1; i < argc; ++i) {
    if (std::string_view(argv[i]).starts_with("--kokkos-")) {
      for_kokkos.push_back(argv[i]);
    } else {
      argv[kept++] = argv[i];
    }
  }
  if (kept < argc) argv[kept] = nullptr;
  argc = kept;
  auto count = static_cast<int>(for_kokkos.size());
  for_kokkos.push_back(nullptr);
  Kokkos::initialize(count, for_kokkos.data());
}

/// With threads or GPUs, it also sees to how the ranks of a node share them.
void start_kokkos_on_node(int& argc, char** argv) {
  if (std::string_view(detail::ExecutionSpace::name()) == "Serial")
    return start_kokkos(argc, argv, {});
  const detail::NodeSetup node;
  std::vector<std::string> defaults{"--kokkos-disable-warnings"};  // which each rank would print
  const auto gpu = detail::on_gpu ? node.choose_gpu(detail::visible_gpus()) : std::nullopt;
  if (gpu && std::getenv("KOKKOS_DEVICE_ID") == nullptr)
    defaults.push_back(fmt::format("--kokkos-device-id={}", *gpu));
  start_kokkos(argc, argv, std::move(defaults));
  node.check_threads(detail::HostExecutionSpace().concurrency());
}

}  // namespace

Environment::Environment(int& argc, char** argv)
    : owns_mpi_(!detail::mpi_is_running()),
      owns_kokkos_(!Kokkos::is_initialized()),
      program_(argc > 0 ? std::filesystem::path(argv[0]).filename().string() : "cartwright"),
      outer_(innermost) {
  if (owns_mpi_) {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  }
  if (owns_kokkos_) start_kokkos_on_node(argc, argv);
  MPI_Comm_dup(MPI_COMM_WORLD, &failures_);
  try {
    world_.emplace_back(MPI_COMM_WORLD);
  } catch (const InputError& failure) {  // in an environment variable, and so on all ranks
    const int status = owns_mpi_ ? report(failure) : 0;
    finalize();
    if (owns_mpi_) std::exit(status);
    throw;
  }
  innermost = this;
  outer_handler_ = std::set_terminate(terminate_job);
}

Environment::~Environment() {
  // MPI_Finalize would wait for ever for ranks that wait for this one.
  if (owns_mpi_ && std::uncaught_exceptions() > 0 && !all_ranks_failed()) {
    detail::end_job(1, "an exception left the Environment's scope", program_.c_str());
  }
  int status = 0;
  try {
    if (owns_mpi_ && std::uncaught_exceptions() == 0) detail::check_at_close(world());
  } catch (const InputError& failure) {
    status = report(failure);
  }
  std::set_terminate(outer_handler_);
  innermost = outer_;
  finalize();
  if (status != 0) std::exit(status);
}

void Environment::finalize() {
  if (detail::mpi_is_running())
    detail::Operation::wait_until([] { return !detail::Server::any_is_abandoned(); });
  world_.clear();
  if (detail::mpi_is_running()) MPI_Comm_free(&failures_);
  if (owns_kokkos_) Kokkos::finalize();
  if (owns_mpi_) MPI_Finalize();
}

bool Environment::all_ranks_failed() const {
  MPI_Request barrier = MPI_REQUEST_NULL;
  MPI_Ibarrier(failures_, &barrier);
  const auto deadline = std::chrono::steady_clock::now() + patience;
  int done = 0;
  while (done == 0 && std::chrono::steady_clock::now() < deadline) {
    MPI_Test(&barrier, &done, MPI_STATUS_IGNORE);
    if (done == 0) std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
  return done != 0;
}

int Environment::report(const std::exception& failure) const {
  const int status = dynamic_cast<const InputError*>(&failure) != nullptr ? 2 : 1;
  const bool may_be_shared = dynamic_cast<const Error*>(&failure) != nullptr;
  if (size_of(failures_) > 1 && !(may_be_shared && all_ranks_failed())) {
    detail::end_job(status, failure.what(), program_.c_str());
  }
  detail::skip_closing_check();
  if (rank_in(MPI_COMM_WORLD) == 0)
    std::fputs(fmt::format("{}: error: {}\n", program_, failure.what()).c_str(), stderr);
  std::fflush(nullptr);
  // A launcher kills the job when the first rank exits, so none may leave before the message has.
  MPI_Barrier(failures_);
  return status;
}

void Environment::terminate_job() {
  Environment& environment = *innermost;
  const auto abort_with = [&](const char* message) {
    detail::end_job(1, message, environment.program_.c_str());
  };
  if (!detail::mpi_is_running()) {
    environment.outer_handler_();
  } else if (!std::current_exception()) {
    abort_with("std::terminate was called");
  }
  int status = 1;
  try {
    throw;
  } catch (const std::exception& failure) {
    status = environment.report(failure);
  } catch (...) {
    abort_with("an exception of unknown type was not caught");
  }
  // The stack was not unwound, so Views are still alive: Kokkos is left as it is.
  MPI_Finalize();
  std::_Exit(status);
}

}  // namespace cartwright
