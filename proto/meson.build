proto_dependencies = [shared_dep, msgpack_dep, sodium_dep]
proto_lib = static_library(
  'wend-proto',
  'batch_read.c',
  'batch_write.c',
  'cipher.c',
  'shape_spec.c',
  'message.c',
  'scan.c',
  'schema.c',
  'tiles.c',
  'token_key.c',
  'waypoints.c',
  c_args: fuzz_arguments,
  dependencies: proto_dependencies,
)
proto_dep = declare_dependency(link_with: proto_lib, dependencies: proto_dependencies)
