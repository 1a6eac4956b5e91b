#include "cli/run.h"

int main(int argc, char** argv) {
  galena::run_command_line(argc, argv);
}
