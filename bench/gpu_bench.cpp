// Times training and prediction on a CUDA card beside the CPU on all cores, checks that both give the same
// bytes, and prints where the card's time goes. With a folder, it leaves each data set there for a peer.
#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "card.h"
#include "jobs.h"
#include "parallel/parallel.h"
#include "support/synthetic.h"
#include "tussock/cuda.h"
#include "tussock/file.h"

namespace tussock {
namespace {

struct Workload {
  const char* name;
  testing::Shape shape;
  Learner learner = Learner::boost;
};

constexpr Workload kWorkloads[] = {
    {"paper", {.rows = 5'600, .columns = 60, .classes = 9}},
    {"wide", {.rows = 20'000, .columns = 373, .classes = 4}},
    {"tall", {.rows = 1'000'000, .columns = 28, .classes = 2}},
    {"taller", {.rows = 10'000'000, .columns = 28, .classes = 2}},
    {"paper, forest", {.rows = 5'600, .columns = 60, .classes = 9}, Learner::forest},
    {"wide, forest", {.rows = 20'000, .columns = 373, .classes = 4}, Learner::forest},
    {"tall-200k, forest", {.rows = 200'000, .columns = 28, .classes = 2}, Learner::forest},
};

/// The median of three runs, or of one if that is long.
template <class Action>
double seconds_for(const Action& action) {
  constexpr double kLongRun = 3;
  std::vector<double> times;
  do {
    const auto start = std::chrono::steady_clock::now();
    action();
    times.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  } while (times.size() < 3 && times.front() < kLongRun);
  std::ranges::sort(times);
  return times[times.size() / 2];
}

struct Outcome {
  double train_seconds;
  double predict_seconds;
  std::string model;
  std::vector<float> predictions;
};

Outcome run_on(const Backend* backend, const testing::Rows& rows, const Params& params) {
  std::optional<Model> model;
  Outcome outcome = {};
  outcome.train_seconds = seconds_for([&] { model = train(rows, params, {.backend = backend}); });
  const Model trained = model.value();  // NOLINT(bugprone-unchecked-optional-access): seconds_for() ran it.
  outcome.predict_seconds =
      seconds_for([&] { outcome.predictions = trained.predict(rows.features, {.backend = backend}).values; });
  outcome.model = trained.serialize(ModelFormat::binary);
  return outcome;
}

void print_profile(const testing::Rows& rows, const Params& params) {
  cuda::Profile profile;
  const auto backend = cuda::make_backend([&] { return cuda::open_card(0, &profile); });
  train(rows, params, {.backend = backend.get()});
  fmt::print("\n| Kernel | Launches | Milliseconds |\n|---|---|---|\n");
  for (const auto& [name, time] : profile)
    fmt::print("| {} | {} | {:.2f} |\n", name, time.launches, time.milliseconds);
}

/// The features and then the labels, as raw float32.
void save_for_peer(const std::filesystem::path& folder, const Workload& workload, const testing::Rows& rows) {
  FileWriter file(folder /
                  fmt::format("{}_{}_{}.f32", workload.name, workload.shape.rows, workload.shape.columns));
  for (const std::vector<float>* values : {&rows.features.values, &rows.labels}) {
    file.write({reinterpret_cast<const char*>(values->data()), values->size() * sizeof(float)});
  }
  file.commit();
}

bool run_all(const std::filesystem::path& peer_folder) {
  const std::shared_ptr<const Backend> card = open_cuda();
  fmt::print("{} against Tussock's CPU path on {} threads. Times include transfer and binning.\n",
             cuda::card_name(0), resolve_threads(0));
  bool all_same = true;
  for (const Workload& workload : kWorkloads) {
    const testing::Rows rows = testing::make_rows(workload.shape);
    const Params params{.learner = workload.learner};
    const Outcome on_card = run_on(card.get(), rows, params);
    const Outcome on_cpu = run_on(nullptr, rows, params);
    const bool same = on_card.model == on_cpu.model && on_card.predictions == on_cpu.predictions;
    all_same &= same;
    fmt::print(
        "\n## {}: {} x {}\n\nTraining: card {:.3f} s, CPU {:.3f} s. Prediction: card {:.4f} s, CPU {:.4f} s. "
        "{}\n",
        workload.name, rows.features.rows, rows.features.columns, on_card.train_seconds, on_cpu.train_seconds,
        on_card.predict_seconds, on_cpu.predict_seconds, same ? "Same bytes." : "THE BYTES DIFFER.");
    print_profile(rows, params);
    std::fflush(stdout);
    if (!peer_folder.empty() && workload.learner == Learner::boost)
      save_for_peer(peer_folder, workload, rows);
  }
  return all_same;
}

}  // namespace
}  // namespace tussock

int main(int count, char** arguments) try {
  return tussock::run_all(count > 1 ? arguments[1] : "") ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
