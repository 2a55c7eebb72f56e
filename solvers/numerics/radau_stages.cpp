#include "solvers/numerics/radau_stages.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/LU>
#include <cmath>

#include "solvers/numerics/interpolation.hpp"

namespace pdetrial::numerics {
namespace {

using Complex = std::complex<double>;

/// The roots of the difference of two Legendre polynomials. One lies between each two Gauss points, and the last is 1.
std::vector<double> radau_nodes(int stages) {
  const auto is_positive = [&](double at) {
    return std::legendre(stages, 2 * at - 1) > std::legendre(stages - 1, 2 * at - 1);
  };
  Vector brackets = problems::gauss(stages).points;
  std::ranges::sort(brackets);
  std::vector<double> nodes{0};
  for (int i = 0; i + 1 < stages; ++i) {
    double low = brackets[i];
    double high = brackets[i + 1];
    for (int halving = 0; halving < 60; ++halving) {
      const double middle = (low + high) / 2;
      if (is_positive(middle) == is_positive(low)) {
        low = middle;
      } else {
        high = middle;
      }
    }
    nodes.push_back(low);
  }
  nodes.push_back(1);
  return nodes;
}

/// The sum of the parts, each times its power of the rate.
template <class Scalar>
SparseRows<Scalar> at_rate(const std::vector<SparseMatrix>& parts, Scalar rate) {
  SparseRows<Scalar> sum = parts.back().cast<Scalar>();
  for (auto part = parts.rbegin() + 1; part != parts.rend(); ++part)
    sum.coeffs() = sum.coeffs() * rate + part->coeffs();
  return sum;
}

}  // namespace

RadauScheme::RadauScheme(int stages)
    : nodes(radau_nodes(stages)),
      to_rates(stages, stages),
      shifts(stages / 2 + 1),
      to_modes(stages, shifts.size()),
      from_modes(shifts.size(), stages) {
  for (int i = 0; i < stages; ++i) to_rates.col(i) = weights_at(nodes[i + 1], 1);
  const Eigen::EigenSolver<Matrix> eigen(to_rates);
  const Eigen::MatrixXcd vectors = eigen.eigenvectors();
  const Eigen::MatrixXcd inverse = vectors.inverse();
  for (int i = 0, pairs = 0; i < stages; ++i) {
    const Complex value = eigen.eigenvalues()[i];
    if (value.imag() < 0) continue;
    const int mode = value.imag() == 0 ? 0 : ++pairs;
    shifts[mode] = value;
    to_modes.col(mode) = vectors.col(i);
    from_modes.row(mode) = (mode == 0 ? 1 : 2) * inverse.row(i);  // a pair adds up to twice its real part
  }
}

Vector RadauScheme::weights_at(double place, int order) const {
  Vector weights(nodes.size());
  lagrange_weights(nodes, place, order, std::span(weights.data(), weights.size()));
  return weights.tail(stages());
}

StageSolver::StageSolver(const RadauScheme& scheme, const Dofs& dofs, int time_order)
    : scheme_(scheme), parts_(time_order + 1), real_(dofs) {
  for (int pair = 0; pair < scheme.stages() / 2; ++pair) complex_.push_back(make_lu<Complex>(dofs.layout));
}

void StageSolver::linearise(const DiscreteSystem& system, const State& state) {
  for (std::size_t order = 0; order < parts_.size(); ++order) {
    std::array<double, 3> weights{};
    weights.at(order) = 1;
    parts_[order] = system.weighted_jacobian(state, weights);
    parts_[order].makeCompressed();
  }
  step_ = 0;
}

bool StageSolver::factorise(double step) {
  if (std::abs(step - step_) <= 1e-9 * step) return true;
  step_ = 0;
  if (!real_.factorise(at_rate(parts_, scheme_.shifts[0].real() / step))) return false;
  for (int pair = 0; pair < std::ssize(complex_); ++pair) {
    auto matrix = at_rate(parts_, scheme_.shifts[pair + 1] / step);
    for (Index k = 0; k < matrix.nonZeros(); ++k) matrix.valuePtr()[k] *= scale()[matrix.innerIndexPtr()[k]];
    if (!complex_[pair]->factorise(matrix)) return false;
  }
  step_ = step;
  return true;
}

Matrix StageSolver::correction(const Matrix& residuals) {
  Eigen::MatrixXcd modes = residuals.lazyProduct(scheme_.to_modes);
  modes.col(0) = response_to(modes.col(0).real());
  for (int pair = 0; pair < std::ssize(complex_); ++pair)
    modes.col(pair + 1) = -complex_[pair]->solve(modes.col(pair + 1)).cwiseProduct(scale());
  return modes.lazyProduct(scheme_.from_modes).real();
}

}  // namespace pdetrial::numerics
