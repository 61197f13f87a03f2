suites += {'runtime': ['backends', 'camera', 'core', 'depth', 'device', 'pool']}
