suites += {'robustness': ['damage', 'embedding', 'faults', 'properties', 'sharing']}
package_scripts += {'robustness': ['arguments', 'outputs']}
