suites += {'planning': ['planner']}
