// Seeded training jobs that between them use every option, at awkward sizes.
#pragma once

#include "support/synthetic.h"
#include "tussock/sparse.h"

namespace tussock::testing {

struct RandomJob {
  Rows rows;
  Rows validation;
  Params params;
  int classes;
  std::vector<Feature> features = {};
  bool sparse = false;  ///< The features are passed as a sparse matrix.
};

/// Makes every third feature categorical.
RandomJob with_categories(RandomJob job, int categories);

/// Leaves out the zeros, or else the missing values.
SparseMatrix to_sparse(const Matrix& matrix, Absent absent = Absent::zero);

/// `most_rows` bounds the cost.
RandomJob random_boosting_job(unsigned seed, std::size_t most_rows);

RandomJob random_forest_job(unsigned seed, std::size_t most_rows);

/// The model's bytes, then those of its validation curve and predictions. With a collective, this process
/// trains on a part of the rows.
std::string outcome_of(const RandomJob& job, int threads, const Backend* backend = nullptr,
                       Collective* collective = nullptr);

}  // namespace tussock::testing
