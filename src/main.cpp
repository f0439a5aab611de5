#include "linkclash/cli/cli.hpp"

int main(int argc, char** argv) { return linkclash::cli::run(argc, argv); }
