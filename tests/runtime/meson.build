suites += {'runtime': ['backends', 'blob', 'camera', 'core', 'depth', 'device', 'heat_source', 'pool']}
