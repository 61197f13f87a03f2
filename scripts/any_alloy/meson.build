alloy_bridge = shared_module('alloy_bridge', 'bridge.c', dependencies: isitl_private_dep, build_by_default: false)
