# Suites of this folder: C ones in `more_suites`, and Python ones in `more_scripts`.
more_suites += 'table/units'
more_suites += 'table/materials'
more_scripts += 'table/laboratory_tables'
