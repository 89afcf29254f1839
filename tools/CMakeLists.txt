halo_add_program(halo-info info.c check.c cube.c describe.c drawing.c probe.c split.c split_svg.c warnings.c)
target_compile_definitions(halo-info PRIVATE _GNU_SOURCE)
target_link_libraries(halo-info PRIVATE halo_program_gpu)
