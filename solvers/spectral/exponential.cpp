#include "solvers/spectral/exponential.hpp"

#include <complex>

namespace pdetrial::spectral {
namespace {

using Complex = std::complex<double>;
using Phis = std::array<Spectrum, 4>;

std::array<Complex, 4> phis_of(Complex z) {
  if (std::norm(z) > 0.25) {
    const Complex inverse = std::conj(z) / std::norm(z);
    const Complex exponential = std::exp(z);
    const Complex first = (exponential - 1.0) * inverse;
    const Complex second = (first - 1.0) * inverse;
    return {exponential, first, second, (second - 0.5) * inverse};
  }
  // The quotients would cancel, so the last comes from its series and the others from it.
  Complex third = 1;
  for (int k = 16; k > 3; --k) third = 1.0 + third * z * (1.0 / k);
  third /= 6;
  const Complex second = 0.5 + z * third;
  const Complex first = 1.0 + z * second;
  return {1.0 + z * first, first, second, third};
}

Phis phis_of(const Spectrum& symbols, double length) {
  Phis phis;
  for (Spectrum& phi : phis) phi.resizeLike(symbols);
#pragma omp parallel for schedule(static) if (symbols.size() > 4000)
  for (Index i = 0; i < symbols.size(); ++i) {
    const std::array<Complex, 4> values = phis_of(length * symbols(i));
    for (std::size_t k = 0; k < values.size(); ++k) phis[k](i) = values[k];
  }
  return phis;
}

Phis at_twice_the_argument(const Phis& phi) {
  return {phi[0] * phi[0], (phi[0] + 1) * phi[1] * 0.5, ((phi[0] + 1) * phi[2] + phi[1]) * 0.25,
          ((phi[0] + 1) * phi[3] + phi[2] + phi[1] * 0.5) * 0.125};
}

/// Calls `use(part)` for parts of a spectrum that together cover it, where `part` gives that part of any such array.
template <class Use>
void for_each_part(Index size, const Use& use) {
  constexpr Index chunk = 512;
  const auto call = [&](Index first, Index count) {
    use([=](auto& array) { return Eigen::ArrayXcd::Map(array.data() + first, count); });
  };
  if (size <= 16 * chunk) return call(0, size);
#pragma omp parallel for schedule(static)
  for (Index first = 0; first < size; first += chunk) call(first, std::min(chunk, size - first));
}

}  // namespace

ExponentialStep::ExponentialStep(const Spectrum& symbols, double length)
    : ExponentialStep(phis_of(symbols, length / 2), length) {}

ExponentialStep::ExponentialStep(Phis half, double length)
    : length_(length),
      half_(std::move(half)),
      whole_(at_twice_the_argument(half_)),
      stage_(half_[0].rows(), half_[0].cols()) {}

void ExponentialStep::advance(Spectrum& state, double time, const Rate& rate) {
  const double h = length_;
  rate(state, time, rates_[0]);
  for_each_part(state.size(), [&](auto part) {
    part(stage_) = part(half_[0]) * part(state) + h / 2 * part(half_[1]) * part(rates_[0]);
  });
  rate(stage_, time + h / 2, rates_[1]);
  for_each_part(state.size(),
                [&](auto part) { part(stage_) += h * part(half_[2]) * (part(rates_[1]) - part(rates_[0])); });
  rate(stage_, time + h / 2, rates_[2]);
  for_each_part(state.size(), [&](auto part) {
    part(state) = part(whole_[0]) * part(state) + h * part(whole_[1]) * part(rates_[0]);
    part(stage_) = part(state) + 2 * h * part(whole_[2]) * (part(rates_[2]) - part(rates_[0]));
  });
  rate(stage_, time + h, rates_[3]);
  for_each_part(state.size(), [&](auto part) {
    const auto middle = part(rates_[1]) + part(rates_[2]);
    part(state) += h * (part(whole_[2]) * (2 * middle - 3 * part(rates_[0]) - part(rates_[3])) +
                        4 * part(whole_[3]) * (part(rates_[0]) + part(rates_[3]) - middle));
  });
}

}  // namespace pdetrial::spectral
