#pragma once

#include <memory>
#include <mutex>

#include "core/disk.hpp"
#include "harness/scoring/scorer.hpp"

namespace pdetrial::harness {

/// A case with all that its runs share: the preparation and the scorer, each made when it is first needed. No part of a
/// method's work is kept. Several threads may use it.
class PreparedCase {
 public:
  /// `folder` is an output folder that may hold the preparation.
  explicit PreparedCase(problems::Case subject, fs::path folder = {})
      : subject_(std::move(subject)), folder_(std::move(folder)) {}

  [[nodiscard]] const problems::Case& subject() const { return subject_; }
  const Preparation& preparation(
      const Observer& observer) const;                   // NOLINT(modernize-use-nodiscard): it may be made ahead
  const Scorer& scorer(const Observer& observer) const;  // NOLINT(modernize-use-nodiscard)
  [[nodiscard]] bool has_scorer() const;

 private:
  problems::Case subject_;
  fs::path folder_;
  mutable std::recursive_mutex mutex_;
  mutable std::optional<Preparation> preparation_;
  mutable std::optional<Scorer> scorer_;
};

/// Keeps the last case that was loaded, since a worker or a notebook runs one case many times over. Several threads may
/// use it.
class LastCase {
 public:
  /// The kept one, unless any of this has changed, or a file that the problem refers to.
  std::shared_ptr<const PreparedCase> load(const TextFile& file, const Parameters& parameters,
                                           const fs::path& folder = {});

 private:
  std::mutex mutex_;
  std::shared_ptr<const PreparedCase> last_;
  Parameters parameters_;
  fs::path folder_;
};

}  // namespace pdetrial::harness
