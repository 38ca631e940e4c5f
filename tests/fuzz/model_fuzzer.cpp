// Loads the input as a model, ours or XGBoost's, and uses whatever loads.
#include <array>
#include <cmath>

#include "fuzz/harness.h"
#include "tussock/explain.h"
#include "tussock/export.h"
#include "tussock/inspect.h"
#include "tussock/online.h"

namespace tussock::fuzzing {
namespace {

/// Wider models are legal, but their rows and SHAP values would take most of the fuzzer's time.
constexpr std::size_t kMostValues = 1 << 12;

Matrix awkward_rows(std::size_t rows, std::size_t columns) {
  constexpr std::array<float, 11> kValues = {0, 1, -1, 0.5F, 2, 255, 256, 3e38F, NAN, INFINITY, -INFINITY};
  Matrix matrix{rows, columns};
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t column = 0; column < columns; ++column)
      matrix(row, column) = kValues[(row + column * (1 + row / kValues.size())) % kValues.size()];
  }
  return matrix;
}

void use(const Model& model) {
  const std::size_t columns = model.schema().features.size();
  if (columns * model.prediction_width() > kMostValues) return;
  // Batches and single rows take different paths through the predictor.
  constexpr std::size_t kBatchRows = 130;
  const Matrix batch = awkward_rows(kBatchRows, columns);
  std::vector<float> prediction(model.prediction_width());
  for (std::size_t ensemble = 0; ensemble < model.ensembles().size(); ++ensemble) {
    model.predict(batch, {.threads = 1, .ensemble = ensemble});
    model.predict_row(batch.row(1), prediction, ensemble);
  }
  const Matrix few = awkward_rows(3, columns);
  model.leaves(few, {.threads = 1});
  accepted([&] { shap_values(model, few, 1); });
  accepted([&] { text_summary(model); });
  accepted([&] { json_summary(model); });
  accepted([&] { tree_text(model, 0); });
  accepted([&] { export_model(model, ExportFormat::xgboost); });
  accepted([&] { export_model(model, ExportFormat::c); });
  accepted([&] { const OnlineClassifier classifier(model); });
}

}  // namespace

void try_input(std::string_view bytes) {
  accepted([&] {
    const Model model = Model::deserialize(bytes);
    use(model);
    const std::string saved = model.serialize(ModelFormat::binary);
    require(accepted([&] { Model::deserialize(saved); }), "a saved model opens");
  });
}

}  // namespace tussock::fuzzing
