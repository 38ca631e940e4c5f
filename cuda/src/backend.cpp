#include "arena.h"
#include "jobs.h"
#include "predict/predict.h"

namespace tussock::cuda {
namespace {

/// Reads matrices that the caller keeps on the card.
class Reader final : public DeviceReader {
 public:
  explicit Reader(const OpenDevice& open) : open_(open) {}

  Survey survey(MatrixView features) const override {
    const std::unique_ptr<Device> device = open_();
    device->accept_foreign(features);
    SurveyValues kernel{features, {}, {}};
    const auto memory = allocate(*device, [&](Arena& arena) {
      arena.carve(kernel.has_missing, features.columns);
      arena.carve(kernel.first_infinite, 1);
    });
    Survey survey{std::vector<std::uint32_t>(features.columns)};
    device->upload(kernel.has_missing, survey.has_missing);
    device->upload(kernel.first_infinite, {&survey.first_infinite, 1});
    device->launch(kernel, device->limits().grid_for(features.rows * features.columns));
    device->download(survey.has_missing, kernel.has_missing);
    device->download({&survey.first_infinite, 1}, kernel.first_infinite);
    return survey;
  }

  Matrix fetch(MatrixView features, std::span<const std::size_t> rows) const override {
    const std::unique_ptr<Device> device = open_();
    Matrix fetched{rows.empty() ? features.rows : rows.size(), features.columns};
    if (fetched.values.empty()) return fetched;
    const std::shared_ptr<const float> gathered = gather(*device, features, rows);
    device->copy_out(fetched.values.data(), gathered.get(), fetched.values.size() * sizeof(float));
    return fetched;
  }

  std::shared_ptr<const float> take_rows(MatrixView features,
                                         std::span<const std::size_t> rows) const override {
    return gather(*open_(), features, rows);
  }

 private:
  static std::shared_ptr<const float> gather(Device& device, MatrixView features,
                                             std::span<const std::size_t> rows) {
    device.accept_foreign(features);
    GatherRows kernel{features, {}, {}};
    const auto memory = allocate(device, [&](Arena& arena) {
      arena.carve(kernel.gathered, (rows.empty() ? features.rows : rows.size()) * features.columns);
      arena.carve(kernel.rows, rows.size());
    });
    device.upload(kernel.rows, rows);
    device.launch(kernel, device.limits().grid_for(kernel.gathered.size));
    return {memory, kernel.gathered.data};
  }

  const OpenDevice& open_;
};

class CudaBackend final : public Backend {
 public:
  explicit CudaBackend(OpenDevice open) : open_(std::move(open)) {}

  std::unique_ptr<BoostingSession> start_boosting(const BoostingJob& job) const override {
    return cuda::start_boosting(open_(), job);
  }
  std::vector<Tree> grow_forest(const ForestJob& job, const TreeCounter& count) const override {
    return cuda::grow_forest(*open_(), job, count);
  }
  void predict(const Predictor& predictor, const PredictionJob& job) const override {
    cuda::predict(*open_(), predictor.ensemble(), job);
  }
  const DeviceReader& device_reader() const override { return reader_; }

 private:
  OpenDevice open_;
  Reader reader_{open_};
};

}  // namespace

std::shared_ptr<const Backend> make_backend(OpenDevice open) {
  return std::make_shared<CudaBackend>(std::move(open));
}

}  // namespace tussock::cuda
