#include "solvers/neural/network_solution.hpp"

#include <algorithm>
#include <numeric>

#include "core/error.hpp"
#include "problems/symbolic/calculus.hpp"
#include "solvers/neural/composition.hpp"
#include "solvers/storage.hpp"

namespace pdetrial::neural {

Activation activation_named(const std::string& name) {
  return static_cast<Activation>(std::ranges::find(activation_names, name) - activation_names.begin());
}

NetworkSolution::NetworkSolution(Network network, Trial trial, const Vector& weights, ModuleFactory module,
                                 ModuleDraw draw)
    : network_(std::move(network)),
      trial_(std::move(trial)),
      weights_(weights.head(weights.size() - trial_.scalars)),
      module_(std::move(module)),
      draw_(std::move(draw)) {
  std::map<Expr, Expr> trained;
  for (int i = 0; i < trial_.scalars; ++i) trained[trained_scalar(i)] = weights[weights_.size() + i];
  for (solvers::BuiltIn& form : trial_.forms) form.multiplier = substitute(form.multiplier, trained);
  trial_.scalars = 0;
}

Matrix NetworkSolution::evaluate(const Matrix& points, const std::vector<Expr>& jets) const {
  const Composition composition = compose(jets, trial_, network_);
  std::vector<Expr> inputs = problems::axes_up_to(points.cols());
  inputs.insert(inputs.end(), composition.outputs.begin(), composition.outputs.end());
  const problems::Program program(composition.expressions, inputs);
  std::vector<int> rows(points.rows());
  std::iota(rows.begin(), rows.end(), 0);
  Matrix result(points.rows(), std::ssize(jets));
  const auto head = [&](Index first, const Eigen::Ref<const Matrix>& channels, const Eigen::Ref<Matrix>& /*slopes*/) {
    Matrix table(channels.rows(), std::ssize(inputs));
    table << points.middleRows(first, channels.rows()), channels;
    program.run(table, result.middleRows(first, channels.rows()));
  };
  const Pass pass{.channels = composition.channels, .table = points, .rows = rows, .seeds = 0, .head = head};
  const auto engine = module_ ? make_torch_engine(network_, Precision::float64, "cpu", with_draw(module_, draw_))
                              : make_fused_engine(network_, Precision::float64);
  engine->forward({weights_.data(), static_cast<std::size_t>(weights_.size())}, {&pass, 1});
  return result;
}

std::vector<solvers::BuiltIn> NetworkSolution::built_in() const {
  return trial_.has_lift ? trial_.forms : std::vector<solvers::BuiltIn>();
}

solvers::Json NetworkSolution::save() const {
  solvers::Json saved{{"layers", network_.layers},
                      {"width", network_.width},
                      {"activation", activation_names[static_cast<std::size_t>(network_.activation)]},
                      {"weights", solvers::save_matrix(weights_)},
                      {"has_lift", trial_.has_lift}};
  if (module_) saved["draw"] = {{"seed", draw_.seed}, {"untrained", solvers::save_matrix(draw_.untrained)}};
  for (const auto& [lift, multiplier] : trial_.forms) {
    saved["forms"].push_back(
        {{"lift", solvers::save_expression(lift)}, {"multiplier", solvers::save_expression(multiplier)}});
  }
  return saved;
}

std::shared_ptr<NetworkSolution> NetworkSolution::load(const Domain& domain, const solvers::Json& saved,
                                                       ModuleFactory module) {
  Trial trial{.forms = {}, .built_in = {}, .has_lift = saved.at("has_lift")};
  for (const solvers::Json& form : saved.at("forms"))
    trial.forms.push_back({solvers::load_expression(form.at("lift")), solvers::load_expression(form.at("multiplier"))});
  const Network network{domain.axes, saved.at("layers"), saved.at("width"), static_cast<int>(trial.forms.size()),
                        activation_named(saved.at("activation"))};
  const Vector weights = solvers::load_matrix(saved.at("weights"));
  ModuleDraw draw;
  if (saved.contains("draw")) draw = {saved["draw"].at("seed"), solvers::load_matrix(saved["draw"].at("untrained"))};
  if (weights.size() != (module ? initial_weights_of(with_draw(module, draw), network).size() : network.size()))
    throw InputError("the stored weights do not fit the method's network");
  return std::make_shared<NetworkSolution>(network, trial, weights, std::move(module), std::move(draw));
}

}  // namespace pdetrial::neural
