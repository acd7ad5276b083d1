#include "framework/comm/mpi_spy.hpp"

#include <gtest/gtest.h>

#include <map>

namespace cartwright::testing {
namespace {

MpiSpy* spy = nullptr;
std::map<MPI_Request, std::size_t> persistent_sends;  // and their bytes

std::size_t bytes_of(int count, MPI_Datatype type) {
  MPI_Count size = 0;
  PMPI_Type_size_x(type, &size);
  return static_cast<std::size_t>(count * size);
}

void note_address(const void* address) {
  if (spy != nullptr) spy->addresses.push_back(address);
}

void note_message(std::size_t bytes) {
  if (spy == nullptr) return;
  ++spy->messages;
  spy->bytes += bytes;
}

void note_send(const void* address, int count, MPI_Datatype type, int destination) {
  note_address(address);
  if (destination == MPI_PROC_NULL || spy == nullptr) return;
  note_message(bytes_of(count, type));
  spy->sends.emplace_back(destination, bytes_of(count, type));
}

void note_start(MPI_Request request) {
  const auto send = persistent_sends.find(request);
  if (send != persistent_sends.end()) note_message(send->second);
}

void note_collective(const void* send, const void* receive) {
  if (spy != nullptr) ++spy->collectives;
  note_address(send);
  note_address(receive);
}

/// In releases of Cray's MPICH, these are MPI_DATATYPE_NULL.
void expect_portable(MPI_Datatype type) {
  for (MPI_Datatype missing : {MPI_CXX_BOOL, MPI_CXX_FLOAT_COMPLEX, MPI_CXX_DOUBLE_COMPLEX,
                               MPI_CXX_LONG_DOUBLE_COMPLEX, MPI_LONG_DOUBLE}) {
    if (type == missing) ADD_FAILURE() << "a reduction takes a type that some MPI libraries lack";
  }
}

int note_made(int result, const MPI_Comm* made) {
  if (spy != nullptr && *made != MPI_COMM_NULL) spy->communicators.insert(*made);
  return result;
}

}  // namespace

MpiSpy::MpiSpy() { spy = this; }
MpiSpy::~MpiSpy() { spy = nullptr; }

}  // namespace cartwright::testing

using namespace cartwright::testing;

// MPI libraries differ in how they name the parameters.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

int MPI_Send(const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm) {
  note_send(data, count, type, to);
  return PMPI_Send(data, count, type, to, tag, comm);
}

int MPI_Isend(const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
              MPI_Request* request) {
  note_send(data, count, type, to);
  return PMPI_Isend(data, count, type, to, tag, comm, request);
}

int MPI_Issend(const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
               MPI_Request* request) {
  note_send(data, count, type, to);
  return PMPI_Issend(data, count, type, to, tag, comm, request);
}

int MPI_Send_init(const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
                  MPI_Request* request) {
  note_address(data);
  const int result = PMPI_Send_init(data, count, type, to, tag, comm, request);
  persistent_sends[*request] = bytes_of(count, type);
  return result;
}

int MPI_Start(MPI_Request* request) {
  note_start(*request);
  return PMPI_Start(request);
}

int MPI_Startall(int count, MPI_Request* requests) {
  for (int i = 0; i < count; ++i) note_start(requests[i]);
  return PMPI_Startall(count, requests);
}

int MPI_Request_free(MPI_Request* request) {
  persistent_sends.erase(*request);
  return PMPI_Request_free(request);
}

int MPI_Recv(void* data, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm,
             MPI_Status* status) {
  note_address(data);
  return PMPI_Recv(data, count, type, from, tag, comm, status);
}

int MPI_Irecv(void* data, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm,
              MPI_Request* request) {
  note_address(data);
  return PMPI_Irecv(data, count, type, from, tag, comm, request);
}

int MPI_Recv_init(void* data, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm,
                  MPI_Request* request) {
  note_address(data);
  return PMPI_Recv_init(data, count, type, from, tag, comm, request);
}

int MPI_Bcast(void* data, int count, MPI_Datatype type, int root, MPI_Comm comm) {
  note_collective(data, data);
  return PMPI_Bcast(data, count, type, root, comm);
}

int MPI_Ibcast(void* data, int count, MPI_Datatype type, int root, MPI_Comm comm,
               MPI_Request* request) {
  note_collective(data, data);
  return PMPI_Ibcast(data, count, type, root, comm, request);
}

int MPI_Allreduce(const void* send, void* receive, int count, MPI_Datatype type, MPI_Op op,
                  MPI_Comm comm) {
  expect_portable(type);
  note_collective(send, receive);
  return PMPI_Allreduce(send, receive, count, type, op, comm);
}

int MPI_Iallreduce(const void* send, void* receive, int count, MPI_Datatype type, MPI_Op op,
                   MPI_Comm comm, MPI_Request* request) {
  expect_portable(type);
  // No test reduces elements as long as a comparison's.
  if (spy != nullptr && bytes_of(1, type) > 128) {
    ++spy->comparisons;
  } else {
    note_collective(send, receive);
  }
  return PMPI_Iallreduce(send, receive, count, type, op, comm, request);
}

int MPI_Comm_dup(MPI_Comm comm, MPI_Comm* made) {
  return note_made(PMPI_Comm_dup(comm, made), made);
}

int MPI_Comm_split(MPI_Comm comm, int color, int key, MPI_Comm* made) {
  return note_made(PMPI_Comm_split(comm, color, key, made), made);
}

int MPI_Comm_split_type(MPI_Comm comm, int type, int key, MPI_Info info, MPI_Comm* made) {
  return note_made(PMPI_Comm_split_type(comm, type, key, info, made), made);
}

int MPI_Intercomm_create(MPI_Comm local, int leader, MPI_Comm bridge, int remote_leader, int tag,
                         MPI_Comm* made) {
  return note_made(PMPI_Intercomm_create(local, leader, bridge, remote_leader, tag, made), made);
}

int MPI_Intercomm_merge(MPI_Comm comm, int high, MPI_Comm* made) {
  return note_made(PMPI_Intercomm_merge(comm, high, made), made);
}

int MPI_Dist_graph_create_adjacent(MPI_Comm comm, int in, const int* sources, const int* in_weights,
                                   int out, const int* destinations, const int* out_weights,
                                   MPI_Info info, int reorder, MPI_Comm* made) {
  return note_made(PMPI_Dist_graph_create_adjacent(comm, in, sources, in_weights, out, destinations,
                                                   out_weights, info, reorder, made),
                   made);
}

int MPI_Comm_free(MPI_Comm* comm) {
  if (spy != nullptr) spy->communicators.erase(*comm);
  return PMPI_Comm_free(comm);
}

int MPI_Win_allocate_shared(MPI_Aint size, int unit, MPI_Info info, MPI_Comm comm, void* base,
                            MPI_Win* window) {
  const int result = PMPI_Win_allocate_shared(size, unit, info, comm, base, window);
  if (spy != nullptr) spy->windows.insert(*window);
  return result;
}

int MPI_Win_free(MPI_Win* window) {
  if (spy != nullptr) spy->windows.erase(*window);
  return PMPI_Win_free(window);
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
