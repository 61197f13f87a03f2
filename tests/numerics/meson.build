suites += {'numerics': ['engine', 'regression']}
