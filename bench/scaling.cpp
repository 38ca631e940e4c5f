// What would limit each phase on more cores than this machine has. The program supplies the engine's
// threading functions itself: it runs every task on one thread, times it, and deals it to the simulated core
// that is free first. That leaves out memory bandwidth, and the cost of waking threads.
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <functional>

#include "parallel/parallel.h"
#include "support/synthetic.h"
#include "tussock/table_data.h"

namespace tussock {
namespace {

constexpr int kCores = 16;

struct Tally {
  double seconds = 0;
  double in_tasks = 0;
  double on_the_last_core = 0;
};

Tally* current = nullptr;

double seconds_of(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

Tally measure(const std::function<void()>& work) {
  Tally tally;
  current = &tally;
  tally.seconds = seconds_of(work);
  current = nullptr;
  return tally;
}

void print(const char* shape, const char* phase, const Tally& tally) {
  const double serial = tally.seconds - tally.in_tasks;
  fmt::print("| {} | {} | {:.3g} | {:.1f}% | {:.1f}x |\n", shape, phase, tally.seconds,
             100 * serial / tally.seconds, tally.seconds / (serial + tally.on_the_last_core));
}

std::string as_csv(const testing::Rows& rows) {
  std::string text;
  for (std::size_t row = 0; row < rows.features.rows; ++row)
    text += fmt::format("{},{}\n", fmt::join(rows.features.row(row), ","), rows.labels[row]);
  return text;
}

void measure_phases(const char* shape, const testing::Rows& rows, int forest_trees) {
  const TableFile file = TableFile::from_text(shape, as_csv(rows));
  print(shape, "reading CSV", measure([&] { read_training_data(file, {.label = "last"}); }));
  const BinCache bins(rows.features);
  print(shape, "binning, and a stump",
        measure([&] { train(rows, {.n_estimators = 1, .max_depth = 1}, {.bins = &bins}); }));
  std::optional<Model> model;
  print(shape, "boosting", measure([&] { model = train(rows, {}, {.bins = &bins}); }));
  print(shape, "prediction", measure([&] { model.value().predict(rows.features); }));
  print(shape, "forest",
        measure([&] { train(rows, {.learner = Learner::forest, .n_estimators = forest_trees}); }));
}

}  // namespace

int resolve_threads(int requested) { return requested > 0 ? requested : kCores; }

void with_team(int /*threads*/, const std::function<void()>& body) { body(); }

void detail::run_on_threads(std::size_t count, int threads, Task task, const void* body) {
  Tally* const tally = std::exchange(current, nullptr);
  std::vector<double> busy(threads);
  for (std::size_t item = 0; item < count; ++item) {
    const auto core = std::ranges::min_element(busy);
    *core += seconds_of([&] { task(body, item, static_cast<int>(core - busy.begin())); });
  }
  current = tally;
  if (tally == nullptr) return;
  for (const double seconds : busy) tally->in_tasks += seconds;
  tally->on_the_last_core += std::ranges::max(busy);
}

}  // namespace tussock

int main() {
  using tussock::testing::make_rows;
  fmt::print(
      "| Input | Phase | Seconds of work | Serial share | Most speed-up on {} cores |\n| --- | --- | --- | "
      "--- | --- |\n",
      tussock::kCores);
  tussock::measure_phases("paper", make_rows({.rows = 5600, .columns = 60, .classes = 9}), 100);
  tussock::measure_phases("wide", make_rows({.rows = 20'000, .columns = 373, .classes = 4}), 100);
  tussock::measure_phases("tall", make_rows({.rows = 1'000'000, .columns = 28, .classes = 2}), 32);
}
