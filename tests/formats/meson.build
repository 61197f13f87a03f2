suites += {'formats': ['files', 'tables', 'units']}
