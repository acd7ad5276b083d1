#pragma once

// The flow program's obstacles have these properties too.

#include <cartwright/driver/settings.hpp>
#include <cartwright/solvers/material.hpp>

namespace cartwright::app {

driver::Key contacts_key();

Property read_positive(const driver::CaseNode& node);
Conductivity read_conductivity(const driver::CaseNode& node, int dimension);
std::vector<Contact> read_contacts(const driver::CaseNode* list);

}  // namespace cartwright::app
