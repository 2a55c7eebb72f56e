#include "results/records/scores.hpp"

#include <algorithm>
#include <array>

namespace pdetrial::results {
namespace {

struct Explanation {
  std::string_view mark;
  std::string_view meaning;
};

/// In the order of `Caveat`.
constexpr auto explanations =
    std::to_array<Explanation>({{"†", "the lift alone solves the problem, so the network had nothing to learn"},
                                {"‡", "a constant network solves the problem"},
                                {"?", "unresolved: the error is not known to within a tenth; see error.uncertainty"},
                                {"~", "rounding dominates the error"},
                                {"!", "training did not converge; the record's message says how"},
                                {"°", "it found the trivial solution, which is unstable; a guess leads to another"},
                                {"^", "an unknown has no finite L2 norm, and is left out of the error"}});

}  // namespace

std::string_view mark_of(Caveat caveat) { return explanations.at(static_cast<std::size_t>(caveat)).mark; }

std::string_view meaning_of(Caveat caveat) { return explanations.at(static_cast<std::size_t>(caveat)).meaning; }

bool voids_ranking(Caveat caveat) {
  return caveat == Caveat::lift || caveat == Caveat::constant || caveat == Caveat::unresolved;
}

bool Scores::has(Caveat caveat) const { return std::ranges::count(caveats, caveat) > 0; }

bool Scores::can_be_ranked() const { return std::ranges::none_of(caveats, voids_ranking); }

}  // namespace pdetrial::results
