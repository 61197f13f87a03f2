package_scripts += {'hosts': ['device_arrays', 'hosts', 'manual', 'python', 'python_commands', 'python_conventions', 'released']}
