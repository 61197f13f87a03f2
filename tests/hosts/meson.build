package_scripts += {'hosts': ['hosts', 'manual', 'python']}
