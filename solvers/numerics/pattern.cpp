#include "solvers/numerics/pattern.hpp"

#include <algorithm>
#include <limits>
#include <new>
#include <numeric>
#include <span>

namespace pdetrial::numerics {
namespace {

/// For each row, the columns that each of its sites brings.
class SitesByRow {
 public:
  SitesByRow(int size, const std::vector<Coupled>& couplings) : couplings_(couplings), ends_(size + 1) {
    for_each_entry([&](int row, const Site& /*site*/) { ++ends_[row + 1]; });
    std::partial_sum(ends_.begin(), ends_.end(), ends_.begin());
    sites_.resize(ends_.back());
    for_each_entry([&](int row, const Site& site) { sites_[ends_[row]++] = site; });
  }

  template <class Use>
  void for_each_column(int row, const Use& use) const {
    for (Index k = row == 0 ? 0 : ends_[row - 1]; k < ends_[row]; ++k) {
      const Basis& basis = *couplings_[sites_[k].coupling].columns;
      for (const int column : std::span(basis.dofs).subspan(Index{sites_[k].number} * basis.width, basis.width))
        use(column);
    }
  }

 private:
  struct Site {
    int coupling;
    int number;
  };

  template <class Use>
  void for_each_entry(const Use& use) const {
    for (int coupling = 0; coupling < std::ssize(couplings_); ++coupling) {
      const Basis& basis = *couplings_[coupling].rows;
      for (int site = 0; site < std::ssize(basis.table_of_site); ++site) {
        for (const int row : std::span(basis.dofs).subspan(Index{site} * basis.width, basis.width)) {
          if (row >= 0) use(row, Site{coupling, site});
        }
      }
    }
  }

  const std::vector<Coupled>& couplings_;
  std::vector<Index> ends_;
  std::vector<Site> sites_;
};

}  // namespace

SparseMatrix pattern_of(int size, const std::vector<Coupled>& couplings) {
  constexpr int fewest_for_threads = 2000;
  const SitesByRow sites(size, couplings);
  SparseMatrix pattern(size, size);
  int* const starts = pattern.outerIndexPtr();
  // The first pass counts each row's columns, and the second writes them.
  for (const bool writes : {false, true}) {
#pragma omp parallel if (size >= fewest_for_threads)
    {
      std::vector<int> last_seen_in(size, -1);
#pragma omp for schedule(static)
      for (int row = 0; row < size; ++row) {
        int* const columns = writes ? pattern.innerIndexPtr() + starts[row] : nullptr;
        int count = 0;
        sites.for_each_column(row, [&](int column) {
          if (last_seen_in[column] == row) return;
          last_seen_in[column] = row;
          if (writes) columns[count] = column;
          ++count;
        });
        if (writes) {
          std::sort(columns, columns + count);
        } else {
          starts[row + 1] = count;
        }
      }
    }
    if (writes) break;
    if (std::accumulate(starts, starts + size + 1, Index{0}) > std::numeric_limits<int>::max()) throw std::bad_alloc();
    std::partial_sum(starts, starts + size + 1, starts);
    pattern.resizeNonZeros(starts[size]);
  }
  pattern.coeffs().setZero();
  return pattern;
}

}  // namespace pdetrial::numerics
