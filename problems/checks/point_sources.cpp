#include "core/error.hpp"
#include "problems/analysis.hpp"
#include "problems/checks/ill_posed.hpp"
#include "problems/features/features.hpp"
#include "problems/symbolic/calculus.hpp"

namespace pdetrial::problems {

// Around a pole across d axes, terms that grow as 1/r^d cannot be integrated. If they cancel everywhere else, they hide
// a point source there, as those of lap(log(r)) do.
void check_point_sources(const Case& subject) {
  const Problem& problem = subject.problem;
  const Domain& domain = problem.domain;
  const Region inside(domain);
  for (std::size_t i = 0; i < problem.equations.size(); ++i) {
    const Expr equation = expand(problem.equations[i]);
    std::vector<Expr> terms;
    for (const Expr& jet : jets_of(equation)) {
      if (jet.order() >= 2) terms.push_back(with_unknowns(partial(equation, jet) * jet, subject.exact));
    }
    for (const Box& pole : features_in(terms, inside).poles) {
      ByAxis outwards = (pole.shares_of(inside.box()) < 1e-8).select(inside.box().widths(), 0);
      if (domain.has_time()) outwards[domain.time_axis()] = 0;
      const auto across = (outwards > 0).count();
      if (across < 2 || !domain.contains(pole.centre().matrix(), -1e-3)) continue;
      outwards *=
          ByAxis::LinSpaced(outwards.size(), 0.3, 0.9);  // along no axis or diagonal, where the terms may vanish
      const auto strength = [&](const std::vector<Expr>& parts, double distance) {
        return std::pow(distance, across) *
               evaluate(parts, Matrix((pole.centre() + distance * outwards).matrix().transpose())).lpNorm<1>();
      };
      const double near = strength(terms, 1e-6);
      if (near > 0.9 * strength(terms, 1e-4) && near > 1e3 * strength({without_unknowns(equation)}, 1e-6)) {
        throw InputError(
            "{}: the exact solution does not meet the equation \"{}\" at {}: its pole there needs a point source. Cut "
            "a hole around it, or write the source as a narrow bump",
            subject.equations[i].location, subject.equations[i].text, domain.describe(pole.centre().matrix()));
      }
    }
  }
}

}  // namespace pdetrial::problems
