// The model file, as docs/model-format.md describes it.
#pragma once

#include <string>
#include <string_view>

#include "tussock/schema.h"
#include "tussock/tree.h"

namespace tussock {

struct StoredModel {
  Schema schema;
  std::vector<Ensemble> ensembles;
  std::string recipe;
};

std::string write_model(const Schema& schema, const std::vector<Ensemble>& ensembles,
                        const std::string& recipe, bool binary);

/// Checks the file's own structure; whether the trees make sense is for validate_ensemble().
StoredModel read_model(std::string_view bytes);

}  // namespace tussock
