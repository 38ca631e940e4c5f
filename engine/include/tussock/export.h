// Models in the forms that other runtimes take.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "tussock/error.h"
#include "tussock/model.h"

namespace tussock {

enum class ExportFormat {
  xgboost,  ///< XGBoost's JSON.
  c,        ///< One C99 file that needs no library.
};

/// Throws a usage Error unless `name` is one of the enumerators.
ExportFormat parse_export_format(std::string_view name);

/// What every export starts with. Throws a usage Error for a model that chooses among several ensembles, and
/// notes that a model of signals leaves its recipe behind.
const Ensemble& ensemble_to_export(const Model& model, const NoteSink& notes = {});

/// Throws a usage Error naming whatever the format cannot hold. Notes say how the result is used differently.
std::string export_model(const Model& model, ExportFormat format, const NoteSink& notes = {});

/// As export_model(), into a file. Never leaves a partial one.
void export_to_file(const Model& model, ExportFormat format, const std::filesystem::path& path,
                    const NoteSink& notes = {});

}  // namespace tussock
