#include "solvers/neural/engine/channels.hpp"

#include <algorithm>
#include <cmath>

namespace pdetrial::neural {
namespace {

using Sum = Channels::Sum;

/// Takes from `sum` the multiple of `other` that leaves it without `pivot`.
void eliminate(Sum& sum, const Derivative& pivot, const Sum& other) {
  if (!sum.contains(pivot)) return;
  const double multiple = sum[pivot];
  for (const auto& [derivative, weight] : other) {
    constexpr double rounding = 1e-14;
    const double taken = multiple * weight;
    sum[derivative] -= taken;
    if (std::abs(sum[derivative]) <= rounding * std::abs(taken)) sum.erase(derivative);
  }
}

/// The least space that holds some sums and what Leibniz's rule makes of them, as a basis in reduced echelon form.
/// The chain rule's recurrence needs sums of one degree, so each is split by degree first.
class Closure {
 public:
  /// A derivative along the last axis has degree `last_degree`: 2 keeps u_t and u_xx together.
  Closure(const std::vector<Sum>& needed, int axes, int last_degree) : axes_(axes), last_degree_(last_degree) {
    add({{{}, 1}});
    for (const Sum& sum : needed) {
      std::map<int, Sum> by_degree;
      for (const auto& term : sum) by_degree[degree_of(term.first)].insert(term);
      for (const auto& part : by_degree) add(part.second);
    }
  }

  /// By degree and pivot.
  [[nodiscard]] const std::map<std::pair<int, Derivative>, Sum>& basis() const { return basis_; }

 private:
  [[nodiscard]] int degree_of(const Derivative& derivative) const {
    return static_cast<int>(std::ssize(derivative) + (last_degree_ - 1) * std::ranges::count(derivative, axes_ - 1));
  }

  void add(Sum sum) {
    for (const auto& [key, known] : basis_) eliminate(sum, key.second, known);
    std::erase_if(sum, [](const auto& term) { return term.second == 0; });
    if (sum.empty()) return;
    const auto [pivot, largest] = *std::ranges::max_element(sum, {}, [](auto& term) { return std::abs(term.second); });
    for (auto& term : sum) term.second /= largest;
    for (auto& known : basis_) eliminate(known.second, pivot, sum);
    basis_[{degree_of(pivot), pivot}] = sum;
    for (int axis = 0; axis < axes_; ++axis) {
      Sum lowered;
      for (const auto& [derivative, weight] : sum) {
        if (std::ranges::count(derivative, axis) > 0) lowered[problems::reduced(derivative, axis)] = weight;
      }
      add(lowered);
    }
  }

  int axes_;
  int last_degree_;
  std::map<std::pair<int, Derivative>, Sum> basis_;
};

}  // namespace

Channels::Channels(const std::vector<Sum>& needed, int axes) {
  Closure least(needed, axes, 1);
  for (const int last_degree : {2, 3, 4}) {
    if (Closure other(needed, axes, last_degree); other.basis().size() < least.basis().size()) least = std::move(other);
  }
  for (const auto& [key, sum] : least.basis()) {
    degrees_.push_back(key.first);
    pivots_.push_back(key.second);
    sums_.push_back(sum);
  }
  for (int left = 0; left < size(); ++left) {
    for (int right = 0; right < size(); ++right) {
      Derivative both;
      std::ranges::merge(pivots_[left], pivots_[right], std::back_inserter(both));
      for (int result = 0; result < size(); ++result) {
        if (const auto term = sums_[result].find(both); term != sums_[result].end())
          products_.push_back({left, right, result, term->second});
      }
    }
  }
}

std::optional<int> Channels::channel_of(const Derivative& derivative) const {
  const auto found = std::ranges::find(pivots_, derivative);
  return found == pivots_.end() ? std::nullopt : std::optional<int>(found - pivots_.begin());
}

double factorial_of(const Derivative& derivative) {
  double product = 1;
  for (auto axis = derivative.begin(); axis != derivative.end(); ++axis)
    product *= static_cast<double>(std::count(derivative.begin(), axis + 1, *axis));
  return product;
}

}  // namespace pdetrial::neural
