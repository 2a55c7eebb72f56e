#include "harness/executors/progress.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cmath>
#include <indicators/progress_bar.hpp>

#include "results/escaping.hpp"
#include "solvers/monitor.hpp"

namespace pdetrial::harness {
namespace {

constexpr const char* erase_line = "\r\x1b[K";
constexpr std::size_t bar_width = 20;

std::size_t width_of(int descriptor) {
  winsize size{};
  return ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 120;
}

}  // namespace

struct Progress::Bar {
  indicators::ProgressBar bar{indicators::option::BarWidth(bar_width), indicators::option::MaxProgress(1001),
                              indicators::option::Stream(std::cerr)};
  solvers::Monitor clock;
  double last_shown = -1;
};

Progress::Progress() : bar_(isatty(STDERR_FILENO) != 0 ? std::make_unique<Bar>() : nullptr) {}

Progress::~Progress() {
  if (bar_) std::fputs(erase_line, stderr);
}

void Progress::show(double fraction, const std::string& text) {
  if (!bar_ || bar_->clock.seconds() < bar_->last_shown + 0.1) return;
  const double seconds = bar_->last_shown = bar_->clock.seconds();
  const long left = fraction > 0 && seconds > 1 ? std::lround(seconds * (1 - fraction) / fraction) : -1;
  const std::string line = fmt::format("{} left  {}", left < 0 ? "-:--" : fmt::format("{}:{:02}", left / 60, left % 60),
                                       results::terminal_text(text));
  std::fputs(erase_line, stderr);
  bar_->bar.set_option(indicators::option::PostfixText(
      line.substr(0, std::max(width_of(STDERR_FILENO), 2 * bar_width) - bar_width - 5)));
  bar_->bar.set_progress(static_cast<std::size_t>(1000 * std::min(fraction, 1.0)));
}

void Progress::say(const std::string& line) {
  fmt::print(stderr, "{}{}\n", bar_ ? erase_line : "", results::terminal_text(line));
}

std::size_t output_width() { return width_of(STDOUT_FILENO); }

}  // namespace pdetrial::harness
