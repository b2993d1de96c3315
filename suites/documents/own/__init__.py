"""`--documents`: the user's own documents, fed through each test's `make_case`."""
