"""Many runs: training them as a sweep, and comparing them in a report."""
