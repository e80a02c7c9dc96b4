"""A package, so that the servers which these tests share can be stopped after the last of them."""
