// Learns that fast and bumpy means gravel, then classifies a new row.
#include <tussock/train.h>

#include <iostream>

int main() try {
  tussock::Matrix features{100, 2};
  std::vector<float> labels;
  for (int speed = 0; speed < 10; ++speed) {
    for (int bumps = 0; bumps < 10; ++bumps) {
      features(labels.size(), 0) = speed;
      features(labels.size(), 1) = bumps;
      labels.push_back(speed + bumps > 9 ? 1 : 0);
    }
  }

  const tussock::Model model = tussock::train({features, labels}, {.n_estimators = 50},
                                              {.schema = {.classes = {"asphalt", "gravel"}}});

  const float row[] = {8, 7};
  float probabilities[2];
  model.predict_row(row, probabilities);
  std::cout << model.schema().classes[probabilities[1] > probabilities[0] ? 1 : 0] << '\n';
} catch (const tussock::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
