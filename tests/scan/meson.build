suites += {'scan': ['history']}
package_scripts += {'scan': ['paths', 'scan', 'scan_models', 'builds', 'schedules']}
