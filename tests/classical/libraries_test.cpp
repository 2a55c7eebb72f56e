// What we rely on in FFTW, SuiteSparse and LAPACK.
#include <SuiteSparse_config.h>
#include <fftw3.h>

#include <array>

#include "solvers/numerics/dense.hpp"
#include "solvers/numerics/direct_solver.hpp"
#include "tests/support/support.hpp"

using namespace pdetrial;
using namespace pdetrial::tests;

TEST_CASE("FFTW still makes threaded plans after a solve by transforms") {
  for (int repeat = 0; repeat < 2; ++repeat) {
    REQUIRE(error_of(solve("poisson-sine", "fdm", {{"grid", 257}})) < 1e-4);
    fftw_plan_with_nthreads(2);
    std::vector<double> values(255UL * 255);
    fftw_plan plan =
        fftw_plan_r2r_2d(255, 255, values.data(), values.data(), FFTW_RODFT00, FFTW_RODFT00, FFTW_ESTIMATE);
    const std::unique_ptr<char, decltype(&std::free)> text(fftw_sprint_plan(plan), &std::free);
    fftw_destroy_plan(plan);
    CHECK_THAT(text.get(), ContainsSubstring("rdft-thr-vrank"));
  }
}

TEST_CASE("a factorisation that runs out of memory does not pass for a singular matrix") {
  const bool is_symmetric = GENERATE(false, true);
  numerics::SparseMatrix matrix(50, 50);
  for (int i = 0; i < 50; ++i) {
    matrix.insert(i, i) = 4;
    matrix.insert(i, (i + 1) % 50) = -1;
    matrix.insert(i, (i + 49) % 50) = is_symmetric ? -1 : -2;
  }
  matrix.makeCompressed();
  // The first allocations succeed, one more each time, so that every stage fails once.
  static int allowed = 0;
  SuiteSparse_config_malloc_func_set([](std::size_t size) { return allowed-- > 0 ? std::malloc(size) : nullptr; });
  int failures = 0;
  bool solved = false;
  while (failures < 1000) {
    allowed = failures;
    try {
      const numerics::NodeLayout no_layout;
      numerics::DirectSolver solver(no_layout);
      solved = solver.factorise(matrix);
      break;
    } catch (const std::bad_alloc&) {
      ++failures;
    } catch (const std::runtime_error& error) {
      CHECK_THAT(error.what(), ContainsSubstring("out of memory"));
      ++failures;
    }
  }
  SuiteSparse_config_malloc_func_set(std::malloc);
  CHECK(failures > 3);
  CHECK(solved);
}

TEST_CASE("least squares do not return their right side as the answer") {
  Matrix matrix = Matrix::Identity(3, 2);
  matrix(2, 1) = NAN;
  CHECK_THROWS_WITH(numerics::least_squares(matrix, Vector::Ones(3)), ContainsSubstring("not finite"));
}
