// The Collective on MPI. It is a module of its own, so that only a program started by a launcher needs MPI.
#include <mpi.h>

#include <algorithm>

#include "tussock/collective.h"

namespace tussock {
namespace {

Place place_in(MPI_Comm group) {
  Place place;
  MPI_Comm_rank(group, &place.rank);
  MPI_Comm_size(group, &place.size);
  return place;
}

Place place_on_machine() {
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  const Place place = place_in(machine);
  MPI_Comm_free(&machine);
  return place;
}

/// MPI's default is kept: a failed call ends the whole job.
class MpiCollective : public Collective {
 public:
  MpiCollective() : Collective(place_in(MPI_COMM_WORLD), place_on_machine()) {}
  MpiCollective(const MpiCollective&) = delete;
  MpiCollective& operator=(const MpiCollective&) = delete;
  ~MpiCollective() override {
    // A launcher kills the rest once one process exits with an error, and one may still be reporting it.
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
  }

 private:
  void add(std::span<std::int64_t> words) override {
    // A count is an int, and MPI takes scratch space as large as the message.
    constexpr std::size_t kMostWords = std::size_t{1} << 22;
    for (std::size_t at = 0; at < words.size(); at += kMostWords) {
      MPI_Allreduce(MPI_IN_PLACE, &words[at], static_cast<int>(std::min(kMostWords, words.size() - at)),
                    MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
    }
  }
};

}  // namespace
}  // namespace tussock

extern "C" tussock::Collective* tussock_join_mpi() {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  return new tussock::MpiCollective();
}
