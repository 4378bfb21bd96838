"""Studies of one pool that ask what if, and the search for its exposure parameters."""
