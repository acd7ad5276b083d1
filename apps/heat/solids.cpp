#include "heat/solids.hpp"

namespace cartwright::app {

using namespace driver;

Key contacts_key() {
  const Form contact = takes::keys({
      {"between", takes::list(takes::text()), "the names of two solids", Key::required},
      {"resistance", takes::number(), "m² K/W, wherever they touch", Key::required},
  });
  return {"contacts", takes::list(contact), "other solids touch with no resistance"};
}

Property read_positive(const CaseNode& node) {
  Property property = node.property();
  if (property.is_constant() && !(property(0) > 0)) node.fail_as_not("a positive number");
  return property;
}

Conductivity read_conductivity(const CaseNode& node, int dimension) {
  if (node.kind != CaseNode::Kind::list) return read_positive(node);
  const std::vector<CaseNode> items = node.items(dimension);
  const auto along = [&](int axis) { return read_positive(items[axis < dimension ? axis : 0]); };
  return {along(0), along(1), along(2)};
}

std::vector<Contact> read_contacts(const CaseNode* list) {
  std::vector<Contact> contacts;
  for (const CaseNode& node : list != nullptr ? list->items() : std::vector<CaseNode>()) {
    const std::vector<CaseNode> names = node.at("between").items();
    if (names.size() != 2) node.at("between").fail_as_not("two names, as in [chip, sink]");
    contacts.push_back({{names[0].name(), names[1].name()}, node.at("resistance").number()});
  }
  return contacts;
}

}  // namespace cartwright::app
