! A 2-D halo exchange with open edges in plain MPI, on MPI_Cart_create with reorder. It is the twin
! of benchmarks/halo_cart.cpp, for each of Fortran's three bindings, and prints the seconds for one
! exchange. Usage: plain_halo DOUBLES_PER_EDGE REPEATS
program plain_halo
#if defined(WITH_mpi_f08)
  use mpi_f08
  implicit none
  type(MPI_Comm) :: cart
  type(MPI_Request) :: requests(8)
#else
#if defined(WITH_mpi)
  use mpi
  implicit none
#else
  implicit none
  include 'mpif.h'
#endif
  integer :: cart, requests(8)
#endif
  integer :: count, repeats, size, rank, process, dims(2), neighbors(4), round, side, error
  double precision, allocatable :: edge(:), ghosts(:, :)
  double precision :: start
  character(20) :: word

  call MPI_Init(error)
  call get_command_argument(1, word)
  read (word, *) count
  call get_command_argument(2, word)
  read (word, *) repeats
  call MPI_Comm_size(MPI_COMM_WORLD, size, error)
  dims = 0
  call MPI_Dims_create(size, 2, dims, error)
  call MPI_Cart_create(MPI_COMM_WORLD, 2, dims, [.false., .false.], .true., cart, error)
  call MPI_Comm_rank(cart, rank, error)
  call MPI_Cart_shift(cart, 0, 1, neighbors(1), neighbors(2), error)
  call MPI_Cart_shift(cart, 1, 1, neighbors(3), neighbors(4), error)
  allocate (edge(count), ghosts(count, 4))
  edge = rank
  ghosts = MPI_PROC_NULL

  do round = 0, repeats
    if (round == 1) then
      call MPI_Barrier(cart, error)
      start = MPI_Wtime()
    end if
    do side = 1, 4
      call MPI_Irecv(ghosts(1, side), count, MPI_DOUBLE_PRECISION, neighbors(side), 0, cart, &
                     requests(side), error)
    end do
    do side = 1, 4
      call MPI_Isend(edge, count, MPI_DOUBLE_PRECISION, neighbors(side), 0, cart, &
                     requests(4 + side), error)
    end do
    call MPI_Waitall(8, requests, MPI_STATUSES_IGNORE, error)
  end do
  call MPI_Barrier(cart, error)
  if (rank == 0) print *, (MPI_Wtime() - start)/repeats
  if (any(nint(ghosts(count, :)) /= neighbors)) call MPI_Abort(cart, 1, error)
  call MPI_Comm_rank(MPI_COMM_WORLD, process, error)
  if (process /= rank) write (0, '(a, i0, a, i0)') 'process ', process, ' has rank ', rank
  call MPI_Finalize(error)
end program
