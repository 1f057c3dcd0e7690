"""One panel a file. Each takes a state, and can be laid out alone."""
