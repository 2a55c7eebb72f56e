#include "harness/cli/commands.hpp"

int main(int argc, char** argv) { return pdetrial::harness::run_program({argv + 1, argv + argc}); }
