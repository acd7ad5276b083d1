# Doxygen lists and checks only the contents of files and namespaces that have a comment.
s|^#pragma once|/** @file */|
s|^namespace ([a-z_:]+) \{|/** @namespace \1 @brief \&nbsp; */ namespace \1 {|

# In api.md, a link to a header leads to its reference, and one to the manual names the page.
s|\[`([a-z_0-9]+\.h(pp)?)`\]\([^)]*/include/([^)]*)\)|@ref \3 "\1"|g
s|\[([^]]*)\]\(([a-z]+\.md)[^)]*\)|\1 (`docs/\2`)|g
