#include "train/problem.h"

#include <algorithm>
#include <cmath>
#include <sstream>

#include "core/exact_sum.h"
#include "data/feature_names.h"
#include "params/fields.h"
#include "train/backend.h"

namespace tussock {
namespace {

constexpr std::size_t kMostRows = (std::size_t{1} << 31) - 1;
constexpr std::size_t kMostFeatures = 1 << 20;

void check_dataset(const Dataset& data, std::size_t columns, std::size_t classes, const std::string& name) {
  const std::size_t rows = data.features.rows;
  if (rows == 0 || rows > kMostRows) fail_data("{} has {} rows; it needs 1 to {}", name, rows, kMostRows);
  if (columns == 0 || columns > kMostFeatures) {
    fail_data("{} has {} features; it needs 1 to {}", name, columns, kMostFeatures);
  }
  if (data.features.columns != columns) {
    fail_data("{} has {} features where {} are expected", name, data.features.columns, columns);
  }
  if (data.labels.size() != rows) fail_data("{} has {} rows but {} labels", name, rows, data.labels.size());
  if (!data.weights.empty() && data.weights.size() != rows) {
    fail_data("{} has {} rows but {} weights", name, rows, data.weights.size());
  }
  for (std::size_t row = 0; row < rows; ++row) {
    const float label = data.labels[row];
    if (!std::isfinite(label)) fail_data("{}, row {}: the label is missing or infinite", name, row + 1);
    if (classes > 0 && !(label >= 0 && label < static_cast<float>(classes) && label == std::trunc(label))) {
      fail_data("{}, row {}: label {} is not a position among {} classes", name, row + 1, label, classes);
    }
    if (!data.weights.empty() && !(data.weights[row] >= 0 && std::isfinite(data.weights[row]))) {
      fail_data("{}, row {}: weight {} is not a finite number from 0 up", name, row + 1, data.weights[row]);
    }
  }
}

/// Each class that has rows gets the same total weight, and the grand total is unchanged.
std::vector<double> balancing_factors(const Dataset& data, std::size_t classes) {
  std::vector<double> factors = class_totals(data, classes);
  const double share = total_weight(data) / static_cast<double>(classes - std::ranges::count(factors, 0.0));
  for (double& factor : factors) factor = factor > 0 ? share / factor : 0;
  return factors;
}

/// Reads CLASS:WEIGHT,... A class that is not listed has weight 1.
std::vector<double> listed_factors(const std::string& list, const std::vector<std::string>& classes) {
  std::vector<double> factors(classes.size(), 1);
  std::istringstream entries(list);
  for (std::string entry; std::getline(entries, entry, ',');) {
    const std::size_t colon = entry.rfind(':');
    double factor = 0;
    if (colon == std::string::npos ||
        !parse_number(std::string_view(entry).substr(colon + 1), factor, 0, 1e30)) {
      fail_usage("class_weight must be balanced or CLASS:WEIGHT,... with weights from 0 up, not \"{}\"",
                 entry);
    }
    const std::string name = entry.substr(0, colon);
    const auto found = std::ranges::find(classes, name);
    if (found == classes.end()) {
      fail_usage("class_weight: there is no class \"{}\"; did you mean {}?", name,
                 nearest_word(name, classes));
    }
    factors[found - classes.begin()] = factor;
  }
  return factors;
}

}  // namespace

Problem::Problem(const Dataset& data, const Params& params, const TrainOptions& options,
                 const Backend& backend)
    : schema_(options.schema), training_(data) {
  const auto is_on_device = [](const Dataset& set) { return set.features.data.on_device; };
  if (is_on_device(data) || std::ranges::any_of(options.validation, is_on_device))
    reader_ = &backend.device_reader();
  const std::size_t columns = schema_.features.empty() ? data.features.columns : schema_.features.size();
  check_dataset(data, columns, classes(), "the training set");
  drop_weightless_training_rows();
  for (const Dataset& set : options.validation) {
    check_dataset(set, columns, classes(), fmt::format("validation set {}", validation_.size() + 1));
    std::vector<std::size_t> kept;
    validation_.push_back(without_weightless_rows(set, kept));
  }
  name_features();
  if (schema_.classes.empty()) encode_labels(params.objective);
  check_classes(params.objective);
  apply_class_weights(params);
}

void Problem::check_classes(Objective objective) const {
  if (classes() == 1) {
    fail_data("every row has class \"{}\"; training needs two, or objective reg:squarederror for amounts",
              schema_.classes.front());
  }
  if (classes() > 0 && objective == Objective::squared_error) {
    fail_usage("objective reg:squarederror needs numbers, not classes");
  }
  if (classes() > 2 && objective == Objective::logistic) {
    fail_usage("objective binary:logistic needs two classes, not {}; use multi:softprob", classes());
  }
}

std::span<float> Problem::keep(std::vector<float> values) { return storage_.emplace_back(std::move(values)); }

MatrixView Problem::keep_rows(MatrixView features, std::span<const std::size_t> rows) {
  if (!features.data.on_device)
    return {keep(take_rows(features, rows).values).data(), rows.size(), features.columns};
  MatrixView kept{device_storage_.emplace_back(reader_->take_rows(features, rows)).get(), rows.size(),
                  features.columns};
  kept.data.on_device = true;
  return kept;
}

/// Lists the `rows` that it keeps, unless that is all of them.
Dataset Problem::without_weightless_rows(const Dataset& data, std::vector<std::size_t>& rows) {
  if (std::ranges::find(data.weights, 0.0F) == data.weights.end()) return data;
  for (std::size_t row = 0; row < data.weights.size(); ++row) {
    if (data.weights[row] > 0) rows.push_back(row);
  }
  if (rows.empty()) fail_data("every row of a data set has weight 0");
  return {keep_rows(data.features, rows), keep(take_values(data.labels, rows)),
          keep(take_values(data.weights, rows))};
}

void Problem::drop_weightless_training_rows() {
  std::vector<std::size_t> kept;
  training_ = without_weightless_rows(training_, kept);
  for (std::size_t& row : kept) row = given_row(row);
  if (!kept.empty()) given_rows_ = std::move(kept);
}

void Problem::name_features() {
  for (std::size_t column = schema_.features.size(); column < training_.features.columns; ++column) {
    schema_.features.push_back({default_feature_name(column)});
  }
}

void Problem::encode_labels(Objective objective) {
  const std::span<const float> given = training_.labels;
  std::vector<float> positions(given.begin(), given.end());
  schema_.classes = encode_classes(positions, objective);
  if (schema_.classes.empty()) return;
  training_.labels = keep(std::move(positions));

  std::vector<float> class_values(classes());
  for (std::size_t row = 0; row < given.size(); ++row) {
    class_values[static_cast<std::size_t>(training_.labels[row])] = given[row];
  }
  for (Dataset& set : validation_) {
    const std::span<float> labels = keep({set.labels.begin(), set.labels.end()});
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
  if (params.scale_pos_weight != 1 && classes() != 2) {
    fail_usage("scale_pos_weight needs exactly two classes; use class_weight for more");
  }
  if (params.class_weight.empty() && params.scale_pos_weight == 1) return;
  if (classes() == 0) fail_usage("class_weight has no meaning in regression");
  std::vector<double> factors = params.class_weight == "balanced"
                                    ? balancing_factors(training_, classes())
                                    : listed_factors(params.class_weight, schema_.classes);
  factors.back() *= params.scale_pos_weight;
  const std::span<float> weights = keep(std::vector<float>(training_.labels.size()));
  for (std::size_t row = 0; row < weights.size(); ++row) {
    const double factor = factors[static_cast<std::size_t>(training_.labels[row])];
    weights[row] = static_cast<float>(training_.weights.empty() ? factor : factor * training_.weights[row]);
    if (std::isinf(weights[row])) fail_usage("the class weights make the weight of row {} infinite", row + 1);
  }
  training_.weights = weights;
  drop_weightless_training_rows();
}

void report_progress(const TrainOptions& options, const Progress& progress) {
  if (options.on_progress && !options.on_progress(progress)) {
    throw Error(Error::Kind::cancelled, "training was cancelled");
  }
}

double total_weight(const Dataset& data) {
  if (data.weights.empty()) return static_cast<double>(data.labels.size());
  ExactSum total;
  for (const float weight : data.weights) total.add(weight);
  return total.value();
}

std::vector<double> class_totals(const Dataset& data, std::size_t classes) {
  std::vector<ExactSum> sums(classes);
  for (std::size_t row = 0; row < data.labels.size(); ++row) {
    sums[static_cast<std::size_t>(data.labels[row])].add(data.weights.empty() ? 1 : data.weights[row]);
  }
  std::vector<double> totals(classes);
  std::ranges::transform(sums, totals.begin(), &ExactSum::value);
  return totals;
}

}  // namespace tussock
