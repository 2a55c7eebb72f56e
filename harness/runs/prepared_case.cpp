#include "harness/runs/prepared_case.hpp"

#include <algorithm>

#include "problems/files/case_file.hpp"

namespace pdetrial::harness {
namespace {

bool is_loaded_from(const problems::Case& subject, const TextFile& file) {
  if (file.path != subject.file.path || file.text != subject.file.text) return false;
  // A copy in an output folder lies under the hash of its files.
  return file.copied || std::ranges::all_of(subject.data_files, [&](const auto& entry) {
           return file.neighbour(entry.first).text == entry.second.text;
         });
}

}  // namespace

const Preparation& PreparedCase::preparation(const Observer& observer) const {
  const std::scoped_lock lock(mutex_);
  if (!preparation_) preparation_ = preparation_of(subject_, folder_, observer);
  return *preparation_;
}

const Scorer& PreparedCase::scorer(const Observer& observer) const {
  const std::scoped_lock lock(mutex_);
  if (!scorer_) scorer_.emplace(subject_, preparation(observer));
  return *scorer_;
}

bool PreparedCase::has_scorer() const {
  const std::scoped_lock lock(mutex_);
  return scorer_.has_value();
}

std::shared_ptr<const PreparedCase> LastCase::load(const TextFile& file, const Parameters& parameters,
                                                   const fs::path& folder) {
  const std::scoped_lock lock(mutex_);
  if (last_ && parameters == parameters_ && folder == folder_ && is_loaded_from(last_->subject(), file)) return last_;
  last_.reset();
  last_ = std::make_shared<PreparedCase>(problems::load_case(file, parameters), folder);
  parameters_ = parameters;
  folder_ = folder;
  return last_;
}

}  // namespace pdetrial::harness
