#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <span>

#include "fem/locator.hpp"
#include "solvers/numerics/space.hpp"

namespace pdetrial::fem {

/// Continuous piecewise polynomials on a mesh, of one degree for each unknown.
class FunctionSpace final : public numerics::Space {
 public:
  FunctionSpace(Geometry geometry, const std::vector<int>& degrees);
  static std::shared_ptr<FunctionSpace> load(const solvers::Json& saved);

  [[nodiscard]] const Geometry& geometry() const { return geometry_; }
  [[nodiscard]] const Element& element(int unknown) const { return parts_[unknown].element; }
  /// A cell's degrees of freedom, in the order of its element's nodes.
  [[nodiscard]] std::span<const int> dofs(int unknown, int cell) const;

  [[nodiscard]] int unknowns() const override { return static_cast<int>(parts_.size()); }
  [[nodiscard]] const Matrix& nodes(int unknown) const override { return parts_[unknown].nodes; }
  /// Higher derivatives are not functions: the first ones jump between cells.
  [[nodiscard]] int max_order() const override { return 1; }
  [[nodiscard]] int max_order_in_cells() const override { return std::min(2, element(0).degree()); }
  void weights_at(const Vector& point, int unknown, const std::vector<Derivative>& derivatives,
                  numerics::LocalWeights& result) const override;
  [[nodiscard]] problems::Rule rule() const override;
  [[nodiscard]] std::shared_ptr<const Space> of_first_unknowns(int count) const override;
  [[nodiscard]] solvers::Json save() const override;

 private:
  struct Part {
    Element element;
    std::vector<int> dofs{};
    Matrix nodes{};
  };
  void add_unknown(int degree);

  Geometry geometry_;
  std::vector<Part> parts_;
  /// Built on first use, since solving does not need it.
  mutable std::optional<Locator> locator_;
  mutable std::once_flag locator_built_;
};

}  // namespace pdetrial::fem
