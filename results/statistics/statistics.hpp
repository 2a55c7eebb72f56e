#pragma once

#include <vector>

/// Samples may hold infinity, which stands for a failed run. None is empty.
namespace pdetrial::results {

using Sample = std::vector<double>;

/// By linear interpolation between order statistics.
double quantile(Sample sample, double share);
inline double median(const Sample& sample) { return quantile(sample, 0.5); }

struct TestResult {
  /// Two-sided.
  double p;
  /// The least that samples of these sizes could give.
  double least_p;
  /// Whether the first sample tends to be the lower.
  bool lower;
  bool exact = true;
};

/// The work grows as the square of this product of the two samples' sizes.
inline constexpr std::size_t most_pairs_for_exact_ranks = 40'000;

/// Mann and Whitney's test: exact, with ties too, up to that limit, and by the normal approximation beyond.
TestResult rank_test(const Sample& first, const Sample& second);
/// The exact sign test against one value. Ties are left out.
TestResult sign_test(const Sample& sample, double value);
/// Holm's adjustment for a family of tests.
std::vector<double> holm(const std::vector<double>& p_values);

struct Interval {
  double low;
  double high;
};
/// The 95% percentile bootstrap interval of the ratio of medians, from a fixed seed.
Interval ratio_interval(const Sample& numerator, const Sample& denominator, int resamples = 4000);

}  // namespace pdetrial::results
