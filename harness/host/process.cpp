#include "harness/host/process.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <reproc++/drain.hpp>
#include <system_error>
#include <tuple>

#include "core/error.hpp"
#include "harness/host/installation.hpp"

namespace pdetrial::harness {
namespace {

/// This process's variables, with these changes.
Variables environment_with(Variables variables) {
  Variables all = inherited_variables();
  variables.merge(all);
  std::erase_if(variables, [](const auto& entry) { return entry.second == unset; });
  return variables;
}

void start(reproc::process& child, Command command, const fs::path& folder, const Variables& variables,
           reproc::options& options) {
  options.env.behavior = reproc::env::empty;
  options.env.extra = environment_with(variables);
  options.stop.first = {reproc::stop::kill, reproc::infinite};
  if (!folder.empty()) {
    options.working_directory = folder.c_str();
    // reproc would take a relative path from our folder, not from the child's.
    if (fs::path(command.at(0)).has_parent_path()) command[0] = fs::absolute(folder / command[0]);
  }
  if (const std::error_code error = child.start(command, options))
    throw std::system_error(error, "cannot start " + command.at(0));
}

}  // namespace

Variables inherited_variables() {
  Variables variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (const std::size_t at = text.find('='); at != std::string_view::npos)
      variables.emplace(text.substr(0, at), text.substr(at + 1));
  }
  return variables;
}

Process::Process(const Command& command, const fs::path& folder, const Variables& variables) {
  reproc::options options;
  options.redirect.err.type = reproc::redirect::parent;
  options.nonblocking = true;
  start(child_, command, folder, variables, options);
  id_ = child_.pid().first;
}

bool Process::wait_for(int event, Clock::time_point start, double seconds) {
  constexpr double longest_poll = 3600;
  while (true) {
    const double left = seconds - std::chrono::duration<double>(Clock::now() - start).count();
    if (left <= 0) return false;
    const auto [events, error] =
        child_.poll(event, reproc::milliseconds(1 + static_cast<int>(1000 * std::min(left, longest_poll))));
    if (events != 0 || (error && error != std::errc::interrupted)) return true;
  }
}

Process::Event Process::write_line(std::string line, double seconds) {
  line += '\n';
  const Clock::time_point start = Clock::now();
  for (std::size_t sent = 0; sent < line.size();) {
    if (!wait_for(reproc::event::in, start, seconds)) return Event::timeout;
    const auto [count, error] =
        child_.write(reinterpret_cast<const std::uint8_t*>(line.data()) + sent, line.size() - sent);
    if (error && error != std::errc::operation_would_block) return Event::closed;
    if (!error) sent += count;
  }
  return Event::done;
}

Process::Event Process::read_line(std::string& line, double seconds) {
  const Clock::time_point start = Clock::now();
  std::array<std::uint8_t, 65536> buffer;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  while (unread_.find('\n', searched_) == std::string::npos) {
    searched_ = unread_.size();
    if (!wait_for(reproc::event::out, start, seconds)) return Event::timeout;
    const auto [count, error] = child_.read(reproc::stream::out, buffer.data(), buffer.size());
    if (error && error != std::errc::operation_would_block) return Event::closed;
    if (!error) unread_.append(buffer.begin(), buffer.begin() + count);
  }
  const std::size_t end = unread_.find('\n', searched_);
  line = unread_.substr(0, end);
  unread_.erase(0, end + 1);
  searched_ = 0;
  return Event::done;
}

int Process::finish(double seconds) {
  std::ignore = child_.close(reproc::stream::in);
  return child_
      .stop({{reproc::stop::wait, reproc::milliseconds(static_cast<int>(1000 * seconds))},
             {reproc::stop::kill, reproc::infinite},
             {}})
      .first;
}

std::string shell_word(const std::string& text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("-_./=,:+").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return text;
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? R"('\'')" : std::string(1, c);
  return word + "'";
}

std::string describe_exit(int status) {
  constexpr int by_signal = 128;
  if (status <= by_signal || status > by_signal + 64) return fmt::format("exited with status {}", status);
  return fmt::format("was killed by signal {} ({})", status - by_signal,
                     strsignal(status - by_signal));  // NOLINT(concurrency-mt-unsafe)
}

Finished run_command(const Command& command, const fs::path& folder, const Variables& variables) {
  reproc::options options;
  options.redirect.in.type = reproc::redirect::discard;
  options.redirect.err.type = reproc::redirect::pipe;
  reproc::process child;
  start(child, command, folder, variables, options);
  Finished finished{};
  if (const std::error_code error =
          reproc::drain(child, reproc::sink::string(finished.output), reproc::sink::string(finished.errors))) {
    throw std::system_error(error, "while running " + command[0]);
  }
  finished.status = child.wait(reproc::infinite).first;
  return finished;
}

void run_tool(const Command& command, const std::string& failure) {
  const Finished finished = run_command(command, {}, {{"PATH", tool("").string() + ":" + environment("PATH")}});
  if (finished.status != 0) throw InputError("{}{}\n{}", finished.output, finished.errors, failure);
}

}  // namespace pdetrial::harness
