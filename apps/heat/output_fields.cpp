#include "heat/output_fields.hpp"

namespace cartwright::app {

void leave_out(driver::Job& job, const std::string& field, const std::string& reason) {
  const auto refuse = [&](const char* key) {
    job.root.at(key).fail(reason + ", or choose another field");
  };
  if (std::erase(job.output.fields, field) > 0 && job.root.find("output.fields") != nullptr)
    refuse("output.fields");
  if (job.output.picture && job.output.picture->field == field) refuse("output.picture");
}

}  // namespace cartwright::app
