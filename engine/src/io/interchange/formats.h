// Other runtimes' forms of a model, as docs/model-format.md describes them.
#pragma once

#include "io/model_file.h"
#include "tussock/error.h"

namespace tussock {

/// XGBoost has no class names, so each travels in an attribute: this prefix, and then its position.
constexpr std::string_view kClassAttribute = "tussock_class_";

bool is_xgboost_model(std::string_view bytes);
/// Takes JSON or UBJSON. As with read_model(), whether the trees make sense is for validate_ensemble().
StoredModel read_xgboost_model(std::string_view bytes);

std::string write_xgboost_model(const Schema& schema, const Ensemble& ensemble, const NoteSink& notes);
std::string write_c_source(const Schema& schema, const Ensemble& ensemble, std::size_t prediction_width);

}  // namespace tussock
