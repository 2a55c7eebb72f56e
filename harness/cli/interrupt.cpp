#include "harness/cli/interrupt.hpp"

#include <atomic>
#include <csignal>
#include <initializer_list>

namespace pdetrial::harness {
namespace {

std::atomic<bool> seen;

}  // namespace

void catch_interrupts() {
  struct sigaction action{};
  action.sa_handler = [](int) { seen = true; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction before{};
    sigaction(signal, nullptr, &before);
    if (signal != SIGHUP || before.sa_handler != SIG_IGN) sigaction(signal, &action, nullptr);  // nohup keeps its word
  }
}

bool interrupted() { return seen; }

}  // namespace pdetrial::harness
