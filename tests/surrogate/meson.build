suites += {'surrogate': ['calibration', 'images', 'recipes', 'trainer']}
program_scripts += {'surrogate': ['laboratory_tables']}
