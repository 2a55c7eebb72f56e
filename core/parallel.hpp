#pragma once

#include <cstddef>
#include <future>
#include <vector>

namespace pdetrial {

/// Calls `make` on each item, across threads. Each future is ready, and holds the result or the exception.
template <class Item, class Make>
auto map_in_parallel(const std::vector<Item>& items, const Make& make) {
  using Result = decltype(make(items[0]));
  std::vector<std::future<Result>> results(items.size());
#pragma omp parallel for schedule(dynamic)
  for (std::size_t i = 0; i < items.size(); ++i) {
    std::packaged_task<Result()> task([&] { return make(items[i]); });
    results[i] = task.get_future();
    task();
  }
  return results;
}

}  // namespace pdetrial
