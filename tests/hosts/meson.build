package_scripts += {'hosts': ['device_arrays', 'hosts', 'manual', 'python', 'python_commands', 'released']}
