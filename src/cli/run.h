#pragma once

namespace galena {

/// Runs the command line and ends the process: with 0 on success, 2 for a mistake in the arguments, otherwise 1.
[[noreturn]] void run_command_line(int argc, char** argv);

}  // namespace galena
