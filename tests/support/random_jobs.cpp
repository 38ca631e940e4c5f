#include "support/random_jobs.h"

namespace tussock::testing {
namespace {

class Dice {
 public:
  explicit Dice(unsigned seed) : random_(seed) {}

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[random_() % choices.size()];
  }
  bool one_in(unsigned count) { return random_() % count == 0; }

 private:
  std::mt19937 random_;
};

RandomJob random_data(Dice& dice, unsigned seed, std::size_t most_rows) {
  Shape shape{.rows = dice.pick<std::size_t>({1, 2, 17, 257, most_rows / 3, most_rows - 1, most_rows}),
              .columns = dice.pick<std::size_t>({1, 3, 7, 19, 33, 70}),
              .classes = dice.pick({0, 0, 2, 3, 5}),
              .distinct = dice.pick({0, 0, 2, 40}),
              .missing = dice.pick({0.0, 0.0, 0.1, 0.6}),
              .weighted = dice.one_in(3),
              .seed = seed};
  RandomJob job{make_rows(shape), {}, {}, shape.classes};
  for (std::size_t row = 0; shape.columns > 3 && row < shape.rows; ++row) {
    job.rows.features(row, 1) = seed % 2 == 0 ? 7 : NAN;
  }
  if (shape.classes == 0 && dice.one_in(3)) job.rows.labels.back() = 1e9;
  if (shape.weighted && dice.one_in(2)) {
    for (float& weight : job.rows.weights) weight = dice.pick({1e-6F, 1e-2F, 1.0F, 1e3F, 1e6F});
  }
  shape.rows = 101;
  shape.missing = 0.1;
  shape.seed = ~seed;
  job.validation = make_rows(shape);
  return job;
}

template <class T>
void append_bytes(std::string& bytes, std::span<const T> values) {
  bytes.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
}

}  // namespace

RandomJob random_boosting_job(unsigned seed, std::size_t most_rows) {
  Dice dice(seed);
  RandomJob job = random_data(dice, seed, most_rows);
  Params& params = job.params;
  params.objective = job.classes == 0 ? Objective::squared_error : Objective::automatic;
  params.n_estimators = 3;
  params.learning_rate = 0.4;
  params.max_depth = dice.pick({1, 3, 4, 6, 0});
  params.max_leaves = dice.pick({0, 0, 0, 1, 5, 12});
  params.grow_policy = dice.pick({GrowPolicy::depthwise, GrowPolicy::leafwise});
  params.max_bin = dice.pick({2, 37, 256, 256, 700});
  params.reg_lambda = dice.pick({0.0, 1.0, 1.0, 20.0});
  params.reg_alpha = dice.pick({0.0, 0.0, 0.0, 0.5});
  params.gamma = dice.pick({0.0, 0.0, 0.3});
  params.min_child_weight = dice.pick({0.0, 1.0, 1.0, 4.0});
  params.min_samples_leaf = dice.pick({1, 1, 6});
  params.max_delta_step = dice.pick({0.0, 0.0, 0.0, 0.7});
  params.subsample = dice.pick({1.0, 1.0, 0.6});
  params.colsample_bytree = dice.pick({1.0, 1.0, 0.5});
  params.colsample_bylevel = dice.pick({1.0, 1.0, 0.7});
  params.colsample_bynode = dice.pick({1.0, 1.0, 0.6});
  params.class_weight = job.classes > 0 && dice.one_in(4) ? "balanced" : "";
  if (dice.one_in(3)) params.eval_metric = job.classes == 0 ? Metric::mae : Metric::error;
  params.splitter = dice.one_in(5) ? Splitter::random : Splitter::best;
  params.early_stopping_rounds = dice.pick({0, 0, 1});
  params.seed = seed;
  return job;
}

RandomJob random_forest_job(unsigned seed, std::size_t most_rows) {
  Dice dice(seed);
  RandomJob job = random_data(dice, seed, most_rows);
  Params& params = job.params;
  params.learner = Learner::forest;
  params.objective = job.classes == 0 ? Objective::squared_error : Objective::automatic;
  params.n_estimators = 3;
  params.max_depth = dice.pick({0, 0, 5});
  params.max_leaves = dice.pick({0, 0, 0, 9});
  params.max_bin = dice.pick({3, 37, 256, 256, 4096, 4096});
  params.splitter = dice.one_in(4) ? Splitter::random : Splitter::best;
  params.min_samples_leaf = dice.pick({1, 1, 4});
  params.min_samples_split = dice.pick({2, 2, 11});
  params.min_impurity_decrease = dice.pick({0.0, 0.0, 0.0, 0.002});
  params.max_features = dice.pick({"sqrt", "sqrt", "log2", "1", "0.3"});
  params.bootstrap = dice.pick({Bootstrap::on, Bootstrap::on, Bootstrap::off});
  if (job.classes > 0) {
    params.criterion = dice.pick({Criterion::gini, Criterion::gini, Criterion::entropy});
    params.voting = dice.pick({Voting::soft, Voting::hard});
    params.class_weight = dice.pick({"", "", "balanced"});
    if (dice.one_in(5)) params.bootstrap = Bootstrap::balanced;
  }
  params.seed = seed;
  return job;
}

std::string outcome_of(const RandomJob& job, int threads, const Backend* backend) {
  std::string curve;
  TrainOptions options{.schema = numbered_classes(job.classes), .backend = backend};
  if (job.params.learner == Learner::boost) options.validation = {job.validation};
  options.on_progress = [&](const Progress& progress) {
    append_bytes(curve, progress.validation);
    return true;
  };
  Params params = job.params;
  params.threads = threads;
  const Model model = train(job.rows, params, options);
  std::string bytes = model.serialize(ModelFormat::binary) + curve;
  append_bytes<float>(bytes, model.predict(job.validation.features, {threads, backend}).values);
  return bytes;
}

}  // namespace tussock::testing
