# tests/hosts/test_hosts.py builds and runs them all against an installed library, as their users would.
# These targets keep the C ones compiling and under the linters.
foreach name : ['camera_loop', 'finite_volume', 'host_backend']
  executable(name, name + '.c', dependencies: [isitl_dep, libm])
endforeach
executable('predict_only', 'predict_only.c', dependencies: isitl_runtime_dep)

from_memory = executable('from_memory', 'from_memory.c', dependencies: [isitl_dep, libm])
test('example', from_memory, timeout: 600)
