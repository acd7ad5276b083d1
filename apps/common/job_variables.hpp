#pragma once

namespace cartwright::app {

/// The library refuses a layout or a profile that does not fit the job. Call this before the
/// Environment if the program will not use them.
void forget_job_variables();

/// Whether an argument asks for the help or the version.
bool asks_about_program(int argc, char** argv);

}  // namespace cartwright::app
