suites += {'physics': ['beams', 'fluid', 'materials', 'simulation']}
package_scripts += {'physics': ['material_users', 'registry']}
