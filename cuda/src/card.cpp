// The project's one use of the CUDA runtime. It is linked statically, so programs start without a driver.
#include "card.h"

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <unistd.h>

#include <mutex>

#include "fail.h"

namespace tussock::cuda {
namespace {

constexpr int kMostCards = 64;

void check(cudaError_t status, std::string_view action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Clears it, so that the host program's next call is not blamed.
  if (status == cudaErrorInsufficientDriver) {
    fail_device("there is no NVIDIA driver, or it is too old for CUDA {}; install one, or use device cpu",
                CUDART_VERSION / 1000);
  }
  if (status == cudaErrorNoDevice)
    fail_device("no CUDA card is visible; check CUDA_VISIBLE_DEVICES, or use device cpu");
  fail_device("CUDA failed in {}: {}", action, cudaGetErrorString(status));
}

/// Owns a handle that `create` makes. Failures to destroy one can only repeat an error already reported.
template <class Handle, class Create>
std::shared_ptr<Handle> own(const Create& create, cudaError_t (*destroy)(Handle*), std::string_view action) {
  Handle* handle = nullptr;
  check(create(&handle), action);
  return {handle, destroy};
}

/// The runtime only copies it.
void* argument_of(const Kernel& kernel) {
  return const_cast<void*>(std::visit([](const auto& chosen) -> const void* { return &chosen; }, kernel));
}

void refuse_forked_child() {
  static const pid_t first_user = getpid();
  if (getpid() == first_user) return;
  fail_device(
      "CUDA cannot be used in a process forked from one that used it; start workers by spawning them");
}

/// The runtime names card 0 for a thread that has used none, and going back to it would take memory there.
/// Only the driver, which the runtime has loaded by now, can tell the difference.
bool has_context() {
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  if (driver == nullptr) return true;
  const auto get_current = reinterpret_cast<int (*)(void**)>(dlsym(driver, "cuCtxGetCurrent"));
  void* context = nullptr;
  const bool has_none = get_current != nullptr && get_current(&context) == 0 && context == nullptr;
  dlclose(driver);
  return !has_none;
}

/// Makes a card this thread's, and this thread the card's only user, so that a job can plan on the memory
/// that it finds free. The lock is recursive because a progress callback may predict.
class Turn {
 public:
  explicit Turn(int card) {
    static std::recursive_mutex turns[kMostCards];
    const int cards = count_cards();
    if (card < 0 || card >= smaller(cards, kMostCards)) {
      fail_device("there is no card cuda:{}; this machine has cuda:0 to cuda:{}", card, cards - 1);
    }
    lock_ = std::unique_lock(turns[card]);
    const bool had_card = has_context();
    check(cudaGetDevice(&earlier_card_), "finding the current card");
    check(cudaSetDevice(card), "choosing the card");
    if (earlier_card_ == card || !had_card) earlier_card_ = -1;
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() {
    if (earlier_card_ >= 0) cudaSetDevice(earlier_card_);
  }

 private:
  std::unique_lock<std::recursive_mutex> lock_;
  int earlier_card_ = -1;
};

class Card final : public Device {
 public:
  Card(int card, Profile* profile)
      : card_(card),
        profile_(profile),
        turn_(card),
        stream_(
            own([](cudaStream_t* stream) { return cudaStreamCreateWithFlags(stream, cudaStreamNonBlocking); },
                cudaStreamDestroy, "creating a stream")),
        limits_{attribute(cudaDevAttrMultiProcessorCount), attribute(cudaDevAttrMaxThreadsPerMultiProcessor),
                attribute(cudaDevAttrMaxThreadsPerBlock),
                attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin)} {
    check(cudaFuncSetAttribute(entry_point(BuildHistograms{}), cudaFuncAttributeMaxDynamicSharedMemorySize,
                               static_cast<int>(limits_.shared_bytes_per_block)),
          "loading the kernels, which need compute capability 7.5 or later");
  }

  Limits limits() const override { return limits_; }

  std::size_t free_bytes() const override {
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "asking for free memory");
    return free;
  }

  std::shared_ptr<std::byte> allocate(std::size_t bytes) override {
    const auto create = [bytes](void** memory) { return cudaMalloc(memory, bytes); };
    return std::static_pointer_cast<std::byte>(
        own(create, cudaFree, fmt::format("allocating {} bytes with {} free", bytes, free_bytes())));
  }

  void copy_in(void* device, const void* host, std::size_t bytes) override {
    check(cudaMemcpyAsync(device, host, bytes, cudaMemcpyHostToDevice, stream()), "copying to the card");
    // The caller's memory may be pinned, and then the copy would read it later.
    check(cudaStreamSynchronize(stream()), "copying to the card");
  }

  void copy_out(void* host, const void* device, std::size_t bytes) override {
    check(cudaMemcpyAsync(host, device, bytes, cudaMemcpyDeviceToHost, stream()), "copying from the card");
    check(cudaStreamSynchronize(stream()), "running kernels");
  }

  void clear(void* device, std::size_t bytes) override {
    check(cudaMemsetAsync(device, 0, bytes, stream()), "clearing memory");
  }

 private:
  void accept_address(const void* address) override {
    cudaPointerAttributes attributes = {};
    check(cudaPointerGetAttributes(&attributes, address), "locating the features");
    if (attributes.type == cudaMemoryTypeUnregistered)
      fail_usage("the features are not in the memory of a CUDA card");
    if (attributes.type == cudaMemoryTypeDevice && attributes.device != card_) {
      fail_usage("the features are on cuda:{0}, not cuda:{1}; set device to cuda:{0}", attributes.device,
                 card_);
    }
    // Registered memory of the host's can have another address on the card, or none.
    if (attributes.type == cudaMemoryTypeHost && attributes.devicePointer != address)
      fail_usage("cuda:{} cannot read the features at their address; copy them to the card", card_);
    check(cudaDeviceSynchronize(), "waiting for the features");
  }

  void queue(const Launch& launch) override {
    const char* name = std::visit([](const auto& chosen) { return chosen.kName; }, launch.kernel);
    void* argument = argument_of(launch.kernel);
    const auto start = profile_ != nullptr ? mark_time() : nullptr;
    check(cudaLaunchKernel(entry_point(launch.kernel), dim3(launch.grid.blocks), dim3(launch.grid.threads),
                           &argument, launch.grid.shared_bytes, stream()),
          name);
    if (profile_ == nullptr) return;
    const auto end = mark_time();
    float milliseconds = 0;
    check(cudaEventSynchronize(end.get()), name);
    check(cudaEventElapsedTime(&milliseconds, start.get(), end.get()), name);
    ++(*profile_)[name].launches;
    (*profile_)[name].milliseconds += milliseconds;
  }

  /// The nodes are added one by one. Capturing the stream would fail, in any mode, if another thread of the
  /// host program waited for the card meanwhile, and so would that thread's call.
  std::function<void()> make_graph(const std::vector<Launch>& series) override {
    if (profile_ != nullptr) return Device::make_graph(series);
    const auto graph = own([](cudaGraph_t* made) { return cudaGraphCreate(made, 0); }, cudaGraphDestroy,
                           "recording a round");
    cudaGraphNode_t last = nullptr;
    for (const auto& [kernel, grid] : series) {
      void* argument = argument_of(kernel);
      const cudaKernelNodeParams node = {.func = const_cast<void*>(entry_point(kernel)),
                                         .gridDim = dim3(grid.blocks),
                                         .blockDim = dim3(grid.threads),
                                         .sharedMemBytes = static_cast<unsigned>(grid.shared_bytes),
                                         .kernelParams = &argument,
                                         .extra = nullptr};
      cudaGraphNode_t earlier = last;
      const bool is_first = earlier == nullptr;
      check(
          cudaGraphAddKernelNode(&last, graph.get(), is_first ? nullptr : &earlier, is_first ? 0 : 1, &node),
          "recording a round");
    }
    const auto ready =
        own([&](cudaGraphExec_t* made) { return cudaGraphInstantiateWithFlags(made, graph.get(), 0); },
            cudaGraphExecDestroy, "preparing a round");
    return [this, ready] { check(cudaGraphLaunch(ready.get(), stream()), "replaying a round"); };
  }

  /// A launch fails on the stream of a card that is not the thread's, and a progress callback or a user's
  /// objective may have chosen another.
  cudaStream_t stream() const {
    check(cudaSetDevice(card_), "choosing the card");
    return stream_.get();
  }

  std::uint32_t attribute(cudaDeviceAttr which) const {
    int value = 0;
    check(cudaDeviceGetAttribute(&value, which, card_), "reading the card's limits");
    return value;
  }

  std::shared_ptr<CUevent_st> mark_time() {
    auto event =
        own([](cudaEvent_t* made) { return cudaEventCreate(made); }, cudaEventDestroy, "timing a kernel");
    check(cudaEventRecord(event.get(), stream()), "timing a kernel");
    return event;
  }

  int card_;
  Profile* profile_;
  Turn turn_;
  std::shared_ptr<CUstream_st> stream_;
  Limits limits_;
};

}  // namespace

std::unique_ptr<Device> open_card(int card, Profile* profile) {
  return std::make_unique<Card>(card, profile);
}

int count_cards() {
  refuse_forked_child();
  int cards = 0;
  check(cudaGetDeviceCount(&cards), "counting cards");
  return cards;
}

std::string card_name(int card) {
  cudaDeviceProp properties = {};
  check(cudaGetDeviceProperties(&properties, card), "naming the card");
  return properties.name;
}

}  // namespace tussock::cuda
