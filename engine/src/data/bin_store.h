#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <typeindex>

#include "data/cuts.h"
#include "tussock/bin_cache.h"

namespace tussock {

struct BinCache::Content {
  std::mutex mutex;
  std::map<std::tuple<std::type_index, std::uint32_t, bool>, std::shared_ptr<const void>> made;
};

/// Hands out what is derived from the features and a Binning alone, from a BinCache if there is one.
struct BinStore {
  BinCache::Content* cache = nullptr;
  Binning binning = {};

  template <class T, class... Arguments>
  std::shared_ptr<const T> get(const Arguments&... arguments) const {
    return get_made([&] { return std::make_shared<const T>(arguments...); });
  }

  template <class Make, class T = typename std::invoke_result_t<Make>::element_type>
  std::shared_ptr<T> get_made(const Make& make) const {
    if (cache == nullptr) return make();
    const std::lock_guard lock(cache->mutex);
    std::shared_ptr<const void>& made = cache->made[{typeid(T), binning.max_bin, binning.fine_tails}];
    if (!made) made = make();
    return std::static_pointer_cast<T>(made);
  }
};

}  // namespace tussock
