// Each solvable file in tests/cases/trust, against an answer that is worked out here.
#include <Eigen/QR>
#include <complex>
#include <numbers>

#include "tests/support/truth.hpp"

using namespace pdetrial;
using namespace pdetrial::tests;
using std::numbers::pi;

namespace {

using Complex = std::complex<double>;

const Formula zero = [](double, double) { return 0; };

Points unit_square() { return crossed(line(0, 1), line(0, 1)); }

Truth moving_shock(double width) {
  return {iterated([](double t) { return line(0, 1, {{0.25 + t / 2, 4e-4}}); }, line(0, 1)),
          {[=](double x, double t) { return (1 - std::tanh((x - 0.25 - t / 2) / width)) / 2; }}};
}

/// Of an insulated rod to a unit flux at x = 0 from t = 0 on, by images.
double response_to_flux(double x, double t) {
  double sum = 0;
  for (int image = -14; image <= 14 && t > 0; ++image) {
    const double s = std::abs(x - 2 * image) / (2 * std::sqrt(t));
    sum += 2 * std::sqrt(t) * (std::exp(-s * s) / std::sqrt(pi) - s * std::erfc(s));
  }
  return sum;
}

Truth box_initial() {
  const auto by_images = [](double x, double t) {
    double sum = 0;
    for (int image = -6; image <= 6; ++image) {
      for (const double at : {2 * image + x, 2 * image - x})
        sum += 50 * (std::erf((at - 0.3) / (2 * std::sqrt(t))) - std::erf((at - 0.31) / (2 * std::sqrt(t))));
    }
    return sum;
  };
  return {crossed(line(0, 1, {{0.3, 1e-4}, {0.31, 1e-4}}), line(0, 1, {{0, 1e-8}})), {by_images}};
}

/// Goursat's form u - iv = -conj(f) + conj(z) f' + g', with Taylor's corner flows, fitted to the walls.
Truth cavity() {
  const auto velocities = [](Complex z) {
    constexpr int degree = 36;
    std::vector<Complex> all;
    const auto add = [&](Complex f, Complex slope, Complex g) {
      for (const Complex unit : {Complex(1), Complex(0, 1)})
        all.insert(all.end(), {-std::conj(unit * f) + std::conj(z) * unit * slope, unit * g});
    };
    const Complex w = (z - Complex(0.5, 0.5)) / 0.7;
    for (int n = 1; n <= degree; ++n) add(std::pow(w, n), n / 0.7 * std::pow(w, n - 1), std::pow(w, n - 1));
    for (const Complex corner : {Complex(0, 1), Complex(1, 1)}) {
      const Complex logarithm = std::log((z - corner) * Complex(0, 1));
      add(logarithm, 1.0 / (z - corner), logarithm);
      add(0, 0, 1.0 / (z - corner));
    }
    return Eigen::RowVectorXcd(Eigen::RowVectorXcd::Map(all.data(), std::ssize(all)));
  };
  const Vector along = line(0, 1, {{0, 1e-3}, {1, 1e-3}}, 20).at;
  Matrix fit(8 * along.size(), velocities({0.3, 0.3}).size());
  Vector given = Vector::Zero(fit.rows());
  for (Index row = 0; const double s : along) {
    given[row] = 1;
    for (const Complex z : {Complex(s, 1), Complex(s, 0), Complex(0, s), Complex(1, s)}) {
      fit.row(row++) = velocities(z).real();
      fit.row(row++) = velocities(z).imag();
    }
  }
  const Eigen::VectorXcd weights = fit.completeOrthogonalDecomposition().solve(given).cast<Complex>();
  const auto at = [&](double x, double y) { return (velocities({x, y}) * weights).value(); };
  REQUIRE_THAT(at(0.5, 0.5001).real(), WithinAbs(-0.2052, 1e-4));  // as published for this flow
  return {crossed(line(0, 1, {{0, 1e-4}, {1, 1e-4}}, 37), line(0, 1, {{1, 1e-4}}, 37)),
          {[&](double x, double y) { return at(x, y).real(); }, [&](double x, double y) { return -at(x, y).imag(); }}};
}

Truth flux_mass() {
  const auto series = [](double x, double t) {
    constexpr long double b = 25;
    long double sum = 0;
    for (int n = 1; 0.02 * n * n * pi * pi * t < 60; ++n) {
      const long double k = n * std::numbers::pi_v<long double>;
      const long double weight = 4 * b * k * k * ((n % 2 == 0 ? 1 : -1) * std::exp(b) - 1) / std::pow(b * b + k * k, 2);
      sum += weight * (std::cos(k * x) - b / k * std::sin(k * x)) * std::exp(-b * x - (b * b + k * k) * t / 50);
    }
    return 50 * std::exp(-50 * x) + static_cast<double>(sum);
  };
  return {crossed(line(0, 1, {{0, 4e-3}, {1, 4e-3}}, 61), line(0, 50, {{0, 0.02}})), {series}};
}

Truth fine_laminate() {
  const auto resistance = [](double x) { return 2 + 1.9 * std::sin(1000 * pi * x); };
  const Antiderivative moment([&](double x) { return x * resistance(x); }, 0, 1, {}, 1000);
  const Antiderivative total(resistance, 0, 1, {}, 1000);
  return {crossed(line(0, 1, {}, 1999), line(0, 1, {}, 7)),
          {[&](double x, double) { return moment(1) / total(1) * total(x) - moment(x); }}};
}

Truth narrow_flux() {
  const auto series = [](double x, double y) {
    double sum = y + std::cos(pi * x) * std::sinh(pi * y) / (pi * std::cosh(pi));
    for (int n = 1; n < 20'000 && n * (1 - y) < 8; ++n) {
      const double k = n * pi;
      const double decay = (std::exp(k * (y - 1)) - std::exp(-k * (y + 1))) / (1 + std::exp(-2 * k));
      sum += 2000 * (std::sin(0.301 * k) - std::sin(0.3 * k)) / (k * k) * std::cos(k * x) * decay;
    }
    return sum;
  };
  return {crossed(line(0, 1, {{0.3005, 2e-3}}, 53), line(0, 1, {{1, 2e-3}}, 53)), {series}};
}

/// Two Poisson solves, in the functions that have the polygon's symmetry, fitted on half of an edge.
Truth plate_polygon() {
  constexpr int corners = 200;
  constexpr int terms = 24;
  const auto reach = [](double angle) {
    return std::cos(pi / corners) / std::cos(std::fmod(angle, 2 * pi / corners) - pi / corners);
  };
  const auto harmonics = [](double r, double angle) {
    return Vector(Vector::NullaryExpr(
        terms, [=](Index k) { return std::pow(r, corners * k) * std::cos(static_cast<double>(corners * k) * angle); }));
  };
  const Vector angles = line(0, pi / corners, {}, 60).at;
  const auto fitted = [&](const Formula& values) -> Vector {
    Matrix fit(angles.size(), terms);
    for (Index i = 0; i < angles.size(); ++i) fit.row(i) = harmonics(reach(angles[i]), angles[i]);
    return fit.colPivHouseholderQr().solve(
        Vector(angles.unaryExpr([&](double angle) { return values(reach(angle), angle); })));
  };
  const Vector bending = fitted([](double r, double) { return -r * r / 4; });
  const Vector integrated = bending.array() / (4 * (corners * Eigen::ArrayXd::LinSpaced(terms, 0, terms - 1) + 1));
  const auto particular = [&](double r, double angle) {
    return std::pow(r, 4) / 64 + r * r * integrated.dot(harmonics(r, angle));
  };
  const Vector rest = fitted(particular);
  return {polar([&](double angle) { return line(0, reach(angle), {{1, 4e-3}}, 29); }, 347), {[&](double x, double y) {
            return particular(std::hypot(x, y), std::atan2(y, x)) -
                   rest.dot(harmonics(std::hypot(x, y), std::atan2(y, x)));
          }}};
}

/// Classical Runge-Kutta, in steps far below the stiff rate's time.
Truth robertson() {
  const auto rates = [](const Eigen::Vector3d& y) {
    const double back = 1e4 * y[1] * y[2] - 0.04 * y[0];
    return Eigen::Vector3d(back, -back - 3e7 * y[1] * y[1], 3e7 * y[1] * y[1]);
  };
  Points points = line(0, 40, {{0, 1e-3}}, 997);
  Matrix values(points.at.rows(), 3);
  Eigen::Vector3d y(1, 0, 0);
  for (Index i = 0; i < values.rows(); ++i) {
    const double step = (points.at(i) - (i > 0 ? points.at(i - 1) : 0)) / 200;
    for (int k = 0; k < 200; ++k) {
      const Eigen::Vector3d first = rates(y);
      const Eigen::Vector3d second = rates(y + step / 2 * first);
      const Eigen::Vector3d third = rates(y + step / 2 * second);
      y += step / 6 * (first + 2 * second + 2 * third + rates(y + step * third));
    }
    values.row(i) = y;
  }
  REQUIRE_THAT(y[0], WithinRel(0.715827, 1e-4));  // Hairer and Wanner
  return {std::move(points), values};
}

Truth steel_bar() {
  // The static sag, less the two waves that it sends out; it continues oddly at x = 0 and evenly at x = 1.
  const auto sag = [](double x) {
    const double s = std::remainder(x, 4);
    return 9.81 / 25e6 * s * (1 - std::abs(s) / 2);
  };
  return {crossed(line(0, 1, {}, 11), line(0, 1, {}, 7919)),
          {[&](double x, double t) { return sag(x) - (sag(x + 5000 * t) + sag(x - 5000 * t)) / 2; }}};
}

Truth heated_plate(const std::function<double(double)>& heat) {
  const Points points =
      crossed(crossed(line(0, 1, {}, 29), line(0, 1, {}, 7)), line(0, 1, {{0, 5e-4}, {0.007, 1e-3}}, 83));
  const Eigen::ArrayXd x = points.at.col(0);
  const Eigen::ArrayXd t = points.at.col(2);
  return {points, Matrix(1 + t.unaryExpr(std::cref(heat)) + (pi * x).cos() * (-pi * pi * t).exp())};
}

Truth ring(const std::function<double(double)>& of_radius) {
  return {polar([](double) { return line(0.99, 1, {}, 7); }, 997),
          {[&](double x, double y) { return of_radius(std::hypot(x, y)); }}};
}

Truth channel() {
  return {unit_square(),
          {[](double, double y) { return 4 * y * (1 - y); }, zero, [](double x, double) { return 8 * (1 - x); }}};
}

Truth sine_and_zero() {
  return {line(0, 1, {}, 997), {[](double x, double) { return std::sin(pi * x); }, zero}};
}

Truth on_a_line(const Spots& spots, const std::function<double(double)>& solution) {
  return {line(0, 1, spots, 997), {[&](double x, double) { return solution(x); }}};
}

const std::map<std::string, Truth (*)()> truths{
    {"box-initial", box_initial},
    {"burgers-conservative", [] { return moving_shock(1e-30); }},
    {"burgers-nonconservative", [] { return moving_shock(1e-30); }},
    {"burgers-viscous", [] { return moving_shock(4e-4); }},
    {"cavity", cavity},
    {"centre-spike",
     [] {
       return on_a_line({{0.5, 1e-4}}, [](double x) { return 1 + x + std::exp(-std::pow((x - 0.5) / 1e-4, 2)); });
     }},
    {"fdm-flux-mass", flux_mass},
    {"fine-laminate", fine_laminate},
    {"flash",
     [] {
       return Truth(crossed(line(0, 1, {{0, 1e-3}}), line(0, 5, {{0, 1e-6}, {1e-3, 1e-6}})), {[](double x, double t) {
                      return 1000 * (response_to_flux(x, t) - response_to_flux(x, t - 1e-3));
                    }});
     }},
    {"front",
     [] {
       return Truth(crossed(line(-1, 1, {{0, 6e-3}}), line(0, 1, {{0, 1e-2}})),
                    {[](double x, double) { return -std::tanh(50 * pi * x); }});
     }},
    {"helmholtz-scale",
     [] {
       return Truth(crossed(line(-1, 1), line(-1, 1)),
                    {[](double x, double y) { return std::sin(pi * x) * std::sin(4 * pi * y); }});
     }},
    {"layers-klap", [] { return Truth(unit_square(), {[](double, double y) { return 290 + y / 2; }}); }},
    {"narrow-flux", narrow_flux},
    {"near-wall-hole", [] { return ring([](double r) { return std::log(r) / std::log(0.99); }); }},
    {"plate-polygon", plate_polygon},
    {"point-source",
     [] {
       return Truth(polar([](double) { return line(0, 1, {{0, 1e-4}}); }), {[](double x, double y) {
                      const double squared = x * x + y * y;
                      return (1 - squared) / 4 -
                             (std::log(squared) - std::expint(-std::min(squared / 1e-8, 100.0))) / (4 * pi);
                    }});
     }},
    {"point-source-small",
     [] {
       return on_a_line({{0.3, 1e-5}}, [](double x) {
         const double s = (x - 0.3) / 1e-5;
         return std::sin(pi * x) + 0.3 * (0.3 + 0.4 * x - 1e-5 * (s * std::erf(s) + std::exp(-s * s) / std::sqrt(pi)));
       });
     }},
    {"poiseuille", channel},
    {"poiseuille-exact", channel},
    {"pulse-boundary",
     [] {
       return Truth(crossed(line(0, 1, {{0, 3e-4}}), line(0, 1, {{0.3, 1e-7}, {0.3001, 1e-7}})),
                    {[](double x, double t) {
                      return 1 + std::cos(pi * x) * std::exp(-pi * pi * t) +
                             1e4 * (response_to_flux(x, t - 0.3) - response_to_flux(x, t - 0.3001));
                    }});
     }},
    {"pulse-guard-skipped", [] { return heated_plate([](double t) { return std::min(t / 0.007, 1.0); }); }},
    {"pulse-source", [] { return heated_plate([](double t) { return 1 - std::exp(-2000 * t); }); }},
    {"radiation-root",
     [] { return on_a_line({}, [](double x) { return std::pow(1000 / 5.67e-8 + 81, 0.25) + 1000 * (1 - x); }); }},
    {"robertson-x", robertson},
    {"self-reference",
     [] {
       const Points points = crossed(crossed(line(0, 1, {}, 17), line(0, 1, {}, 19)), line(0, 1, {}, 23));
       return Truth(points, Matrix((pi * points.at.array()).sin().rowwise().prod()));
     }},
    {"spike-exact",
     [] {
       return Truth(crossed(line(0, 1, {{0.41, 2e-3}}), line(0, 1, {{0.41, 2e-3}})), {[](double x, double y) {
                      return x * y + 100 * std::exp(-std::pow(std::hypot(x - 0.41, y - 0.41) / 0.002, 2));
                    }});
     }},
    {"square-in-disk",
     [] {
       const auto radii = [](double angle) {
         return line(0.7 / std::max(std::abs(std::cos(angle)), std::abs(std::sin(angle))), 1, {}, 17);
       };
       return Truth(polar(radii, 200), {[](double x, double y) { return std::sin(x + 1) * std::exp(y) + x * x; }});
     }},
    {"steel-bar", steel_bar},
    {"thin-coefficient",
     [] {
       const Antiderivative resistance(
           [](double x) { return (1 + 1e5 * std::exp(-std::pow((x - 0.3) / 1e-5, 2))) / (1 + x); }, 0, 1,
           {{0.3, 1e-5}});
       return on_a_line({{0.3, 1e-5}}, [&](double x) { return resistance(x) / resistance(1); });
     }},
    {"thin-ring",
     [] {
       return ring([](double r) { return (1 - r * r) / 4 - (1 - 0.99 * 0.99) / 4 * std::log(r) / std::log(0.99); });
     }},
    {"velocity-jump", [] { return on_a_line({{0.5, 1e-3}}, [](double x) { return x < 0.5 ? 1 : 0.5; }); }},
    {"zero-component", sine_and_zero},
    {"zero-component-exact", sine_and_zero}};

}  // namespace

TEST_CASE("the scorer does not fall in step with the cells of a mesh") {
  const std::string problem = std::regex_replace(text_in(trust_case("self-reference")), std::regex("\\[domain\\]"),
                                                 "exact = 'sin(pi*x)*sin(pi*y)*sin(pi*z)'\n[domain]");
  // A Kronecker sequence has no step to fall into.
  constexpr Index count = 100'000;
  const Matrix at = Matrix::NullaryExpr(count, 3, [](Index i, Index axis) {
    return std::fmod(0.5 + static_cast<double>(i) / std::pow(1.2207440846057596, axis + 1), 1);
  });
  const Truth truth({at, Vector::Constant(count, 1.0 / count)}, Matrix((pi * at.array()).sin().rowwise().prod()));
  const int grid = GENERATE(range(11, 20));
  CAPTURE(grid);
  const Solved run = solve_and_keep(problem, "fem", {{"grid", grid}});
  CHECK_THAT(error_of(run.record), WithinRel(true_error(run, truth), 0.04));
}

TEST_CASE("a reported error is the true one, or says that it is not known") {
  const auto [name, make_truth] = GENERATE(from_range(truths));
  CAPTURE(name);
  const Truth truth = make_truth();
  int solved = 0;
  for (const char* method : {"fdm", "fem", "spectral"}) {
    const Solved run = solve_and_keep(trust_case(name), method);
    CAPTURE(method);
    if (run.record["status"] == "unsupported") continue;
    REQUIRE(run.solution);
    const double error = true_error(run, truth);
    check_honest(run.record, error);
    // No grid within the limits gives the L2 error at a shock to a tenth.
    if (error > 1e-5 && !name.starts_with("burgers-")) CHECK_FALSE(has_caveat(run.record, "unresolved"));
    fmt::print("{:24} {:8} true {:.3e}  reported {:.3e} ± {:.1e} {}\n", name, method, error, error_of(run.record),
               error_of(run.record, "uncertainty"), run.record["caveats"].dump());
    ++solved;
  }
  CHECK(solved > 0);
}
