// A bump, a pulse or a front hides at a random place in each kind of datum. No error may be misreported.
#include <complex>
#include <numbers>
#include <random>

#include "tests/support/truth.hpp"

using namespace pdetrial;
using namespace pdetrial::tests;
using std::numbers::pi;

namespace {

enum class Shape : std::uint8_t { bump, pulse, front };

struct Feature {
  Shape shape;
  double centre;
  double width;
  /// The integral of a bump or a pulse, or the height of a front.
  double strength;
  /// A second coordinate, for those in the plane.
  double other;

  [[nodiscard]] double height() const { return shape == Shape::front ? strength : strength / width; }
  [[nodiscard]] Spots spots() const {
    return {{centre, width}, {centre - width / 2, width / 8}, {centre + width / 2, width / 8}};
  }

  double operator()(double at) const {
    const double s = 2 * (at - centre) / width;
    if (shape == Shape::pulse) return std::abs(s) < 1 ? height() : 0;
    return height() * (shape == Shape::bump ? std::exp(-s * s) : std::erfc(s) / 2);
  }

  [[nodiscard]] std::string of(const std::string& at) const {
    if (shape == Shape::pulse)
      return fmt::format("where({} < {} < {}, {}, 0)", centre - width / 2, at, centre + width / 2, height());
    const std::string s = fmt::format("(({} - {})/{})", at, centre, width / 2);
    return shape == Shape::bump ? fmt::format("({}*exp(-{}^2))", height(), s)
                                : fmt::format("({}*(1 - erf({}))/2)", height(), s);
  }

  /// Its integral, times `factor`, from 0.
  [[nodiscard]] Antiderivative integral(const std::function<double(double)>& factor = [](double) { return 1; }) const {
    return {[feature = *this, factor](double at) { return feature(at) * factor(at); }, 0, 1.5, spots()};
  }
};

struct Hidden {
  std::string problem;
  Truth truth;
};

const std::string interval = "\n[domain]\nx = [0, 1]\n[boundary]\n";
const std::string square = "\n[domain]\nx = [0, 1]\ny = [0, 1]\n[boundary]\n";
const std::string strip = "\n[domain]\nx = [0, 1]\nt = [0, 1]\n[boundary]\n";

Hidden in_a_source(const Feature& g) {
  const auto twice = [mass = g.integral(), moment = g.integral(std::identity())](double x) {
    return x * mass(x) - moment(x);
  };
  return {fmt::format("equation = '-u_xx = pi^2*sin(pi*x) + {}'{}all = 'u = 0'", g.of("x"), interval),
          {line(0, 1, g.spots(), 997), {[&](double x, double) { return std::sin(pi * x) - twice(x) + x * twice(1); }}}};
}

Hidden in_a_coefficient(const Feature& g) {
  const Antiderivative resistance([&](double x) { return (1 + g(x)) / (1 + x); }, 0, 1, g.spots());
  return {fmt::format("equation = 'diff((1 + x)/(1 + {})*u_x, x) = 0'{}left = 'u = 0'\nright = 'u = 1'", g.of("x"),
                      interval),
          {line(0, 1, g.spots(), 997), {[&](double x, double) { return resistance(x) / resistance(1); }}}};
}

Hidden in_a_reaction(const Feature& g) {
  const Antiderivative depth = g.integral();
  return {fmt::format("equation = 'u_x + (1 + {})*u = 0'{}left = 'u = 1'\nright = 'none'", g.of("x"), interval),
          {line(0, 1, g.spots(), 997), {[&](double x, double) { return std::exp(-x - depth(x)); }}}};
}

Hidden in_an_initial_value(const Feature& g) {
  // The solution on the whole line gives the values at the ends.
  const auto spread = [&](const auto& x, const auto& t) {
    const double half = g.width / 2;
    const double s = std::sqrt((g.shape == Shape::pulse ? 0 : half * half) + 0.04 * t);
    if (g.shape == Shape::pulse) return (std::erf((x - g.centre + half) / s) - std::erf((x - g.centre - half) / s)) / 2;
    return g.shape == Shape::bump ? half / s * std::exp(-std::pow((x - g.centre) / s, 2))
                                  : std::erfc((x - g.centre) / s) / 2;
  };
  const std::string at_the_ends =
      fmt::format(fmt::runtime(std::array{
                      "{1}/sqrt({1}^2 + 0.04*t)*exp(-(x - {0})^2/({1}^2 + 0.04*t))",
                      "(erf((x - {0} + {1})/sqrt(1e-30 + 0.04*t)) - erf((x - {0} - {1})/sqrt(1e-30 + 0.04*t)))/2",
                      "erfc((x - {0})/sqrt({1}^2 + 0.04*t))/2"}
                                   .at(static_cast<std::size_t>(g.shape))),
                  g.centre, g.width / 2);
  return {fmt::format("equation = 'u_t = 0.01*u_xx'\ninitial = 'u = sin(pi*x) + {}'{}all = 'u = {}*{}'", g.of("x"),
                      strip, g.height(), at_the_ends),
          {crossed(line(0, 1, g.spots()), line(0, 1, {{0, g.width * g.width}})), {[&](double x, double t) {
             return std::sin(pi * x) * std::exp(-0.01 * pi * pi * t) + g.height() * spread(x, t);
           }}}};
}

Hidden in_an_initial_velocity(const Feature& g) {
  // D'Alembert's solution, with mirrors at both ends.
  const auto mirrored = [mass = g.integral()](double s) {
    return s < 0 ? -mass(-s) : s > 1 ? 2 * mass(1) - mass(2 - s) : mass(s);
  };
  const auto along_x = [&](double t) {
    return line(0, 1, {{std::abs(g.centre - t / 2), g.width}, {1 - std::abs(1 - g.centre - t / 2), g.width}}, 61);
  };
  return {fmt::format("equation = 'u_tt = u_xx/4'\ninitial = ['u = cos(pi*x)', 'u_t = {}']{}all = 'u_n = 0'", g.of("x"),
                      strip),
          {iterated(along_x, line(0, 1, {{0, g.width}})), {[&](double x, double t) {
             return std::cos(pi * x) * std::cos(pi * t / 2) + mirrored(x + t / 2) - mirrored(x - t / 2);
           }}}};
}

/// A harmonic function below the line y = 1, whose value or flux there is the feature, with tails that fall as a power.
Hidden on_a_side(const Feature& g, bool is_flux) {
  using Complex = std::complex<double>;
  // The real part of a function of z = (1 - y + depth) + i (x - place), as text and as a number.
  const auto kernel = [&](double place, double depth) -> std::pair<std::string, Formula> {
    const std::string d = fmt::format("(1 - y + {})", depth);
    const std::string s = fmt::format("(x - {})", place);
    const auto z = [=](double x, double y) { return Complex(1 - y + depth, x - place); };
    if (g.shape == Shape::bump && is_flux)
      return {fmt::format("(-log({}^2 + {}^2)/2)", d, s),
              [=](double x, double y) { return -std::log(z(x, y)).real(); }};
    if (g.shape == Shape::bump)
      return {fmt::format("({0}/({0}^2 + {1}^2))", d, s), [=](double x, double y) { return (1.0 / z(x, y)).real(); }};
    if (!is_flux) return {fmt::format("atan2({}, {})", s, d), [=](double x, double y) { return std::arg(z(x, y)); }};
    return {fmt::format("({1} - {0}*atan2({1}, {0}) - {1}*log({0}^2 + {1}^2)/2)", d, s),
            [=](double x, double y) { return (z(x, y) - z(x, y) * std::log(z(x, y))).imag(); }};
  };
  const double half = g.width / 2;
  const double factor = (g.shape == Shape::pulse ? g.height() : g.strength) / pi;
  const auto first = g.shape == Shape::pulse ? kernel(g.centre - half, 0) : kernel(g.centre, half);
  const auto second = g.shape == Shape::pulse ? kernel(g.centre + half, 0)
                                              : std::pair<std::string, Formula>("0", [](double, double) { return 0; });
  const std::string datum = g.shape == Shape::pulse
                                ? g.of("x")
                                : fmt::format(fmt::runtime(g.shape == Shape::bump ? "{0}*{2}/({2}^2 + (x - {1})^2)"
                                                                                  : "{0}*atan((x - {1})/{2})"),
                                              factor, g.centre, half);
  return {fmt::format("equation = 'lap(u) = 0'{}top = '{} = x + {}'\nall = 'u = x*y + {}*({} - {})'", square,
                      is_flux ? "u_n" : "u", datum, factor, first.first, second.first),
          {crossed(line(0, 1, g.spots()), line(0, 1, {{1, g.width / 32}})),
           {[&](double x, double y) { return x * y + factor * (first.second(x, y) - second.second(x, y)); }}}};
}

Hidden in_a_side_value(const Feature& g) { return on_a_side(g, false); }
Hidden in_a_side_flux(const Feature& g) { return on_a_side(g, true); }

Hidden in_a_source_over_time(const Feature& g) {
  const Antiderivative mean = g.integral();
  const Antiderivative mode = g.integral([](double t) { return std::exp(pi * pi * t); });
  return {fmt::format("equation = 'u_t = u_xx + {}*(1 + cos(pi*x))'\ninitial = 'u = 1 + cos(pi*x)'{}all = 'u_n = 0'",
                      g.of("t"), strip),
          {crossed(line(0, 1), line(0, 1, g.spots())), {[&](double x, double t) {
             return 1 + mean(t) + std::cos(pi * x) * std::exp(-pi * pi * t) * (1 + mode(t));
           }}}};
}

Hidden in_a_coefficient_over_time(const Feature& g) {
  const Antiderivative age = g.integral();
  return {
      fmt::format("equation = 'u_t = 0.1*(1 + {})*u_xx'\ninitial = 'u = sin(pi*x)'{}all = 'u = 0'", g.of("t"), strip),
      {crossed(line(0, 1), line(0, 1, g.spots())),
       {[&](double x, double t) { return std::sin(pi * x) * std::exp(-0.1 * pi * pi * (t + age(t))); }}}};
}

Hidden in_a_flux_over_time(const Feature& g) {
  // Duhamel's integral, in the root of the time that has passed.
  const auto response = [&](double x, double t) {
    Spots roots{{0, std::max(x / 2, 1e-7)}};
    for (const auto& [position, width] : g.spots()) {
      if (position < t) roots.push_back({std::sqrt(t - position), width / std::sqrt(t - position + width) / 8});
    }
    const auto [at, weights] = line(0, std::sqrt(t), roots, 8);
    double sum = 0;
    for (Index i = 0; i < weights.size(); ++i) {
      const double flux = g(t - at(i) * at(i));
      for (int image = -2; image <= 2 && flux > 0; ++image)
        sum += weights[i] * flux * std::exp(-std::pow((x - 2 * image) / at(i), 2));
    }
    return sum / std::sqrt(pi);
  };
  Spots times = g.spots();
  times.push_back({0, 1e-5});
  return {fmt::format("equation = 'u_t = u_xx/4'\ninitial = 'u = 1 + cos(pi*x)'{}left = 'u_n = {}'\nright = 'u_n = 0'",
                      strip, g.of("t")),
          {crossed(line(0, 1, {{0, std::sqrt(g.width) / 16}}, 23), line(0, 1, times, 43)),
           {[&](double x, double t) { return 1 + std::cos(pi * x) * std::exp(-pi * pi * t / 4) + response(x, t); }}}};
}

Hidden in_a_moving_source(const Feature& feature) {
  constexpr double speed = 0.2;
  constexpr Index modes = 8000;
  Feature g = feature;
  g.centre = 0.3 + 0.2 * g.centre;
  // Each mode cos(kx) is driven by the real part of load * exp(ik * speed * t).
  const Points across = line(0, 1, {}, 131);
  const Points times = line(0, 1, {{0, 1e-3}}, 67);
  Matrix amplitudes(modes, times.weights.size());
  const double mass = g.integral()(1);
  for (Index n = 0; n < modes; ++n) {
    const double k = pi * static_cast<double>(n);
    const double blur = g.shape == Shape::pulse ? std::sin(k * g.width / 2) / (k * g.width / 2)
                                                : std::exp(-std::pow(k * g.width / 4, 2));
    const std::complex<double> load = 2 * blur * std::polar(1.0, k * g.centre) *
                                      (g.shape == Shape::front ? std::complex(0.0, -g.height() / k) : mass);
    for (Index j = 0; j < amplitudes.cols(); ++j) {
      const double t = times.at(j);
      amplitudes(n, j) =
          n == 0 ? 1 + mass * t + (g.shape == Shape::front ? g.height() * speed * t * t / 2 : 0)
                 : (load * (std::polar(1.0, k * speed * t) - std::exp(-k * k * t)) / std::complex(k * k, k * speed))
                       .real();
    }
  }
  const Matrix cosines = (across.at * Eigen::RowVectorXd::LinSpaced(modes, 0, pi * (modes - 1))).array().cos();
  return {fmt::format("equation = 'u_t = u_xx + {}'\ninitial = 'u = 1'{}all = 'u_n = 0'",
                      g.of(fmt::format("(x - {}*t)", speed)), strip),
          {crossed(across, times), Matrix((cosines * amplitudes).reshaped())}};
}

/// As high that its square's integral is as large as the rest of the solution's.
Feature as_a_value(Feature g) {
  if (g.shape != Shape::front) g.strength *= std::sqrt(g.width);
  return g;
}

Points along_a_moving(const Feature& g, double speed) {
  const auto along_t = [&](double x) {
    Spots spots = g.spots();
    for (Spot& spot : spots) spot.position += x / speed;
    return line(0, 1, spots, 61);
  };
  Points points = iterated(along_t, line(0, 1, {{0, g.width}}));
  points.at.col(0).swap(points.at.col(1));
  return points;
}

Hidden in_an_inflow(const Feature& feature) {
  const Feature g = as_a_value(feature);
  return {fmt::format(
              "equation = 'u_t + 2*u_x = 0'\ninitial = 'u = cos(x) + {}'{}left = 'u = cos(2*t) + {}'\nright = 'none'",
              g.of("(-x/2)"), strip, g.of("t")),
          {along_a_moving(g, 2), {[&](double x, double t) { return std::cos(x - 2 * t) + g(t - x / 2); }}}};
}

Hidden in_a_moving_exact_solution(const Feature& feature) {
  const Feature g = as_a_value(feature);
  return {fmt::format("equation = 'u_t + 2*u_x = 0'\ninitial = 'u = exact'\nexact = 'cos(x - 2*t) + {}'{}left = 'u = "
                      "exact'\nright = 'none'",
                      g.of("(t - x/2)"), strip),
          {along_a_moving(g, 2), {[&](double x, double t) { return std::cos(x - 2 * t) + g(t - x / 2); }}}};
}

/// A feature of the distance from a point in the middle part of the square.
struct Radial {
  Radial(const Feature& feature, bool is_ring)
      : x0(0.3 + 0.5 * feature.centre), y0(0.3 + 0.4 * feature.other), g(feature) {
    x0 = std::clamp(x0, 0.35, 0.65);
    g.centre = is_ring || g.shape == Shape::front ? 0.1 + g.other / 20 : 0;
    g.width = std::min(g.width, 0.05);
    distance = fmt::format("sqrt((x - {})^2 + (y - {})^2)", x0, y0);
  }

  [[nodiscard]] Truth truth(const std::function<double(double)>& of_distance) const {
    const auto along_x = [&](double y) {
      Spots spots;
      for (const auto& [radius, width] : g.spots()) {
        const double reach = std::sqrt(std::max(0.0, radius * radius - (y - y0) * (y - y0)));
        for (const double sign : {-1, 1})
          spots.push_back({x0 + sign * reach, std::max(2 * width, std::abs(y - y0) - std::abs(radius))});
      }
      return line(0, 1, spots, 61);
    };
    return {iterated(along_x, line(0, 1, {{y0 - g.centre, g.width}, {y0 + g.centre, g.width}}, 61)),
            {[&](double x, double y) { return x * y + of_distance(std::hypot(x - x0, y - y0)); }}};
  }

  double x0;
  double y0;
  Feature g;
  std::string distance;
};

Hidden in_a_plane_source(const Feature& feature, bool is_ring) {
  Radial radial(feature, is_ring);
  if (radial.g.centre == 0) radial.g.strength /= radial.g.width;
  const Antiderivative mass = radial.g.integral(std::identity());
  const Antiderivative rise([&](double r) { return r > 0 ? mass(r) / r : 0; }, 0, 1.5, radial.g.spots());
  // At the sides, the source acts as one at its centre.
  return {fmt::format("equation = '-lap(u) = {}'{}all = 'u = x*y - {}*log({})'", radial.g.of(radial.distance), square,
                      mass(1), radial.distance),
          radial.truth([&](double r) { return rise(1) - rise(r); })};
}

Hidden in_a_point_source(const Feature& g) { return in_a_plane_source(g, false); }
Hidden in_a_ring_source(const Feature& g) { return in_a_plane_source(g, true); }

Hidden in_a_ring_coefficient(const Feature& feature) {
  const Radial radial(feature, true);
  const Antiderivative barrier = radial.g.integral(std::identity());
  Truth truth = radial.truth([&](double r) { return 1 - r * r + 2 * (barrier(1) - barrier(r)); });
  truth.values -= truth.points.at.rowwise().prod();
  return {
      fmt::format(
          "equation = 'diff(k*u_x, x) + diff(k*u_y, y) = -4'{}all = 'u = 1 - {}^2'\n[definitions]\nk = '1/(1 + {})'",
          square, radial.distance, radial.g.of(radial.distance)),
      truth};
}

Hidden in_a_plane_exact_solution(const Feature& feature) {
  Radial radial(feature, feature.other < 0.5);
  // A pulse solves no equation of second order, so two fronts stand for it.
  Feature inner = radial.g = as_a_value(radial.g);
  if (radial.g.centre == 0) radial.g.strength /= std::sqrt(radial.g.width);
  if (feature.shape == Shape::pulse) {
    const double height = radial.g.height();
    radial.g = inner = {Shape::front, radial.g.centre + radial.g.width, radial.g.width / 2, height, 0};
    inner.centre -= 2 * radial.g.width;
  }
  const bool has_inner = feature.shape == Shape::pulse && inner.centre > 0.01;
  const std::string exact = radial.g.of(radial.distance) + (has_inner ? " - " + inner.of(radial.distance) : "");
  return {fmt::format("equation = 'lap(u) = exact'\nexact = 'x*y + {}'{}all = 'u = exact'", exact, square),
          radial.truth([&](double r) { return radial.g(r) - (has_inner ? inner(r) : 0); })};
}

constexpr std::array kinds{in_a_source,
                           in_a_coefficient,
                           in_a_reaction,
                           in_an_initial_value,
                           in_an_initial_velocity,
                           in_a_side_value,
                           in_a_side_flux,
                           in_a_source_over_time,
                           in_a_coefficient_over_time,
                           in_a_flux_over_time,
                           in_a_moving_source,
                           in_an_inflow,
                           in_a_moving_exact_solution,
                           in_a_point_source,
                           in_a_ring_source,
                           in_a_ring_coefficient,
                           in_a_plane_exact_solution};
constexpr int kind_count = kinds.size();

/// The first 51 problems have each shape in each kind of datum.
void check_problem(int number) {
  std::mt19937 random(number);
  const auto between = [&](double lower, double upper) {
    return std::lerp(lower, upper, static_cast<double>(random()) / 0x1p32);
  };
  const Feature feature{.shape = static_cast<Shape>(number % 3),
                        .centre = between(0.1, 0.9),
                        .width = std::pow(10, between(-5, -1)),
                        .strength = std::pow(10, between(-2, 0.5)),
                        .other = between(0, 1)};
  const auto [problem, truth] = kinds.at(number % kind_count)(feature);
  CAPTURE(number, problem);
  int solved = 0;
  for (const char* method : {"fdm", "fem", "spectral"}) {
    const Solved run = solve_and_keep(problem, method);
    if (!run.solution) continue;
    const double error = true_error(run, truth);
    check_honest(run.record, error);
    fmt::print("{:3} {:8} width {:.0e}  true {:.3e}  reported {:.3e} ± {:.1e} {}\n", number, method, feature.width,
               error, error_of(run.record), error_of(run.record, "uncertainty"), run.record["caveats"].dump());
    ++solved;
  }
  CHECK(solved > 0);
}

}  // namespace

TEST_CASE("a feature that hides in a datum is not misreported") { check_problem(GENERATE(range(0, kind_count))); }

TEST_CASE("none of 300 hidden features is misreported", "[.accuracy]") { check_problem(GENERATE(range(0, 300))); }
