suites += {'planning': ['hatch', 'planner']}
