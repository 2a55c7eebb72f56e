#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace pdetrial {

namespace fs = std::filesystem;

/// Replaces a file in one step, so that it is whole or as it was, after a kill or on a full disk.
void write_file(const fs::path& path, std::string_view content);

/// Text as a part of a file name: letters and digits of any script are kept.
std::string file_name_for(std::string_view text);

/// A new folder for temporary files, removed with this object.
class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  [[nodiscard]] const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

}  // namespace pdetrial
