# Suites of this folder: C ones in `more_suites`, and Python ones in `more_scripts`.
more_suites += ['field/connected', 'field/conventions', 'field/sharing']
more_scripts += ['field/true_pool', 'field/marked_files']
