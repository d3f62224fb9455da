load_sources = files(
  'areas.c',
  'cell_rings.c',
  'drops.c',
  'file.c',
  'grid_map.c',
  'ground.c',
  'json_budget.c',
  'level.c',
  'load.c',
  'memo.c',
  'named_areas.c',
  'objects.c',
  'scenario.c',
)
# The OBJ reader needs no library, and every build reads the demo's mesh with it.
load_sources += files('mesh/face.c', 'mesh/named_costs.c', 'mesh/obj.c', 'mesh/soup_builder.c')
format_dependencies = []
load_arguments = []

png_dep = dependency('libpng', required: get_option('images'))
has_images = png_dep.found()
if has_images
  load_sources += files(
    'raster/image.c',
    'raster/netpbm.c',
    'raster/picture_map.c',
    'raster/png_image.c',
  )
  format_dependencies += png_dep
  load_arguments += '-DWEND_HAS_IMAGES'
endif

ros_option = get_option('ros').require(has_images, error_message: 'ROS maps need images')
yaml_dep = dependency('yaml-0.1', required: ros_option)
has_ros = yaml_dep.found()
if has_ros
  load_sources += files('raster/ros_map.c', 'raster/yaml_mapping.c')
  format_dependencies += yaml_dep
  load_arguments += '-DWEND_HAS_ROS'
endif

tiled_dependencies = [
  dependency('libxml-2.0', required: get_option('tiled')),
  dependency('libpcre2-8', required: get_option('tiled')),
  dependency('libzstd', required: get_option('tiled')),
  dependency('zlib', required: get_option('tiled')),
]
has_tiled = true
foreach needed : tiled_dependencies
  has_tiled = has_tiled and needed.found()
endforeach
if has_tiled
  load_sources += files(
    'tiled/builder.c',
    'tiled/document.c',
    'tiled/gids.c',
    'tiled/hexagons.c',
    'tiled/layout.c',
    'tiled/ldtk.c',
    'tiled/ldtk_level.c',
    'tiled/marks.c',
    'tiled/object_layer.c',
    'tiled/project.c',
    'tiled/project_file.c',
    'tiled/shapes.c',
    'tiled/solids.c',
    'tiled/tags.c',
    'tiled/tile_layer.c',
    'tiled/tiled.c',
    'tiled/tilesets.c',
    'tiled/world_file.c',
    'tiled/xml.c',
  )
  format_dependencies += tiled_dependencies
  load_arguments += '-DWEND_HAS_TILED'
endif

assimp_dep = dependency('assimp', required: get_option('meshes'))
draco_dep = dependency('draco', include_type: 'system', required: get_option('meshes'))
# meshoptimizer comes with no pkg-config file.
meshopt_dep = cc.find_library('meshoptimizer', has_headers: 'meshoptimizer.h', required: get_option('meshes'))
has_meshes = assimp_dep.found() and draco_dep.found() and meshopt_dep.found()
has_meshes = has_meshes and add_languages('cpp', native: false, required: get_option('meshes'))
if has_meshes
  load_sources += files(
    'mesh/assimp_scene.c',
    'mesh/child_reader.c',
    'mesh/draco.cpp',
    'mesh/footprint.c',
    'mesh/gltf.c',
    'mesh/gltf_accessor.c',
    'mesh/gltf_buffers.c',
    'mesh/gltf_document.c',
    'mesh/gltf_geometry.c',
    'mesh/gltf_primitive.c',
    'mesh/hints.c',
    'mesh/mesh_file.c',
    'mesh/node_role.c',
    'mesh/soup.c',
    'mesh/soup_cache.c',
    'mesh/transform.c',
    'terrain/heightmap.c',
    'terrain/simplify.c',
    'terrain/terrain.c',
  )
  # A C program that links the planner's static library must be told of this.
  cpp_library_dep = cc.find_library(
    meson.get_compiler('cpp').get_define('_LIBCPP_VERSION', prefix: '#include <cstddef>') == '' ? 'stdc++' : 'c++',
  )
  format_dependencies += [assimp_dep, draco_dep, meshopt_dep, geos_dep, cpp_library_dep]
else
  load_sources += files('mesh/absent.c')
endif

if has_tiled or has_meshes
  # Both formats use base64.
  format_dependencies += sodium_dep
endif

load_lib = static_library(
  'wend-load',
  load_sources,
  c_args: load_arguments + fuzz_arguments,
  dependencies: [cli_dep, ground_dep, format_dependencies, cglm_dep.partial_dependency(compile_args: true)],
)
load_dep = declare_dependency(link_with: load_lib, dependencies: [cli_dep, world_dep])

summary({'images': has_images, 'meshes': has_meshes, 'ros': has_ros, 'tiled': has_tiled}, bool_yn: true)
