package_scripts += {'hosts': ['hosts', 'manual', 'python', 'python_commands', 'released']}
