#include "results/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

namespace pdetrial::results {
namespace {

double log_choose(double n, double k) { return std::lgamma(n + 1) - std::lgamma(k + 1) - std::lgamma(n - k + 1); }

/// For each sum, the share of the subsets of this size whose `values` add up to it.
std::vector<double> subset_sums(const std::vector<long>& values, std::size_t size) {
  const long total = std::reduce(values.begin(), values.end());
  std::vector ways(size + 1, std::vector<double>(total + 1));
  ways[0][0] = 1;
  for (const long value : values) {
    for (std::size_t taken = size; taken > 0; --taken) {
      for (long sum = value; sum <= total; ++sum) ways[taken][sum] += ways[taken - 1][sum - value];
    }
  }
  const double subsets = std::reduce(ways[size].begin(), ways[size].end());
  for (double& count : ways[size]) count /= subsets;
  return ways[size];
}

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
  if (all.size() <= 100) {
    const std::vector<double> shares = subset_sums(ranks, first.size());
    result.p = 2 * std::min(std::reduce(shares.begin(), shares.begin() + observed + 1),
                            std::reduce(shares.begin() + observed, shares.end()));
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
  const auto resampled_median = [&](const Sample& sample) {
    Sample drawn(sample.size());
    for (double& value : drawn) value = sample[random() % sample.size()];
    return quantile(std::move(drawn), 0.5);
  };
  Sample ratios(resamples);
  for (double& ratio : ratios) {
    const double top = resampled_median(numerator);
    const double bottom = resampled_median(denominator);
    ratio = top == bottom ? 1 : top / bottom;
  }
  return {quantile(ratios, 0.025), quantile(ratios, 0.975)};
}

}  // namespace pdetrial::results
