#include "support/random_jobs.h"

#include <algorithm>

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
  if (dice.one_in(3)) job = with_categories(std::move(job), dice.pick({3, 9, 90, 400}));
  job.sparse = dice.one_in(3);
  if (!job.sparse) return job;
  job.params.absent = dice.pick({Absent::zero, Absent::zero, Absent::missing});
  for (Rows* rows : {&job.rows, &job.validation}) {
    for (std::size_t at = 0; at < rows->features.values.size(); ++at) {
      if (at % shape.columns % 4 != 2 && !dice.one_in(9))
        rows->features.values[at] = job.params.absent == Absent::zero ? 0 : NAN;
    }
  }
  return job;
}

/// Chooses an objective for amounts, and makes the labels suit it.
void choose_objective(Dice& dice, RandomJob& job) {
  using enum Objective;
  const Objective objective = job.params.objective =
      dice.pick({squared_error, squared_error, squared_error, squared_error, absolute_error, pseudo_huber,
                 quantile, poisson, gamma, tweedie, rank_ndcg, rank_map, rank_pairwise});
  const bool several = objective != quantile && !is_ranking(objective) && dice.one_in(4);
  if (objective == quantile) job.params.quantile_alpha = dice.pick({"0.3", "0.1,0.9"});
  for (Rows* rows : {&job.rows, &job.validation}) {
    std::vector<float> labels;
    for (std::size_t row = 0; row < rows->labels.size(); ++row) {
      float label = rows->labels[row];
      if (objective >= poisson) label = std::min(std::abs(label), 4.0F) + 0.01F;
      labels.push_back(is_ranking(objective) ? std::floor(label) : label);
      if (several) labels.push_back(label * label / 3 + 1);
      if (is_ranking(objective)) rows->groups.push_back(row * row % 23);
    }
    rows->labels = labels;
  }
}

void constrain(Dice& dice, RandomJob& job) {
  const std::size_t columns = job.rows.features.columns;
  if (columns < 3) return;
  if (dice.one_in(4)) job.params.monotone_constraints = "1:1,2:-1";
  if (dice.one_in(5))
    job.params.interaction_constraints = "[[0,1],[1,2," + std::to_string(columns - 1) + "]]";
}

template <class T>
void append_bytes(std::string& bytes, std::span<const T> values) {
  bytes.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
}

/// The parts are uneven, and often empty.
Dataset own_part(const Dataset& data, Place place, unsigned seed) {
  const std::size_t rows = data.features.rows;
  Dice dice(seed);
  std::vector<std::size_t> ends = {0, rows};
  for (int rank = 1; rank < place.size; ++rank)
    ends.push_back(dice.pick<std::size_t>({0, 1, rows / 7, rows / 2, rows * 4 / 5, rows}));
  std::ranges::sort(ends);
  const std::size_t first = ends[place.rank];
  const std::size_t count = ends[place.rank + 1] - first;
  const auto part = [&](const auto values) {
    return values.subspan(values.size() / rows * first, values.size() / rows * count);
  };
  return {data.features.slice(first, count), part(data.labels), part(data.weights), part(data.groups)};
}

}  // namespace

RandomJob with_categories(RandomJob job, int categories) {
  job.features.resize(job.rows.features.columns);
  for (std::size_t column = 0; column < job.features.size(); ++column) {
    job.features[column].name = "x" + std::to_string(column);
    if (column % 3 != 0) continue;
    job.features[column].categories = numbered_classes(categories).classes;
    for (Matrix* features : {&job.rows.features, &job.validation.features}) {
      for (std::size_t row = 0; row < features->rows; ++row) {
        float& value = (*features)(row, column);
        value =
            std::fmod(7 * std::floor((std::abs(value + 3)) * categories / 5), static_cast<float>(categories));
      }
    }
  }
  return job;
}

SparseMatrix to_sparse(const Matrix& matrix, Absent absent) {
  SparseMatrix sparse{matrix.columns};
  for (std::size_t row = 0; row < matrix.rows; ++row) {
    for (std::size_t column = 0; column < matrix.columns; ++column) {
      if (absent == Absent::zero ? matrix(row, column) == 0 : std::isnan(matrix(row, column))) continue;
      sparse.column_indices.push_back(static_cast<std::int32_t>(column));
      sparse.values.push_back(matrix(row, column));
    }
    sparse.row_starts.push_back(std::ssize(sparse.values));
  }
  return sparse;
}

RandomJob random_boosting_job(unsigned seed, std::size_t most_rows) {
  Dice dice(seed);
  RandomJob job = random_data(dice, seed, most_rows);
  Params& params = job.params;
  if (job.classes == 0) choose_objective(dice, job);
  constrain(dice, job);
  params.max_cat_threshold = dice.pick({64, 64, 5});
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
  params.min_weight_fraction_leaf = dice.pick({0.0, 0.0, 0.0, 0.01});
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

std::string outcome_of(const RandomJob& job, int threads, const Backend* backend, Collective* collective) {
  std::string curve;
  const SparseMatrix sparse[] = {to_sparse(job.rows.features, job.params.absent),
                                 to_sparse(job.validation.features, job.params.absent)};
  Dataset sets[] = {job.rows, job.validation};
  for (int set = 0; job.sparse && set < 2; ++set) sets[set].features = sparse[set];
  const MatrixView predicted = sets[1].features;
  for (int set = 0; collective != nullptr && set < 2; ++set)
    sets[set] = own_part(sets[set], collective->in_job(), job.params.seed + set);
  TrainOptions options{.schema = numbered_classes(job.classes), .backend = backend, .collective = collective};
  options.schema.features = job.features;
  if (job.params.learner == Learner::boost) options.validation = {sets[1]};
  options.on_progress = [&](const Progress& progress) {
    append_bytes(curve, progress.validation);
    return true;
  };
  Params params = job.params;
  params.threads = threads;
  const Model model = train(sets[0], params, options);
  Schema however_stored = model.schema();
  however_stored.trained_on = Storage::dense;
  std::string bytes = Model(however_stored, model.ensembles()).serialize(ModelFormat::binary) + curve;
  append_bytes<float>(bytes, model.predict(predicted, {threads, backend}).values);
  return bytes;
}

}  // namespace tussock::testing
