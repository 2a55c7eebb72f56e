#include <dlfcn.h>
#include <dmumps_c.h>
#include <zmumps_c.h>

#include <algorithm>
#include <mutex>
#include <new>
#include <stdexcept>
#include <string>

#include "solvers/numerics/dissection.hpp"
#include "solvers/numerics/lu.hpp"

namespace pdetrial::numerics {
namespace {

enum class Job : std::int8_t { end = -2, begin = -1, analyse = 1, factorise = 2, solve = 3 };

/// Entries of ICNTL, numbered as in MUMPS's manual.
enum Control : std::uint8_t {
  error_stream = 1,
  diagnostic_stream = 2,
  information_stream = 3,
  column_permutation = 6,
  ordering = 7,
  percent_more_workspace = 14,
};

enum Ordering : std::uint8_t { given = 1, minimum_fill = 2, metis = 5 };

/// Values of INFOG(1).
constexpr std::array singular{-6, -10};
constexpr std::array out_of_memory{-5, -7, -13};
constexpr std::array workspace_too_small{-8, -9};

template <class Function>
Function* function_in(const char* library, const char* name) {
  void* const handle = dlopen(library, RTLD_NOW);
  void* const function = handle == nullptr ? nullptr : dlsym(handle, name);
  // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc keeps the message for each thread
  if (function == nullptr) throw std::runtime_error(std::string("MUMPS could not be loaded: ") + dlerror());
  return reinterpret_cast<Function*>(function);
}

struct Library {
  decltype(dmumps_c)* real = function_in<decltype(dmumps_c)>("libdmumps_seq.so", "dmumps_c");
  decltype(zmumps_c)* complex = function_in<decltype(zmumps_c)>("libzmumps_seq.so", "zmumps_c");
};

const Library& library() {
  static const Library loaded;
  return loaded;
}

/// MUMPS keeps state in Fortran modules.
std::mutex one_call_at_a_time;

template <class Scalar>
class MumpsLu final : public Lu<Scalar> {
 public:
  explicit MumpsLu(const NodeLayout& layout) : layout_(layout) {
    constexpr int whole_communicator = -987654;
    mumps_.par = 1;
    mumps_.comm_fortran = whole_communicator;
    run(Job::begin);
    for (const Control stream : {error_stream, diagnostic_stream, information_stream}) control(stream) = 0;
    control(column_permutation) = 0;  // a pivot that is too small waits for its neighbours instead
  }

  MumpsLu(const MumpsLu&) = delete;
  MumpsLu& operator=(const MumpsLu&) = delete;
  ~MumpsLu() override { call(Job::end); }

  bool factorise(const SparseRows<Scalar>& matrix) override {
    constexpr int most_percent = 2000;
    mumps_.a = as_entries(matrix.valuePtr());
    if (rows_.empty() && !analyse(matrix)) return false;
    while (std::ranges::count(workspace_too_small, call(Job::factorise)) > 0) {
      if (control(percent_more_workspace) > most_percent) throw std::bad_alloc();
      control(percent_more_workspace) *= 3;
    }
    return is_regular();
  }

  Eigen::VectorX<Scalar> solve(const Eigen::VectorX<Scalar>& right_side) override {
    Eigen::VectorX<Scalar> solution = right_side;
    mumps_.rhs = as_entries(solution.data());
    run(Job::solve);
    return solution;
  }

 private:
  static constexpr bool is_real = std::is_same_v<Scalar, double>;

  /// MUMPS writes to right sides, but not to the matrix.
  static auto* as_entries(const Scalar* values) {
    return reinterpret_cast<std::conditional_t<is_real, double, ZMUMPS_COMPLEX>*>(const_cast<Scalar*>(values));
  }

  int& control(Control entry) { return mumps_.icntl[entry - 1]; }

  int call(Job job) {
    const std::scoped_lock lock(one_call_at_a_time);
    mumps_.job = static_cast<int>(job);
    if constexpr (is_real) {
      library_.real(&mumps_);
    } else {
      library_.complex(&mumps_);
    }
    return mumps_.infog[0];
  }

  /// Throws where the last call failed for another reason.
  [[nodiscard]] bool is_regular() const {
    const int status = mumps_.infog[0];
    if (std::ranges::count(singular, status) > 0) return false;
    if (std::ranges::count(out_of_memory, status) > 0) throw std::bad_alloc();
    if (status < 0) throw std::runtime_error("MUMPS failed with status " + std::to_string(status));
    return true;
  }

  bool run(Job job) {
    call(job);
    return is_regular();
  }

  bool analyse(const SparseRows<Scalar>& matrix) {
    const std::span starts(matrix.outerIndexPtr(), matrix.rows() + 1);
    const std::span columns(matrix.innerIndexPtr(), matrix.nonZeros());
    rows_.reserve(columns.size());
    for (int row = 1; row <= matrix.rows(); ++row) rows_.resize(starts[row], row);
    columns_.resize(columns.size());
    std::ranges::transform(columns, columns_.begin(), [](int column) { return column + 1; });
    mumps_.n = static_cast<int>(matrix.rows());
    mumps_.nnz = matrix.nonZeros();
    mumps_.irn = rows_.data();
    mumps_.jcn = columns_.data();

    // In the plane, METIS takes longer than it saves.
    control(ordering) = layout_.is_aligned ? given : layout_.positions.cols() == 2 ? minimum_fill : metis;
    if (control(ordering) == given) {
      places_.resize(matrix.rows());
      for (int place = 0; const int row : dissection_order(starts, columns, layout_.positions)) places_[row] = ++place;
      mumps_.perm_in = places_.data();
    }
    return run(Job::analyse);
  }

  const Library& library_ = library();
  const NodeLayout& layout_;
  std::conditional_t<is_real, DMUMPS_STRUC_C, ZMUMPS_STRUC_C> mumps_{};
  /// Counted from 1: of each entry, and of each row in the order of elimination.
  std::vector<int> rows_;
  std::vector<int> columns_;
  std::vector<int> places_;
};

}  // namespace

void load_mumps() { library(); }

template <class Scalar>
std::unique_ptr<Lu<Scalar>> make_mumps_lu(const NodeLayout& layout) {
  return std::make_unique<MumpsLu<Scalar>>(layout);
}

template std::unique_ptr<Lu<double>> make_mumps_lu(const NodeLayout&);
template std::unique_ptr<Lu<std::complex<double>>> make_mumps_lu(const NodeLayout&);

}  // namespace pdetrial::numerics
