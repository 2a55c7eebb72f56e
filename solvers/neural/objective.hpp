#pragma once

#include <deque>
#include <vector>

#include "solvers/neural/composition.hpp"
#include "solvers/neural/loss.hpp"

namespace pdetrial::neural {

/// A loss as a function of the weights: the network's, and then the trial's scalars.
/// Each term has a set of points, of which the current batch is a part; at first it is all of them.
class Objective {
 public:
  /// With `reuse_points`, what depends on position alone is computed once for each set of points.
  Objective(const std::vector<Term>& terms, const Trial& trial, const Network& network, Engine& engine,
            bool reuse_points);

  [[nodiscard]] int terms() const { return static_cast<int>(parts_.size()); }
  void set_points(int term, const Rule& rule);
  [[nodiscard]] Index count(int term) const { return parts_[term].table.rows(); }
  [[nodiscard]] Rule points(int term) const;
  /// Makes a term's batch `size` of its points, from place `first` in their current order.
  void select(int term, Index first, Index size);
  void select_all();
  void shuffle(int term, Random& random) { random.shuffle(parts_[term].order); }

  double value(const Vector& weights);
  double value_and_gradient(const Vector& weights, Vector& gradient);
  /// For a loss of squares: numbers whose squares sum to it, by term, then point, then expression.
  Vector residuals(const Vector& weights);
  /// The same, and their gradients as the columns of `jacobian`.
  Vector residuals_and_jacobian(const Vector& weights, Matrix& jacobian);

  /// Points at which terms were evaluated so far.
  [[nodiscard]] long evaluations() const { return evaluations_; }

 private:
  enum class Mode : std::uint8_t { value, gradient, residuals, jacobian };

  struct Part {
    Composition composition;
    bool squared;
    std::vector<Expr> fixed{};
    problems::Program fixed_program{};
    /// By mode, made on first use. Inputs are the network's channels, the scalars, the point's weight and `fixed`.
    std::array<std::optional<problems::Program>, 4> programs{};
    /// Coordinates, weights with mean 1, and `fixed`.
    Matrix table{};
    std::vector<int> order{};
    std::span<const int> batch{};
    /// For each point of the batch: each function of the mode, and then each one's derivatives by the scalars.
    Matrix results{};
  };

  const problems::Program& program_for(Part& part, Mode mode) const;
  Pass pass_for(Part& part, Mode mode, const Vector& weights);
  std::vector<Pass> passes_for(Mode mode, const Vector& weights);
  [[nodiscard]] Vector gathered_residuals() const;
  [[nodiscard]] Index residual_count() const;
  [[nodiscard]] std::span<const double> network_part(const Vector& weights) const {
    return {weights.data(), static_cast<std::size_t>(weights.size() - scalars_)};
  }

  std::deque<Part> parts_;
  Engine& engine_;
  Index dimension_;
  Index scalars_;
  long evaluations_ = 0;
};

}  // namespace pdetrial::neural
