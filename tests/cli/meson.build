program_scripts += {'cli': ['cli', 'cli_depth', 'cli_fluid', 'cli_formats', 'cli_options', 'cli_plots', 'cli_process']}
