#include "train/problem.h"

#include <algorithm>
#include <cmath>

#include "core/exact_sum.h"
#include "data/feature_names.h"
#include "fail.h"
#include "parse_text.h"
#include "predict/predict.h"
#include "train/backend.h"
#include "train/class_factors.h"
#include "tussock/sparse.h"
#include "tussock/units.h"

namespace tussock {
namespace {

constexpr std::size_t kMostRows = (std::size_t{1} << 31) - 1;
constexpr std::size_t kMostFeatures = 1 << 20;

void check_dataset(const Dataset& data, std::size_t columns, std::size_t classes, const std::string& name,
                   RowShare share) {
  const std::size_t rows = data.features.rows;
  if (share.all == 0 || share.all > kMostRows)
    fail_data("{} has {} rows; it needs 1 to {}", name, share.all, kMostRows);
  if (columns == 0 || columns > kMostFeatures) {
    fail_data("{} has {} features; it needs 1 to {}", name, columns, kMostFeatures);
  }
  if (data.features.columns != columns) {
    fail_data("{} has {} features where {} are expected", name, data.features.columns, columns);
  }
  check_sparse(data.features);
  if (rows == 0) return;
  if (data.labels.empty() || data.labels.size() % rows != 0 || (classes > 0 && data.labels.size() != rows)) {
    fail_data("{} has {} rows but {} labels", name, rows, data.labels.size());
  }
  if (!data.weights.empty() && data.weights.size() != rows) {
    fail_data("{} has {} rows but {} weights", name, rows, data.weights.size());
  }
  if (!data.groups.empty() && data.groups.size() != rows) {
    fail_data("{} has {} rows but {} groups", name, rows, data.groups.size());
  }
  if (data.base_margins.size() % rows != 0)
    fail_data("{} has {} rows but {} base margins", name, rows, data.base_margins.size());
  for (std::size_t at = 0; at < data.labels.size(); ++at) {
    const float label = data.labels[at];
    if (!std::isfinite(label))
      fail_data("{}, row {}: the label is missing or infinite", name, share.first + at / data.targets() + 1);
    if (classes > 0 && !(label >= 0 && label < static_cast<float>(classes) && label == std::trunc(label))) {
      fail_data("{}, row {}: label {} is not a position among {} classes", name, share.first + at + 1, label,
                classes);
    }
  }
  for (std::size_t row = 0; row < data.weights.size(); ++row) {
    if (data.weights[row] >= 0 && std::isfinite(data.weights[row])) continue;
    fail_data("{}, row {}: weight {} is not a finite number from 0 up", name, share.first + row + 1,
              data.weights[row]);
  }
}

Storage storage_of(MatrixView features) {
  if (!features.is_sparse()) return Storage::dense;
  for (std::int64_t at = features.sparse.row_starts[0]; at < features.sparse.row_starts[features.rows];
       ++at) {
    if (std::isnan(features.data[at])) return Storage::sparse_with_missing;
  }
  return Storage::sparse;
}

/// None if every row of this process has weight.
std::optional<std::vector<std::size_t>> rows_with_weight(const Dataset& data, const Processes& holders) {
  const std::size_t count = data.features.rows - std::ranges::count(data.weights, 0.0F);
  if (holders.sum(count) == 0) fail_data("every row of a data set has weight 0");
  if (count == data.features.rows) return std::nullopt;
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < data.weights.size(); ++row) {
    if (data.weights[row] > 0) rows.push_back(row);
  }
  return rows;
}

}  // namespace

template <class T>
T& Problem::keep(T value) const {
  const auto kept = std::make_shared<T>(std::move(value));
  storage_.push_back(kept);
  return *kept;
}

Problem::Problem(const Dataset& data, const Params& params, const TrainOptions& options,
                 const Backend& backend, const Processes& holders)
    : holders_(holders),
      bins_(holders.are_several() ? nullptr : options.bins),
      targets_(holders.largest(data.targets())),
      schema_(options.schema),
      training_(data),
      validation_(options.validation) {
  if (options.start_from != nullptr && schema_.features.empty())
    schema_.features = options.start_from->schema().features;
  schema_.absent = params.absent;
  const std::size_t columns = schema_.features.empty() ? data.features.columns : schema_.features.size();
  const auto admit = [&](Dataset& set, const std::string& name) {
    check_dataset(set, columns, classes(), name, holders_.share(set.features.rows));
    if (set.features.rows > 0 && set.targets() != targets_)
      fail_data("{} has {} targets, not {}", name, set.targets(), targets_);
    if (holders_.largest(columns) != columns ||
        holders_.any(set.features.is_sparse()) != set.features.is_sparse())
      fail_data("{} must have the same columns in every process, and be sparse in all or none", name);
    if (set.features.data.on_device) reader_ = &backend.device_reader();
    set.features = with_absent_rule(set.features, schema_);
  };
  admit(training_, "the training set");
  drop_weightless_rows();
  for (std::size_t at = 0; at < validation_.size(); ++at) {
    admit(validation_[at], fmt::format("validation set {}", at + 1));
    if (const auto rows = rows_with_weight(validation_[at], holders_))
      validation_[at] = take(validation_[at], *rows);
  }
  name_features();
  schema_.trained_on = std::ranges::max(holders_.gather_one(storage_of(training_.features)));
  const bool continues_regression =
      options.start_from != nullptr && options.start_from->schema().classes.empty();
  if (targets_ > 1 && params.objective != Objective::automatic && !is_for_amounts(params.objective)) {
    fail_usage("several targets need an objective for amounts");
  }
  if (schema_.classes.empty() && targets_ == 1 && !continues_regression && !options.amounts)
    encode_labels(params.objective, holders_.are_several() ? options.collective : nullptr);
  check_classes(params.objective);
  if (params.early_stopping_rounds > 0 && validation_.empty()) hold_out(params);
  apply_class_weights(params);
  share_ = holders_.share(training_.features.rows);
}

BinStore Problem::bin_store(Binning binning) const {
  return {bins_ != nullptr ? bins_->content_for(training_.features) : nullptr, binning};
}

Cuts Problem::cuts(const BinStore& store, int threads) const {
  return *store.get_made([&] {
    return std::make_shared<const Cuts>(
        find_cuts(training_.features, schema_, store.binning, threads, reader_, holders_));
  });
}

void Problem::check_classes(Objective objective) const {
  if (classes() == 1) {
    fail_data("every row has class \"{}\"; training needs two, or objective reg:squarederror for amounts",
              schema_.classes.front());
  }
  if (classes() > 0 && is_for_amounts(objective)) {
    fail_usage("this objective needs numbers, not classes");
  }
  if (classes() > 2 && objective == Objective::logistic) {
    fail_usage("objective binary:logistic needs two classes, not {}; use multi:softprob", classes());
  }
}

MatrixView Problem::on_host(MatrixView features) const {
  return features.data.on_device ? keep(reader_->fetch(features, {})) : features;
}

MatrixView Problem::take_features(MatrixView features, std::span<const std::size_t> rows) {
  if (features.is_sparse()) return with_absent_rule(keep(take_sparse_rows(features, rows)), schema_);
  if (!features.data.on_device) return keep(take_rows(features, rows));
  MatrixView taken{keep(reader_->take_rows(features, rows)).get(), rows.size(), features.columns};
  taken.data.on_device = true;
  return taken;
}

Dataset Problem::take(const Dataset& data, std::span<const std::size_t> rows) {
  const auto take_cells = [&](std::span<const float> cells) -> std::span<const float> {
    return keep(take_values(cells, rows, cells.size() / data.features.rows));
  };
  return {take_features(data.features, rows), take_cells(data.labels), take_cells(data.weights),
          keep(take_codes(data.groups, rows)), take_cells(data.base_margins)};
}

void Problem::drop_weightless_rows() {
  if (auto rows = rows_with_weight(training_, holders_)) keep_training_rows(std::move(*rows));
}

void Problem::keep_training_rows(std::vector<std::size_t> rows) {
  training_ = take(training_, rows);
  for (std::size_t& row : rows) row = given_row(row);
  given_rows_ = std::move(rows);
}

void Problem::hold_out(const Params& params) {
  auto [kept, held] =
      hold_out_rows(training_.features.rows, training_.groups, training_.labels, classes(), params);
  validation_.push_back(take(training_, held));
  keep_training_rows(std::move(kept));
}

void Problem::start_from(const Ensemble& ensemble, const Backend& backend, int threads) {
  const Predictor predictor(ensemble);
  const auto advance = [&](Dataset& set) {
    check_base_margins(set.base_margins, set.features.rows, ensemble);
    if (holders_.any(!set.base_margins.empty()) != holders_.any(!training_.base_margins.empty())) {
      fail_usage("base margins must be given for the training set and every validation set, or for none");
    }
    if (ensemble.trees.empty() || set.features.rows == 0) return;
    std::vector<float>& margins = keep(std::vector<float>(set.features.rows * ensemble.outputs()));
    backend.predict(predictor, {set.features, margins, true, set.base_margins, threads});
    set.base_margins = margins;
  };
  std::ranges::for_each(validation_, advance);
  advance(training_);
}

void Problem::name_features() {
  for (std::size_t column = schema_.features.size(); column < training_.features.columns; ++column) {
    schema_.features.push_back({default_feature_name(column)});
  }
}

void Problem::encode_labels(Objective objective, Collective* collective) {
  const std::span<const float> given = training_.labels;
  std::vector<float> positions(given.begin(), given.end());
  schema_.classes = encode_classes(positions, objective, collective);
  if (schema_.classes.empty()) return;
  training_.labels = keep(std::move(positions));

  std::vector<float> class_values(classes());
  for (std::size_t k = 0; k < classes(); ++k)
    parse_number(schema_.classes[k], class_values[k], -INFINITY, INFINITY);
  for (Dataset& set : validation_) {
    const std::span<float> labels = keep(std::vector<float>(set.labels.begin(), set.labels.end()));
    for (float& label : labels) {
      const auto found = std::ranges::lower_bound(class_values, label);
      if (found == class_values.end() || *found != label) {
        fail_data("a validation set has class {}, which the training set lacks", label);
      }
      label = static_cast<float>(found - class_values.begin());
    }
    set.labels = labels;
  }
}

void Problem::apply_class_weights(const Params& params) {
  const std::vector<double> factors = class_factors(*this, params);
  if (factors.empty()) return;
  const std::span<float> weights = keep(std::vector<float>(training_.labels.size()));
  for (std::size_t row = 0; row < weights.size(); ++row) {
    const double factor = factors[static_cast<std::size_t>(training_.labels[row])];
    weights[row] = static_cast<float>(training_.weights.empty() ? factor : factor * training_.weights[row]);
    if (std::isinf(weights[row])) fail_usage("the class weights make the weight of row {} infinite", row + 1);
  }
  training_.weights = weights;
  drop_weightless_rows();
}

void report_progress(const TrainOptions& options, const Progress& progress) {
  if (options.on_progress && !options.on_progress(progress)) {
    throw Error(Error::Kind::cancelled, "training was cancelled");
  }
}

double total_weight(const Dataset& data, const Processes& holders) {
  ExactSum total;
  for (const float weight : data.weights) total.add(weight);
  return holders.sum(total).value() +
         static_cast<double>(holders.sum(data.features.rows - data.weights.size()));
}

std::vector<double> class_totals(const Problem& problem) {
  const Dataset& data = problem.training();
  std::vector<ExactSum> sums(problem.classes());
  for (std::size_t row = 0; row < data.labels.size(); ++row) {
    sums[static_cast<std::size_t>(data.labels[row])].add(data.weights.empty() ? 1 : data.weights[row]);
  }
  problem.holders().sum_each(std::span(sums));
  std::vector<double> totals(sums.size());
  std::ranges::transform(sums, totals.begin(), &ExactSum::value);
  return totals;
}

}  // namespace tussock
