// Tests that every back end must pass. Each test program instantiates the suite with the back ends it has.
#pragma once

#include <gtest/gtest.h>

#include <memory>

#include "tussock/train.h"

namespace tussock::testing {

/// Returns null for the CPU, and throws a device Error if the machine lacks the device.
using OpenBackend = std::shared_ptr<const Backend> (*)();

class OnBackend : public ::testing::TestWithParam<OpenBackend> {
 protected:
  void SetUp() override {
    try {
      backend_ = GetParam()();
    } catch (const Error& error) {
      if (std::getenv("TUSSOCK_REQUIRE_DEVICE") != nullptr) throw;
      GTEST_SKIP() << error.what();
    }
  }

  Model fit(const Dataset& data, const Params& params, TrainOptions options = {}) const {
    options.backend = backend_.get();
    return train(data, params, options);
  }

  Matrix predict(const Model& model, MatrixView features) const {
    return model.predict(features, {.backend = backend_.get()});
  }

  const Backend* backend() const { return backend_.get(); }
  float predict_at(const Model& model, float x) const { return predict(model, {&x, 1, 1})(0, 0); }

 private:
  std::shared_ptr<const Backend> backend_;
};

}  // namespace tussock::testing
