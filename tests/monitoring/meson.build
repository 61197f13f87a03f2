suites += {'monitoring': ['depth_trainer', 'frames']}
package_scripts += {'monitoring': ['tiff']}
