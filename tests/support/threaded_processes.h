// Threads that stand in for processes, so that the engine's side of distributed training is tested without
// MPI.
#pragma once

#include <barrier>
#include <thread>
#include <vector>

#include "tussock/collective.h"

namespace tussock::testing {

/// Calls work(collective) in each of `size` threads, and returns what each gave or the message that it threw.
inline std::vector<std::string> in_processes(int size, const std::function<std::string(Collective&)>& work) {
  struct Meeting {
    std::barrier<> barrier;
    std::vector<std::vector<std::int64_t>> words;
  };
  struct Member : Collective {
    Member(Place place, Meeting& shared) : Collective(place, place), meeting(shared) {}
    void add(std::span<std::int64_t> words) override {
      meeting.words[in_job().rank].assign(words.begin(), words.end());
      meeting.barrier.arrive_and_wait();
      std::ranges::fill(words, 0);
      for (const std::vector<std::int64_t>& other : meeting.words) {
        if (other.size() != words.size()) std::terminate();  // MPI would hang, or corrupt memory.
        for (std::size_t at = 0; at < words.size(); ++at)
          words[at] = static_cast<std::int64_t>(static_cast<std::uint64_t>(words[at]) + other[at]);
      }
      meeting.barrier.arrive_and_wait();
    }
    Meeting& meeting;
  };
  Meeting meeting{std::barrier(size), std::vector<std::vector<std::int64_t>>(size)};
  std::vector<std::string> results(size);
  std::vector<std::jthread> threads;
  threads.reserve(size);
  for (int rank = 0; rank < size; ++rank) {
    threads.emplace_back([&, rank] {
      Member member({rank, size}, meeting);
      try {
        results[rank] = work(member);
      } catch (const Error& error) {
        results[rank] = error.what();
      }
    });
  }
  threads.clear();
  return results;
}

}  // namespace tussock::testing
