suites += {'physics': ['fluid', 'materials', 'simulation']}
package_scripts += {'physics': ['material_users', 'registry']}
