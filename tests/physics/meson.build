suites += {'physics': ['fluid', 'materials', 'simulation']}
