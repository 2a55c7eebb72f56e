#include "results/statistics/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

namespace pdetrial::results {
namespace {

/// std::lgamma writes a global, and tests run side by side.
double log_factorial(double n) {
  int sign = 0;
  return lgamma_r(n + 1, &sign);
}

double log_choose(double n, double k) { return log_factorial(n) - log_factorial(k) - log_factorial(n - k); }

/// The share of the subsets of this size whose `values`, which rise, add up to at most `limit`.
double share_at_most(const std::vector<long>& values, std::size_t size, long limit) {
  // A subset is counted by its excess over the least sum of its size. The excess only grows, so the table stays short.
  const long most_excess = limit - std::reduce(values.begin(), values.begin() + static_cast<long>(size));
  std::vector ways(size + 1, std::vector<double>(most_excess + 1));
  ways[0][0] = 1;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::size_t still_to_come = values.size() - 1 - i;
    for (std::size_t taken = std::min(size, i + 1); taken > 0 && taken + still_to_come >= size; --taken) {
      const long added = values[i] - values[taken - 1];
      for (long excess = added; excess <= most_excess; ++excess) ways[taken][excess] += ways[taken - 1][excess - added];
    }
  }
  const double subsets = std::exp(log_choose(static_cast<double>(values.size()), static_cast<double>(size)));
  return std::reduce(ways[size].begin(), ways[size].end()) / subsets;
}

/// Medians of samples that are drawn from one with replacement. Counting the draws of each rank spares sorting them.
class Resampler {
 public:
  explicit Resampler(const Sample& sample) : sorted_(sample), draws_(sample.size()) {
    std::ranges::sort(sorted_);
    for (const double value : sample) ranks_.push_back(std::ranges::lower_bound(sorted_, value) - sorted_.begin());
  }

  double next_median(std::mt19937_64& random) {
    const std::size_t size = sorted_.size();
    std::ranges::fill(draws_, 0);
    for (std::size_t i = 0; i < size; ++i) ++draws_[ranks_[random() % size]];
    std::partial_sum(draws_.begin(), draws_.end(), draws_.begin());
    const auto in_place = [&](std::size_t place) {
      return sorted_[std::ranges::upper_bound(draws_, place) - draws_.begin()];
    };
    return median({in_place((size - 1) / 2), in_place(size / 2)});
  }

 private:
  Sample sorted_;
  std::vector<std::size_t> ranks_;
  std::vector<std::size_t> draws_;
};

}  // namespace

double quantile(Sample sample, double share) {
  const double place = share * static_cast<double>(sample.size() - 1);
  const auto below = sample.begin() + static_cast<long>(place);
  std::ranges::nth_element(sample, below);
  if (place == std::floor(place)) return *below;
  const double above = *std::min_element(below + 1, sample.end());
  return std::isinf(above) ? above : std::lerp(*below, above, place - std::floor(place));
}

TestResult rank_test(const Sample& first, const Sample& second) {
  Sample all = first;
  all.insert(all.end(), second.begin(), second.end());
  Sample sorted = all;
  std::ranges::sort(sorted);
  std::vector<long> ranks;  // twice the mid-ranks, which makes them whole
  for (const double value : all) {
    const auto [from, to] = std::ranges::equal_range(sorted, value);
    ranks.push_back((from - sorted.begin()) + (to - sorted.begin()) + 1);
  }
  const auto m = static_cast<double>(first.size());
  const auto n = static_cast<double>(all.size());
  const long observed = std::reduce(ranks.begin(), ranks.begin() + std::ssize(first));
  const double excess = static_cast<double>(observed) - m * (n + 1);
  TestResult result{.p = 1, .least_p = 2 * std::exp(-log_choose(n, m)), .lower = excess < 0};
  result.exact = first.size() * second.size() <= most_pairs_for_exact_ranks;
  if (result.exact) {
    // The nearer tail, as a lower one.
    const long sign = excess < 0 ? 1 : -1;
    for (long& rank : ranks) rank *= sign;
    std::ranges::sort(ranks);
    result.p = 2 * share_at_most(ranks, first.size(), sign * observed);
  } else if (excess != 0) {
    double squares = 0;
    for (const long rank : ranks) squares += std::pow(static_cast<double>(rank) - (n + 1), 2);
    result.p = std::erfc((std::abs(excess) - 1) / std::sqrt(2 * squares * m * (n - m) / (n * (n - 1))));
  }
  result.p = std::min(1.0, result.p);
  return result;
}

TestResult sign_test(const Sample& sample, double value) {
  const auto below = std::ranges::count_if(sample, [&](double x) { return x < value; });
  const auto above = std::ranges::count_if(sample, [&](double x) { return x > value; });
  const auto n = static_cast<double>(below + above);
  double tail = 0;
  for (long k = 0; k <= std::min(below, above); ++k)
    tail += std::exp(log_choose(n, static_cast<double>(k)) - n * std::log(2));
  return {.p = std::min(1.0, 2 * tail),
          .least_p = std::pow(0.5, static_cast<double>(sample.size()) - 1),
          .lower = below > above};
}

std::vector<double> holm(const std::vector<double>& p_values) {
  std::vector<std::size_t> order(p_values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) { return p_values[i]; });
  std::vector<double> adjusted(p_values.size());
  double highest = 0;
  for (std::size_t left = order.size(); const std::size_t i : order)
    adjusted[i] = highest = std::clamp(static_cast<double>(left--) * p_values[i], highest, 1.0);
  return adjusted;
}

Interval ratio_interval(const Sample& numerator, const Sample& denominator, int resamples) {
  std::mt19937_64 random;  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same records must give the same interval
  Resampler above(numerator);
  Resampler below(denominator);
  Sample ratios(resamples);
  for (double& ratio : ratios) {
    const double top = above.next_median(random);
    const double bottom = below.next_median(random);
    ratio = top == bottom ? 1 : top / bottom;
  }
  return {quantile(ratios, 0.025), quantile(ratios, 0.975)};
}

}  // namespace pdetrial::results
