#pragma once

#include "solvers/neural/engine/engine.hpp"
#include "solvers/neural/trial.hpp"

namespace pdetrial::neural {

/// A trained network in its trial form. It is evaluated in float64, however it was trained.
class NetworkSolution final : public solvers::Solution {
 public:
  /// `weights` are the network's, and then the trial's scalars. `draw` is the module's, if there is one.
  NetworkSolution(Network network, Trial trial, const Vector& weights, ModuleFactory module, ModuleDraw draw);
  static std::shared_ptr<NetworkSolution> load(const Domain& domain, const solvers::Json& saved, ModuleFactory module);

  [[nodiscard]] Matrix evaluate(const Matrix& points, const std::vector<Expr>& jets) const override;
  [[nodiscard]] int max_order() const override { return std::numeric_limits<int>::max(); }
  [[nodiscard]] std::vector<solvers::BuiltIn> built_in() const override;
  [[nodiscard]] solvers::Json save() const override;

 private:
  Network network_;
  Trial trial_;
  Vector weights_;
  ModuleFactory module_;
  ModuleDraw draw_;
};

/// By the option's words.
Activation activation_named(const std::string& name);
inline const std::vector<std::string> activation_names{"tanh", "sigmoid", "sine"};

}  // namespace pdetrial::neural
