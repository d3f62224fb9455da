proto_lib = static_library(
  'wend-proto',
  'batch_read.c',
  'batch_write.c',
  'decode.c',
  'form.c',
  'message.c',
  'scan.c',
  'schema.c',
  'waypoints.c',
  dependencies: [shared_dep, msgpack_dep],
)
proto_dep = declare_dependency(link_with: proto_lib, dependencies: [shared_dep, msgpack_dep])
