/* Learns that fast and bumpy means gravel, then classifies a new row. */
#include <stdio.h>
#include <stdlib.h>
#include <tussock.h>

static void check(tussock_status status) {
  if (status == TUSSOCK_OK) return;
  fprintf(stderr, "%s\n", tussock_last_error());
  exit(1);
}

int main(void) {
  float values[100][2], labels[100];
  for (int row = 0; row < 100; ++row) {
    values[row][0] = row / 10;
    values[row][1] = row % 10;
    labels[row] = values[row][0] + values[row][1] > 9;
  }

  tussock_options* options;
  check(tussock_options_create(&options));
  check(tussock_options_set(options, "n_estimators", "50"));
  check(tussock_options_add_class(options, "asphalt"));
  check(tussock_options_add_class(options, "gravel"));

  const tussock_matrix features = {.data = values, .rows = 100, .columns = 2};
  tussock_model* model;
  check(tussock_train(&features, labels, NULL, options, &model));

  const float row[] = {8, 7};
  float probabilities[2];
  check(tussock_predict_row(model, row, 2, probabilities, 2));
  puts(tussock_model_class_name(model, probabilities[1] > probabilities[0]));

  tussock_model_free(model);
  tussock_options_free(options);
  return 0;
}
