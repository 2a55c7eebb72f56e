#pragma once

#include "results/figures/figure.hpp"

namespace pdetrial::results {

/// For the runs of one case, whichever of these it has the data for: error against time, error against grid, the
/// course of training, and the architecture heat map. Runs whose error cannot be ranked are drawn hollow.
std::vector<Figure> charts_of(const Group& runs, const Palette& palette);

/// Error against time for several cases, side by side.
Figure overview_chart(const std::vector<Group>& cases, const Palette& palette);

}  // namespace pdetrial::results
