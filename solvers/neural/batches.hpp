#pragma once

#include <vector>

#include "solvers/neural/objective.hpp"

namespace pdetrial::neural {

/// Deals out mini-batches. An epoch is one pass over the interior points in random order, in batches that are as equal
/// as they can be and at most `size`. Each other term gives an eighth of that to a batch, and cycles on its own.
class Batches {
 public:
  /// With no size, every batch is all the points.
  Batches(Objective& objective, std::optional<Index> size, Random& random)
      : objective_(objective), size_(size), random_(random), dealt_(objective.terms()) {}

  [[nodiscard]] Index per_epoch(int term = 0) const {
    if (!size_) return 1;
    const Index most = term == 0 ? *size_ : (*size_ + 7) / 8;
    return (objective_.count(term) + most - 1) / most;
  }

  /// Whether the next batch is the first of an epoch.
  [[nodiscard]] bool at_epoch_start() const { return dealt_[0] == 0; }
  /// Call this after the points have changed.
  void restart() { dealt_.assign(dealt_.size(), 0); }

  void next() {
    for (int term = 0; term < objective_.terms(); ++term) {
      const Index batches = per_epoch(term);
      const Index count = objective_.count(term);
      Index& dealt = dealt_[term];
      if (dealt == 0 && batches > 1) objective_.shuffle(term, random_);
      const Index first = count * dealt / batches;
      objective_.select(term, first, count * (dealt + 1) / batches - first);
      dealt = (dealt + 1) % batches;
    }
  }

 private:
  Objective& objective_;
  std::optional<Index> size_;
  Random& random_;
  std::vector<Index> dealt_;
};

}  // namespace pdetrial::neural
