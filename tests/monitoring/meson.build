suites += {'monitoring': ['depth_inference', 'depth_trainer', 'frames', 'stack_axes']}
package_scripts += {'monitoring': ['tiff', 'depth_options']}
