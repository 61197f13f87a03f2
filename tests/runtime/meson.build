suites += {'runtime': ['backends', 'blob', 'camera', 'core', 'depth', 'device', 'pool']}
