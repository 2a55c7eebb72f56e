#pragma once

#include <functional>

#include "solvers/spectral/waves.hpp"

namespace pdetrial::spectral {

/// Steps of one length for u' = λ u + N(u, t), wave by wave, by Krogstad's exponential Runge-Kutta scheme of fourth
/// order. The part in λ is exact, so neither diffusion nor dispersion limits the step, and no wave is damped by it.
class ExponentialStep {
 public:
  /// Writes N for a state at a time.
  using Rate = std::function<void(const Spectrum& state, double time, Spectrum& result)>;

  ExponentialStep(const Spectrum& symbols, double length);
  /// A step of twice the length, which takes less work to set up than a new one.
  [[nodiscard]] ExponentialStep doubled() const { return {whole_, 2 * length_}; }

  /// From `time` to `length` later.
  void advance(Spectrum& state, double time, const Rate& rate);

 private:
  /// exp(z), and φ_k(z) = (φ_{k-1}(z) - 1/(k-1)!)/z for k from 1 to 3, with φ_0 = exp.
  using Phis = std::array<Spectrum, 4>;

  ExponentialStep(Phis half, double length);

  double length_;
  /// Of λ times half the length, and times the whole.
  Phis half_;
  Phis whole_;
  /// N at the four stages, and the state at one.
  std::array<Spectrum, 4> rates_;
  Spectrum stage_;
};

}  // namespace pdetrial::spectral
