#include "harness/reports/output_files.hpp"

#include "core/files.hpp"
#include "core/mapping.hpp"

namespace pdetrial {

template <>
struct Mapping<harness::OutputFiles::List> {
  static void fields(auto& list, auto&& field) {
    field("stamp", list.stamp);
    field("files", list.files);
  }
};

namespace harness {

OutputFiles::OutputFiles(fs::path folder, std::string stamp)
    : folder_(std::move(folder)), now_{.stamp = std::move(stamp)} {
  try {
    before_ = from_json<List>(parse_object(TextFile::read(list_file()).text));
  } catch (const InputError&) {
    before_ = {};  // with no whole list, every file is made again and none is removed
  }
}

bool OutputFiles::has_current(const std::string& file) const {
  return before_.stamp == now_.stamp && before_.files.contains(file) &&
         std::ranges::all_of(before_.files, [&](const std::string& name) { return fs::exists(folder_ / name); });
}

std::string OutputFiles::stem_for(const std::string& subfolder, const std::string& name) {
  const std::string stem = subfolder + "/" + file_name_for(name);
  const int count = ++stems_[stem];
  return count == 1 ? stem : fmt::format("{}+{}", stem, count);
}

void OutputFiles::write(const std::string& file, std::string_view content) {
  write_file(folder_ / file, content);
  note(file);
}

void OutputFiles::finish() {
  for (const std::string& name : before_.files) {
    const fs::path file = fs::path(name).lexically_normal();
    const bool ours = file.parent_path() == "tables" || file.parent_path() == "figures" || file == "report.html" ||
                      file == "results.json" || file == "results.csv";
    if (!ours || now_.files.contains(file)) continue;
    if (before_.stamp == now_.stamp) {
      note(file);
    } else {
      fs::remove(folder_ / file);
    }
  }
  write_file(list_file(), dump(json_of(now_)));
}

}  // namespace harness
}  // namespace pdetrial
