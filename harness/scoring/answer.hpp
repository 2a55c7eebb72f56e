#pragma once

#include <functional>

#include "harness/scoring/preparation.hpp"
#include "problems/features/adaptive_integral.hpp"
#include "results/records/scores.hpp"

namespace pdetrial::harness {

/// The unknowns at points, a column each.
using Values = std::function<Matrix(const Matrix& points)>;

/// The answer as its source gives it; nothing where there is none, or only at the points of a file.
std::optional<Matrix> answer_at(const problems::Case& subject, const Preparation& preparation, const Matrix& points);

/// One unknown's error. `results::ErrorNorms` says what each is.
struct Norms {
  /// Nothing where the reference's points have no weights.
  std::optional<double> l2;
  double relative_l2;
  double uncertainty;
  double rms;
  double max;
  double reference_rms;
  std::optional<double> scale;
};

/// A case's exact solution, reference file or computed reference, and the norms of an error against it.
class Answer {
 public:
  /// Both must outlive it.
  Answer(const problems::Case& subject, const Preparation& preparation);

  /// Nothing where the case has no answer.
  [[nodiscard]] const std::optional<results::ReferenceUsed>& source() const { return source_; }
  [[nodiscard]] std::optional<Matrix> at(const Matrix& points) const {
    return answer_at(subject_, preparation_, points);
  }
  /// A short rule over the domain that follows the data and the answer.
  [[nodiscard]] const problems::Rule& rule() const { return rule_; }

  /// By unknown; nothing for one with no finite norm.
  using Errors = std::vector<std::optional<Norms>>;
  /// Integrates the squared error until two rules agree.
  [[nodiscard]] Errors errors_of(const Values& solution) const;
  /// On the short rule alone, and with no uncertainty from it.
  [[nodiscard]] Errors rough_errors_of(const Values& solution) const;
  /// The solution less the answer, with each pressure taken about its mean. Needs an answer that `at` gives.
  [[nodiscard]] Values difference_from(const Values& solution) const;

  /// The points at which `rough_errors_of` looks, and the answer there.
  [[nodiscard]] const problems::Reference& table() const { return table_; }

 private:
  struct Measure {
    double rms = 0;
    /// Bounds on the error of that from its integral, and on the answer's own root mean square error.
    double rms_uncertainty = 0;
    double own_error = 0;
    std::optional<double> scale{};
    bool is_unbounded = false;

    [[nodiscard]] double size() const { return scale.value_or(rms); }
  };

  void follow_the_answer();
  void measure_norms();
  void use_file();
  [[nodiscard]] Values centred(Values values) const;
  [[nodiscard]] Matrix centred_on_table(Matrix values) const;
  [[nodiscard]] std::optional<Norms> norms_from(int unknown, double mean_square, double uncertainty, double max) const;

  const problems::Case& subject_;
  const problems::Domain& domain_;
  const Preparation& preparation_;
  std::optional<results::ReferenceUsed> source_;
  std::vector<int> pressures_;
  problems::CellRules rules_;
  std::vector<problems::Box> cells_;
  problems::Rule rule_;
  double volume_ = 0;
  problems::Reference table_;
  Matrix boundary_;
  std::vector<Measure> measures_;
};

}  // namespace pdetrial::harness
