#include "cpu/cpu_backend.h"

#include "cpu/boosting_session.h"
#include "cpu/forest.h"
#include "predict/predict.h"

namespace tussock {
namespace {

class CpuBackend final : public Backend {
 public:
  std::unique_ptr<BoostingSession> start_boosting(const BoostingJob& job) const override {
    return cpu::start_boosting(job);
  }
  std::vector<Tree> grow_forest(const ForestJob& job, const TreeCounter& count) const override {
    return cpu::grow_forest(job, count);
  }
  Matrix predict(const Ensemble& ensemble, MatrixView features, int threads) const override {
    return predict_ensemble(ensemble, features, threads);
  }
};

}  // namespace

const Backend& backend_or_cpu(const Backend* backend) {
  static const CpuBackend cpu;
  return backend != nullptr ? *backend : cpu;
}

}  // namespace tussock
