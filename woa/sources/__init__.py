"""Source trees: git mirrors, checkouts, copies, and the patches applied to them."""
