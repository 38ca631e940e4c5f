#include "tussock/smote.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "column_statistics.h"
#include "core/random.h"
#include "data/float_rows.h"
#include "data/value_counts.h"
#include "fail.h"
#include "parallel/parallel.h"
#include "tussock/neighbors.h"

namespace tussock {
namespace {

using neighbors::column_statistics;
using neighbors::ColumnStatistics;

constexpr std::size_t kRowsPerBlock = 2048;

/// A class's random draws, each with a key of its own and the synthetic row's number as its counter.
enum Draw : std::uint64_t { kSource, kNeighbor, kGap };

void check_arguments(MatrixView features, std::span<const float> labels, const Schema& schema,
                     const SmoteOptions& options) {
  require_on_host(features);
  if (features.is_sparse()) fail_usage("SMOTE takes a dense matrix");
  if (options.k_neighbors < 1) fail_usage("k_neighbors must be at least 1, not {}", options.k_neighbors);
  if (!(options.ratio > 0 && options.ratio <= 1)) {
    fail_usage("the SMOTE ratio must be above 0 and at most 1, not {}", options.ratio);
  }
  if (schema.classes.empty()) fail_usage("SMOTE balances classes, but the label holds amounts");
  if (labels.size() != features.rows)
    fail_data("there are {} labels for {} rows", labels.size(), features.rows);
  if (features.columns == 0) fail_data("SMOTE needs at least one feature");
  if (features.rows > INT32_MAX) fail_data("SMOTE takes at most {} rows", INT32_MAX);
  if (!schema.features.empty() && schema.features.size() != features.columns) {
    fail_data("the schema has {} features, but the matrix has {} columns", schema.features.size(),
              features.columns);
  }
}

std::vector<std::vector<std::size_t>> rows_by_class(std::span<const float> labels, std::size_t classes) {
  std::vector<std::vector<std::size_t>> members(classes);
  for (std::size_t row = 0; row < labels.size(); ++row) {
    const float label = labels[row];
    if (!(label >= 0 && label < classes) || label != static_cast<std::size_t>(label)) {
      fail_data("row {}: the label {} is not the position of one of {} classes", row + 1, label, classes);
    }
    members[static_cast<std::size_t>(label)].push_back(row);
  }
  return members;
}

/// The terms of the distance as all classes share them. The scale of categories is set class by class.
std::vector<DistanceTerm> shared_terms(MatrixView features, const Schema& schema, bool standardize,
                                       int threads) {
  const std::uint64_t infinite =
      ValueCounter(features, features.rows, nullptr, {}).survey(threads).first_infinite;
  if (infinite != Survey::kNoCell) {
    const std::size_t column = infinite % features.columns;
    fail_data(
        "row {}: column {}: SMOTE cannot use an infinite value", infinite / features.columns + 1,
        schema.features.empty() ? std::to_string(column + 1) : '"' + schema.features[column].name + '"');
  }
  const ColumnStatistics statistics = standardize ? column_statistics(features, threads) : ColumnStatistics();
  std::vector<DistanceTerm> terms(features.columns);
  for (std::size_t column = 0; column < features.columns; ++column) {
    if (standardize)
      terms[column].scale = statistics.deviations[column] > 0 ? 1 / statistics.deviations[column] : 0;
    terms[column].categorical = !schema.features.empty() && !schema.features[column].categories.empty();
  }
  return terms;
}

/// SMOTE-NC: a different category is as far as the median deviation of the class's numeric columns.
void scale_categories(std::span<DistanceTerm> terms, const ColumnStatistics& statistics) {
  std::vector<double> deviations;
  for (std::size_t column = 0; column < terms.size(); ++column) {
    const double deviation = statistics.deviations[column] * terms[column].scale;
    if (!terms[column].categorical && deviation > 0) deviations.push_back(deviation);
  }
  std::ranges::sort(deviations);
  const std::size_t count = deviations.size();
  const double median = count == 0 ? 1 : (deviations[(count - 1) / 2] + deviations[count / 2]) / 2;
  for (DistanceTerm& term : terms) term.scale = term.categorical ? median : term.scale;
}

/// For the search only, a missing number stands at the class's mean, and a missing category is one more.
std::vector<std::uint32_t> neighbors_in_class(const Matrix& members, std::vector<DistanceTerm> terms,
                                              std::span<const std::uint32_t> queries, std::size_t k,
                                              int threads) {
  const bool complete = !any_missing(members.values);
  if (complete && std::ranges::none_of(terms, &DistanceTerm::categorical)) {
    return nearest_neighbors(members, terms, queries, k, threads);
  }
  const ColumnStatistics statistics = column_statistics(members, threads);
  scale_categories(terms, statistics);
  Matrix filled = members;
  for (std::size_t at = 0; at < filled.values.size(); ++at) {
    const std::size_t column = at % filled.columns;
    if (std::isnan(filled.values[at]))
      filled.values[at] = terms[column].categorical ? -1 : statistics.means[column];
  }
  return nearest_neighbors(filled, terms, queries, k, threads);
}

/// The commonest category among the neighbours that have one, and of equals the nearest's.
float commonest_category(const Matrix& members, std::size_t column,
                         std::span<const std::uint32_t> neighbors) {
  const auto category = [&](std::uint32_t row) { return members(row, column); };
  const auto votes = [&](std::uint32_t row) {
    return std::ranges::count(neighbors, category(row), category);
  };
  return category(*std::ranges::max_element(neighbors, {}, votes));
}

/// x + gap * (neighbour - x). In double, where the difference cannot overflow or carry the result past an
/// end.
void interpolate(std::span<const float> source, std::span<const float> neighbor, double gap,
                 std::span<float> made) {
  for (std::size_t column = 0; column < made.size(); ++column) {
    const double from = source[column];
    const auto between = static_cast<float>(from + gap * (neighbor[column] - from));
    made[column] = is_missing(between) ? source[column] : between;
  }
}

/// One class's share of the result.
struct ClassPlan {
  std::span<const std::size_t> rows;
  std::size_t k = 0;
  std::uint64_t key = 0;
  std::size_t first_made = 0;
  std::size_t count = 0;
};

void oversample(MatrixView features, const std::vector<DistanceTerm>& terms, const ClassPlan& plan,
                int threads, std::span<float> room, SyntheticRows& made) {
  const Matrix members = take_rows(features, plan.rows);
  const std::uint64_t source_key = derive_key(plan.key, kSource);
  const std::uint64_t neighbor_key = derive_key(plan.key, kNeighbor);
  const std::uint64_t gap_key = derive_key(plan.key, kGap);

  // Only the rows that are drawn need their neighbours.
  std::vector<std::uint32_t> queries;
  std::vector<std::uint32_t> query_of(members.rows, UINT32_MAX);
  for (std::uint32_t index = 0; index < plan.count && queries.size() < members.rows; ++index) {
    const std::uint32_t source = random_below(source_key, index, members.rows);
    if (query_of[source] != UINT32_MAX) continue;
    query_of[source] = queries.size();
    queries.push_back(source);
  }
  const std::size_t k = std::max<std::size_t>(plan.k, 1);  // The row of a class of one is its own neighbour.
  const std::vector<std::uint32_t> found =
      plan.k == 0 ? queries : neighbors_in_class(members, terms, queries, k, threads);

  std::vector<std::size_t> categorical;
  for (std::size_t column = 0; column < terms.size(); ++column) {
    if (terms[column].categorical) categorical.push_back(column);
  }
  parallel_blocks(plan.count, kRowsPerBlock, threads, [&](std::size_t begin, std::size_t end, int) {
    for (std::size_t index = begin; index < end; ++index) {
      const std::uint32_t source = random_below(source_key, index, members.rows);
      const auto neighbors = std::span(found).subspan(query_of[source] * k, k);
      const std::uint32_t neighbor = neighbors[random_below(neighbor_key, index, k)];
      const std::span<float> row =
          room.subspan((plan.first_made + index) * features.columns, features.columns);
      interpolate(members.row(source), members.row(neighbor), random_fraction(gap_key, index), row);
      for (const std::size_t column : categorical)
        row[column] = commonest_category(members, column, neighbors);
      made.sources[plan.first_made + index] = plan.rows[source];
    }
  });
}

std::string small_class_note(const std::string& name, std::size_t rows) {
  if (rows == 1) return fmt::format("class \"{}\" has one row, so SMOTE can only copy it", name);
  return fmt::format("class \"{}\" has {} rows, so SMOTE uses k = {} for it", name, rows, rows - 1);
}

}  // namespace

SyntheticRows smote(MatrixView features, std::span<const float> labels, const Schema& schema,
                    const SmoteOptions& options, const NoteSink& notes) {
  check_arguments(features, labels, schema, options);
  const int threads = resolve_threads(options.threads);
  const std::vector<DistanceTerm> terms = shared_terms(features, schema, options.standardize, threads);
  const std::vector<std::vector<std::size_t>> members = rows_by_class(labels, schema.classes.size());
  const std::size_t largest = std::ranges::max_element(members, {}, std::ranges::size)->size();
  const std::size_t target = std::llround(options.ratio * largest);

  std::vector<ClassPlan> plans;
  SyntheticRows made;
  for (std::size_t label = 0; label < members.size(); ++label) {
    const std::size_t rows = members[label].size();
    if (rows == 0 || rows >= target) continue;
    const std::size_t k = std::min<std::size_t>(options.k_neighbors, rows - 1);
    if (notes && std::cmp_less(k, options.k_neighbors)) notes(small_class_note(schema.classes[label], rows));
    plans.push_back({members[label], k, derive_key(options.seed, label), made.labels.size(), target - rows});
    made.labels.insert(made.labels.end(), target - rows, static_cast<float>(label));
  }
  if (options.room.empty()) made.features = Matrix{made.labels.size(), features.columns};
  const std::span<float> room = options.room.empty() ? made.features.values : options.room;
  if (room.size() < made.labels.size() * features.columns)
    fail_usage("SMOTE needs room for {} rows", made.labels.size());
  made.sources.resize(made.labels.size());
  for (const ClassPlan& plan : plans) oversample(features, terms, plan, threads, room, made);
  return made;
}

}  // namespace tussock
