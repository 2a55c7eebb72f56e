#include "solvers/neural/engine/channels.hpp"

#include <algorithm>
#include <functional>
#include <set>

namespace pdetrial::neural {

Channels::Channels(const std::vector<Derivative>& needed, const std::map<int, double>& summed) {
  std::set<std::pair<std::size_t, Derivative>> closure{{0, {}}};
  const std::function<void(const Derivative&)> add = [&](const Derivative& derivative) {
    if (!closure.emplace(derivative.size(), derivative).second) return;
    for (const int axis : derivative) add(problems::reduced(derivative, axis));
  };
  Sum shared;
  for (const auto& [axis, weight] : summed) {
    shared[{axis, axis}] = weight;
    add({axis});
  }
  for (const Derivative& derivative : needed) {
    if (!shared.contains(derivative)) add(derivative);
  }
  for (const auto& entry : closure) sums_.push_back({{entry.second, 1}});
  if (!shared.empty()) sums_.push_back(shared);
  for (int channel = 0; channel < size(); ++channel) {
    for (const auto& term : sums_[channel]) channel_of_[term.first] = channel;
  }

  for (int left = 0; left < size(); ++left) {
    for (int right = 0; right < size(); ++right) {
      Derivative both;
      std::ranges::merge(sums_[left].begin()->first, sums_[right].begin()->first, std::back_inserter(both));
      const auto found = channel_of_.find(both);
      if (found == channel_of_.end()) continue;
      products_.push_back({left, right, found->second, left == 0 || right == 0 ? 1 : sums_[found->second].at(both)});
    }
  }
}

double factorial_of(const Derivative& derivative) {
  double product = 1;
  for (auto axis = derivative.begin(); axis != derivative.end(); ++axis)
    product *= static_cast<double>(std::count(derivative.begin(), axis + 1, *axis));
  return product;
}

}  // namespace pdetrial::neural
