#include "tussock/csv_output.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>

#include "tussock/scores.h"

namespace tussock {
namespace {

struct OutputColumn {
  std::string name;
  std::function<void(std::size_t row)> write_cell;
};

void write_table(CsvWriter& csv, const std::vector<OutputColumn>& columns, std::size_t rows) {
  for (const OutputColumn& column : columns) csv.text(column.name);
  csv.end_row();
  for (std::size_t row = 0; row < rows; ++row) {
    for (const OutputColumn& column : columns) column.write_cell(row);
    csv.end_row();
  }
  csv.flush();
}

OutputColumn recording_column(CsvWriter& csv, const Examples& examples) {
  return {"recording",
          [&](std::size_t row) { csv.text(examples.recordings[examples.windows[row].recording]); }};
}

}  // namespace

void write_predictions(CsvWriter& csv, const Matrix& predictions, const Schema& schema,
                       const Examples& examples, bool locate) {
  const auto write_prediction = [&](std::size_t row) {
    if (schema.classes.empty()) return csv.number(predictions(row, 0));
    csv.text(std::isnan(predictions(row, 0)) ? "" : schema.classes[likeliest_class(predictions.row(row))]);
  };
  std::vector<OutputColumn> columns = {{"prediction", write_prediction}};
  const bool amounts = schema.classes.empty();
  for (std::size_t at = amounts ? 1 : 0; at < predictions.columns; ++at) {
    columns.push_back({amounts ? "prediction_" + std::to_string(at + 1) : "p_" + schema.classes[at],
                       [&, at](std::size_t row) { csv.number(predictions(row, at)); }});
  }
  if (locate) {
    columns.push_back(recording_column(csv, examples));
    columns.push_back(
        {"time", [&](std::size_t row) { csv.number(std::round(examples.windows[row].time * 1e9) / 1e9); }});
  }
  write_table(csv, columns, predictions.rows);
}

void write_shap_values(CsvWriter& csv, const Matrix& values, const Schema& schema) {
  const std::size_t width = schema.features.size() + 1;
  std::vector<OutputColumn> columns(values.columns);
  for (std::size_t at = 0; at < values.columns; ++at) {
    const std::string output =
        schema.classes.empty() ? std::to_string(at / width + 1) : schema.classes[at / width];
    columns[at] = {(values.columns > width ? output + ":" : "") +
                       (at % width + 1 < width ? schema.features[at % width].name : "expected"),
                   [&, at](std::size_t row) { csv.number(values(row, at)); }};
  }
  write_table(csv, columns, values.rows);
}

void write_leaves(CsvWriter& csv, std::span<const std::uint32_t> leaves, std::size_t rows) {
  const std::size_t trees = leaves.size() / std::max<std::size_t>(rows, 1);
  std::vector<OutputColumn> columns(trees);
  for (std::size_t tree = 0; tree < trees; ++tree) {
    columns[tree] = {"tree_" + std::to_string(tree), [&, tree](std::size_t row) {
                       csv.number(static_cast<double>(leaves[row * trees + tree]));
                     }};
  }
  write_table(csv, columns, rows);
}

void write_importances(CsvWriter& csv, std::span<const double> importances, const Schema& schema) {
  std::vector<std::size_t> order(importances.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t at) { return importances[at]; });
  write_table(csv,
              {{"feature", [&](std::size_t row) { csv.text(schema.features[order[row]].name); }},
               {"importance", [&](std::size_t row) { csv.number(importances[order[row]]); }}},
              order.size());
}

void write_features(CsvWriter& csv, const Examples& examples) {
  const TableData& data = examples.rows;
  std::vector<OutputColumn> columns;
  columns.reserve(data.features.columns + 2);
  for (std::size_t at = 0; at < data.features.columns; ++at) {
    columns.push_back(
        {data.schema.features[at].name, [&, at](std::size_t row) { csv.number(data.features(row, at)); }});
  }
  const auto write_label = [&](std::size_t row) {
    csv.text(data.labels.empty() ? "" : data.schema.classes[static_cast<std::size_t>(data.labels[row])]);
  };
  columns.push_back({"label", write_label});
  columns.push_back(recording_column(csv, examples));
  write_table(csv, columns, data.features.rows);
}

void write_balanced_table(CsvWriter& csv, const TableFile& file, const ColumnRoles& roles,
                          const TableData& data, const SyntheticRows& synthetic) {
  const std::size_t originals = data.features.rows;
  const auto source = [&](std::size_t row) {
    return row < originals ? row : synthetic.sources[row - originals];
  };
  std::map<std::size_t, std::function<void(std::size_t)>> writers;
  for (std::size_t at = 0; at < data.features.columns; ++at) {
    writers[file.column(data.schema.features[at].name)] = [&, at](std::size_t row) {
      csv.value(data.schema.features[at],
                row < originals ? data.features(row, at) : synthetic.features(row - originals, at));
    };
  }
  writers[file.column(data.schema.label)] = [&](std::size_t row) {
    csv.text(data.schema.classes[static_cast<std::size_t>(data.labels[source(row)])]);
  };
  if (!data.weights.empty()) {
    writers[file.column(roles.weight)] = [&](std::size_t row) { csv.number(data.weights[source(row)]); };
  }
  if (!data.group.empty()) {
    writers[file.column(data.group)] = [&](std::size_t row) {
      csv.text(data.groups.names[data.groups.codes[source(row)]]);
    };
  }
  std::vector<OutputColumn> columns;
  columns.reserve(writers.size());
  for (const auto& [position, writer] : writers) columns.push_back({file.columns()[position], writer});
  write_table(csv, columns, originals + synthetic.features.rows);
}

void write_stream(CsvWriter& csv, const Stream& stream) {
  std::vector<OutputColumn> columns = {
      {"time", [&](std::size_t row) { csv.number(static_cast<double>(stream.stamps[row]) / 1e9); }}};
  for (const Channel& channel : stream.channels) {
    columns.push_back({channel.name, [&](std::size_t row) { csv.number(channel.values[row]); }});
  }
  write_table(csv, columns, stream.stamps.size());
}

}  // namespace tussock
