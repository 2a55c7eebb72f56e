#include "harness/cli/terminal.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cmath>
#include <indicators/progress_bar.hpp>

#include "harness/cli/interrupt.hpp"
#include "results/tables/escaping.hpp"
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

struct Terminal::Bar {
  indicators::ProgressBar bar{indicators::option::BarWidth(bar_width), indicators::option::MaxProgress(1001),
                              indicators::option::Stream(std::cerr)};
  solvers::Monitor clock;
  double last_shown = -1;
};

Terminal::Terminal()
    : observer_{.on_notice =
                    [this](const std::string& line) {
                      fmt::print(stderr, "{}{}\n", bar_ ? erase_line : "", results::terminal_text(line));
                    },
                .on_progress = [this](double fraction, const std::string& activity) { show(fraction, activity); },
                .wants_to_stop = interrupted} {}

Terminal::~Terminal() { clear(); }

void Terminal::clear() {
  if (bar_) std::fputs(erase_line, stderr);
  bar_.reset();
}

void Terminal::show(double fraction, const std::string& activity) {
  if (!bar_ && isatty(STDERR_FILENO) != 0) bar_ = std::make_unique<Bar>();
  if (!bar_ || bar_->clock.seconds() < bar_->last_shown + 0.1) return;
  const double seconds = bar_->last_shown = bar_->clock.seconds();
  const long left = fraction > 0 && seconds > 1 ? std::lround(seconds * (1 - fraction) / fraction) : -1;
  const std::string line = fmt::format("{} left  {}", left < 0 ? "-:--" : fmt::format("{}:{:02}", left / 60, left % 60),
                                       results::terminal_text(activity));
  std::fputs(erase_line, stderr);
  bar_->bar.set_option(indicators::option::PostfixText(
      line.substr(0, std::max(width_of(STDERR_FILENO), 2 * bar_width) - bar_width - 5)));
  bar_->bar.set_progress(static_cast<std::size_t>(1000 * std::min(fraction, 1.0)));
}

std::size_t output_width() { return width_of(STDOUT_FILENO); }

}  // namespace pdetrial::harness
