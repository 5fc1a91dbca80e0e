# A stack's own file adds to the root's policy.
max-deletes: 5
