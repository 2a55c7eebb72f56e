#include "harness/commands/commands.hpp"

int main(int argc, char** argv) { return pdetrial::harness::main(argc, argv); }
