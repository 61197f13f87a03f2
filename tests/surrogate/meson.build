suites += {'surrogate': ['any_alloy', 'calibration', 'images', 'recipes', 'trainer']}
program_scripts += {'surrogate': ['laboratory_tables', 'material_models']}
package_scripts += {'surrogate': ['other_laboratories']}
