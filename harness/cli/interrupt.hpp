#pragma once

namespace pdetrial::harness {

/// From now on Ctrl-C, SIGTERM and a hang-up only set `interrupted`. A second one ends the process.
void catch_interrupts();
bool interrupted();

}  // namespace pdetrial::harness
