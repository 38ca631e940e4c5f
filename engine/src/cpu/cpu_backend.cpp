#include "cpu/cpu_backend.h"

#include "cpu/boosting_session.h"
#include "cpu/forest.h"
#include "data/device_reader.h"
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
  void predict(const Predictor& predictor, const PredictionJob& job) const override {
    require_on_host(job.features);
    predictor.predict(job);
  }
  const DeviceReader& device_reader() const override { refuse_device_memory(); }
};

}  // namespace

const Backend& backend_or_cpu(const Backend* backend) {
  static const CpuBackend cpu;
  return backend != nullptr ? *backend : cpu;
}

}  // namespace tussock
