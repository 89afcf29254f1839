# heat_target(<name>): makes an executable one form of the example. It still needs its side of heat.h.
function(heat_target name)
  set(here "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
  target_sources(${name} PRIVATE "${here}/heat.c" "${here}/problem.c")
  target_link_libraries(${name} PRIVATE halo_picture)
  target_sources(${name} PRIVATE "${here}/heat.c" "${here}/problem.c" "${here}/sweep.c")
  target_link_libraries(${name} PRIVATE $<TARGET_NAME_IF_EXISTS:halo_heat_picture>)
  target_include_directories(${name} PRIVATE "${here}")
  target_compile_definitions(${name} PRIVATE HEAT_PROGRAM="${name}")
  # With no fused multiply-add, every CPU and GPU gives the same bits.
  target_compile_options(${name} PRIVATE -ffp-contract=off)
endfunction()

halo_add_program(halo-heat cpu.c)
heat_target(halo-heat)
if(HALO_HAVE_OPENMP)
  target_link_libraries(halo-heat PRIVATE OpenMP::OpenMP_C)
endif()

foreach(vendor IN LISTS HALO_GPU_COMPILERS)
  halo_add_program(halo-heat-${vendor})
  heat_target(halo-heat-${vendor})
  halo_gpu_source(halo-heat-${vendor} ${vendor} gpu.cu)
endforeach()
