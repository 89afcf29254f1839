halo_add_program(halo-cosine-bell main.c model.c net.c sphere.c)
target_link_libraries(halo-cosine-bell PRIVATE halo_picture)
# With no fused multiply-add, a cell gets the same bits wherever in a loop it lies.
target_compile_options(halo-cosine-bell PRIVATE -ffp-contract=off)
