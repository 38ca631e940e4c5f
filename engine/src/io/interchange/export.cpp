#include "tussock/export.h"

#include "fail.h"
#include "io/interchange/formats.h"
#include "tussock/file.h"

namespace tussock {

ExportFormat parse_export_format(std::string_view name) {
  if (name == "xgboost") return ExportFormat::xgboost;
  if (name == "c") return ExportFormat::c;
  fail_usage("format must be xgboost or c (or, from Python, onnx), not \"{}\"", name);
}

const Ensemble& ensemble_to_export(const Model& model, const NoteSink& notes) {
  if (model.ensembles().size() > 1) {
    fail_usage("the model chooses among {} ensembles, and an export holds only one",
               model.ensembles().size());
  }
  if (!model.recipe().empty() && notes) {
    notes("the export holds the trees but not the recipe, so it takes a window's features, not signals");
  }
  return model.ensembles().front();
}

std::string export_model(const Model& model, ExportFormat format, const NoteSink& notes) {
  const Ensemble& ensemble = ensemble_to_export(model, notes);
  return format == ExportFormat::xgboost ? write_xgboost_model(model.schema(), ensemble, notes)
                                         : write_c_source(model.schema(), ensemble, model.prediction_width());
}

void export_to_file(const Model& model, ExportFormat format, const std::filesystem::path& path,
                    const NoteSink& notes) {
  if (format == ExportFormat::xgboost && path.extension() == ".ubj") {
    fail_usage("{}: XGBoost would read this name as UBJSON, but the export is text; end it in .json",
               path.string());
  }
  FileWriter file(path);
  file.write(export_model(model, format, notes));
  file.commit();
}

}  // namespace tussock
