#include "solvers/numerics/discrete_system.hpp"

#include <omp.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "problems/symbolic/calculus.hpp"
#include "solvers/numerics/jacobian_assembler.hpp"
#include "solvers/numerics/pattern.hpp"

namespace pdetrial::numerics {
namespace {

using problems::Op;

constexpr Index points_per_run = 256;
constexpr Index fewest_points_for_threads = 2000;

}  // namespace

DiscreteSystem::DiscreteSystem(int size, int space_dimension, std::vector<Block> blocks)
    : size_(size), space_dimension_(space_dimension) {
  parts_.reserve(blocks.size());
  for (Block& block : blocks) {
    if (block.at_time) moving_.push_back(block.at_time);
    if (block.points.rows() > 0 && !block.tests.empty())
      compile(parts_.emplace_back(std::move(block)), space_dimension);
  }
}

void DiscreteSystem::compile(Compiled& part, int space_dimension) {
  const Block& block = part.block;
  const Expr time = Expr::axis(space_dimension);
  const auto operator_for = [&](int basis, const Derivative& derivative) {
    const auto [space, time_order] = split(derivative, space_dimension);
    return Compiled::Operator{basis, block.bases[basis].tables.at(space).data(), time_order, !space.empty()};
  };
  std::vector<Expr> inputs;
  for (const auto& [jet, basis] : block.trials) {
    inputs.push_back(jet);
    part.trials.push_back(operator_for(basis, jet.derivative()));
    has_dense_basis_ = has_dense_basis_ || block.bases[basis].dense;
  }
  std::vector<Expr> coefficients;
  std::vector<Expr> partials;
  for (int test = 0; test < std::ssize(block.tests); ++test) {
    const auto& [coefficient, basis, derivative] = block.tests[test];
    coefficients.push_back(coefficient);
    part.tests.push_back(operator_for(basis, derivative));
    linear_ = linear_ && problems::is_linear(coefficient);
    for (int trial = 0; trial < std::ssize(block.trials); ++trial) {
      const Expr slope = partial(coefficient, block.trials[trial].jet);
      if (slope.is(0)) continue;
      part.couplings[{basis, block.trials[trial].basis}][trial].push_back({test, static_cast<int>(partials.size())});
      partials.push_back(slope);
      jacobian_uses_time_ = jacobian_uses_time_ || depends_on(slope, time);
    }
  }

  std::vector<Expr> all = coefficients;
  all.insert(all.end(), partials.begin(), partials.end());
  part.uses_time = std::ranges::any_of(coefficients, [&](const Expr& e) { return depends_on(e, time); });
  part.repeats_its_jacobians = block.points_per_site > 1 && std::ranges::all_of(partials, &Expr::is_constant) &&
                               std::ranges::max(block.bases[0].table_of_site) < JacobianAssembler::most_repeated_tables;
  const std::vector<Expr> fixed =
      fixed_parts(all, [&](const Expr& leaf) { return leaf.op() == Op::jet || leaf == time; });
  std::vector<Expr> columns = problems::axes_up_to(space_dimension);
  columns.insert(columns.end(), block.slots.begin(), block.slots.end());
  part.fixed = problems::Program(fixed, columns)(block.points);
  part.block.points = Matrix();
  inputs.push_back(time);
  inputs.insert(inputs.end(), fixed.begin(), fixed.end());
  part.coefficients = problems::Program(coefficients, inputs);
  part.partials = problems::Program(partials, inputs);
}

template <class Use>
void DiscreteSystem::for_each_run(const Compiled& part, const problems::Program& program, const State& state,
                                  const Use& use) {
  const Block& block = part.block;
  const Index per_site = block.points_per_site;
  const Index sites = block.weights.size() / per_site;
  const Index sites_per_run = std::max<Index>(1, points_per_run / per_site);
  const Index jets = std::ssize(part.trials);
  std::vector<Vector> dense_jets;
  for (const auto& trial : part.trials) {
    const auto& dense = block.bases[trial.basis].dense;
    dense_jets.push_back(dense && state.rates[trial.time_order].size() > 0 ? dense(state.rates[trial.time_order])
                                                                           : Vector());
  }
#pragma omp parallel if (block.weights.size() >= fewest_points_for_threads)
  {
    Matrix inputs(std::min(sites, sites_per_run) * per_site, jets + 1 + part.fixed.cols());
    Matrix outputs(inputs.rows(), program.outputs());
    std::vector<double> local;
    inputs.col(jets).setConstant(state.time);
#pragma omp for schedule(static)
    for (Index first = 0; first < sites; first += sites_per_run) {
      const Index count = std::min(sites_per_run, sites - first);
      for (Index jet = 0; jet < jets; ++jet) {
        const auto& trial = part.trials[jet];
        const Basis& basis = block.bases[trial.basis];
        if (state.rates[trial.time_order].size() == 0) {
          inputs.col(jet).setZero();
          continue;
        }
        if (basis.dense) {
          inputs.col(jet).head(count * per_site) = dense_jets[jet].segment(first * per_site, count * per_site);
          continue;
        }
        const double* values = state.rates[trial.time_order].data();
        local.resize(basis.width);
        for (Index site = 0; site < count; ++site) {
          const int* dofs = &basis.dofs[(first + site) * basis.width];
          // A derivative's weights sum to zero. Applying them to differences saves a factor of the grid in rounding.
          const double base = trial.differentiates ? values[dofs[0]] : 0;
          for (int k = 0; k < basis.width; ++k) local[k] = values[dofs[k]] - base;
          const double* table = table_at(block, basis, trial.tables, first + site);
          for (Index point = 0; point < per_site; ++point, table += basis.width) {
            inputs(site * per_site + point, jet) = std::inner_product(local.begin(), local.end(), table, 0.0);
          }
        }
      }
      const Index rows = count * per_site;
      inputs.topRightCorner(rows, part.fixed.cols()) = part.fixed.middleRows(first * per_site, rows);
      program.run(inputs.topRows(rows), outputs.topRows(rows));
      outputs.topRows(rows).array().colwise() *= block.weights.segment(first * per_site, rows).array();
      use(first, count, outputs, omp_get_thread_num());
    }
  }
}

const Vector& DiscreteSystem::moving_loads(const State& state) {
  if (!moving_at_ || moving_at_->first != state.time) {
    std::vector<Block> blocks;
    blocks.reserve(moving_.size());
    for (const auto& at_time : moving_) blocks.push_back(at_time(state.time));
    moving_at_.emplace(state.time, DiscreteSystem(size_, space_dimension_, std::move(blocks)).residual(state));
  }
  return moving_at_->second;
}

void DiscreteSystem::assemble_for_many_residuals(double time) {
  const auto all = [](const Compiled& /*part*/) { return true; };
  fixed_loads_ = residual_of_parts({}, [](const Compiled& part) { return !part.uses_time; });
  pattern_ = zero_jacobian();
  for (int order = 0; order < 3; ++order) {
    const auto has_order = [&](const Compiled& part) {
      return std::ranges::count(part.trials, order, &Compiled::Operator::time_order) > 0;
    };
    if (std::ranges::none_of(parts_, has_order)) continue;
    std::array<double, 3> weights{};
    weights.at(order) = 1;
    // So large that the loads vanish beside the sums.
    constexpr double large = 0x1p200;
    State constant{time};
    constant.rates.at(order) = Vector::Constant(size_, large);
    assembled_.push_back({order, weighted_jacobian({}, weights), residual_of_parts(constant, all) / large});
  }
}

Vector DiscreteSystem::residual(const State& state) {
  Vector sum = assembled_.empty() ? residual_of_parts(state, [](const Compiled& /*part*/) { return true; })
                                  : fixed_loads_ + residual_of_parts({state.time}, &Compiled::uses_time);
  if (!moving_.empty()) sum += moving_loads(state);
  for (const Assembled& part : assembled_) {
    const Vector& values = state.rates[part.time_order];
#pragma omp parallel for schedule(static) if (size_ >= fewest_points_for_threads)
    for (int row = 0; row < size_; ++row) {
      double product = part.row_sums[row] * values[row];
      for (SparseMatrix::InnerIterator entry(part.matrix, row); entry; ++entry)
        product += entry.value() * (values[entry.col()] - values[row]);
      sum[row] += product;
    }
  }
  for (const Compiled& part : parts_) evaluations_ += part.block.weights.size();
  return sum;
}

Vector DiscreteSystem::residual_of_parts(const State& state,
                                         const std::function<bool(const Compiled&)>& is_wanted) const {
  Matrix sums = Matrix::Zero(size_, omp_get_max_threads());
  for (const Compiled& part : parts_) {
    if (!is_wanted(part)) continue;
    const Block& block = part.block;
    for_each_run(part, part.coefficients, state, [&](Index first, Index count, const Matrix& outputs, int thread) {
      for (Index test = 0; test < outputs.cols(); ++test) {
        const Basis& basis = block.bases[part.tests[test].basis];
        for (Index site = 0; site < count; ++site) {
          const double* table = table_at(block, basis, part.tests[test].tables, first + site);
          const double* coefficients = &outputs(site * block.points_per_site, test);
          for (Index k = 0; k < basis.width; ++k) {
            const int row = basis.dofs[(first + site) * basis.width + k];
            if (row < 0) continue;
            double sum = 0;
            for (Index point = 0; point < block.points_per_site; ++point)
              sum += coefficients[point] * table[point * basis.width + k];
            sums(row, thread) += sum;
          }
        }
      }
    });
  }
  return sums.rowwise().sum();
}

SparseMatrix DiscreteSystem::zero_jacobian() const {
  if (pattern_.rows() > 0) return pattern_;
  std::vector<Coupled> couplings;
  for (const Compiled& part : parts_) {
    for (const auto& entry : part.couplings)
      couplings.push_back({&part.block.bases[entry.first.first], &part.block.bases[entry.first.second]});
  }
  SparseMatrix pattern = pattern_of(size_, couplings);
  if (!has_fixed_jacobian()) pattern_ = pattern;
  return pattern;
}

SparseMatrix DiscreteSystem::weighted_jacobian(const State& state, const std::array<double, 3>& by_time_order) const {
  SparseMatrix jacobian = zero_jacobian();
  const State at = linear_ ? State{state.time} : state;
  // The first thread adds to the matrix itself, and each other one to values of its own.
  std::vector<Vector> shares(omp_get_max_threads());
  for (const Compiled& part : parts_) {
    std::vector<std::vector<JacobianAssembler>> assemblers(shares.size());
    for_each_run(part, part.partials, at, [&](Index first, Index count, const Matrix& partials, int thread) {
      if (thread > 0 && shares[thread].size() == 0) shares[thread].setZero(jacobian.nonZeros());
      if (assemblers[thread].empty()) {
        for (const auto& couplings : part.couplings) assemblers[thread].emplace_back(part, couplings, by_time_order);
      }
      double* const values = thread == 0 ? jacobian.valuePtr() : shares[thread].data();
      for (JacobianAssembler& assembler : assemblers[thread]) {
        for (Index site = 0; site < count; ++site)
          assembler.add(first + site, partials, site * part.block.points_per_site, jacobian, values);
      }
    });
  }
  for (const Vector& share : shares) {
    if (share.size() > 0) jacobian.coeffs() += share.array();
  }
  return jacobian;
}

}  // namespace pdetrial::numerics
