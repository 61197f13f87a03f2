suites += {'field': ['connected', 'conventions', 'measure', 'parts']}
program_scripts += {'field': ['marked_files', 'true_pool']}
