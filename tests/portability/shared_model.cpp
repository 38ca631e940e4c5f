// Many threads predict from one model, from its very first call. Built for the thread sanitizer.
#include <algorithm>
#include <atomic>
#include <thread>

#include "support/synthetic.h"

// The sanitizer cannot see how libgomp synchronises, and would report every parallel loop. These two stand in
// for it with plain threads, so that what the loops themselves share is checked too.
namespace {
thread_local int number_in_team = 0;
}

extern "C" int omp_get_thread_num() { return number_in_team; }

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" void GOMP_parallel(void (*body)(void*), void* data, unsigned threads, unsigned /*flags*/) {
  std::vector<std::jthread> team;
  for (int number = 1; number < static_cast<int>(threads); ++number) {
    team.emplace_back([=] {
      number_in_team = number;
      body(data);
    });
  }
  body(data);
}

int main() {  // NOLINT(bugprone-exception-escape)
  using namespace tussock;
  const testing::Rows rows = testing::make_rows({.rows = 6000, .classes = 3, .missing = 0.1});
  std::atomic<int> differences = 0;
  for (const Learner learner : {Learner::boost, Learner::forest}) {
    const Model trained = train(rows, {.learner = learner, .n_estimators = 8, .threads = 3});
    const Matrix expected = trained.predict(rows.features, {.threads = 1});
    const Model shared = Model::deserialize(trained.serialize(ModelFormat::binary));
    std::vector<std::jthread> callers;
    for (int threads = 1; threads <= 4; ++threads) {
      callers.emplace_back([&, threads] {
        differences += shared.predict(rows.features, {.threads = threads}).values != expected.values ? 1 : 0;
        const Model copy = shared.with_recipe("");
        float prediction[3];
        for (std::size_t row = 0; row < 500; ++row) {
          copy.predict_row(rows.features.row(row), prediction);
          differences += std::ranges::equal(prediction, expected.row(row)) ? 0 : 1;
        }
      });
    }
  }
  return differences == 0 ? 0 : 1;
}
