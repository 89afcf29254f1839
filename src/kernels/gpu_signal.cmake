target_sources(halo_objects PRIVATE gpu_signal.c)

# The text of the kernel becomes one string in the library. Editing one of the files runs this again.
set(text "")
foreach(file gpu_signal_format.h gpu_signal.cuh)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} bytes HEX)
  string(APPEND text "${bytes}")
endforeach()
string(REGEX REPLACE "(..)" "0x\\1," text "${text}")
string(REPLACE "0x0a," "0x0a,\n" text "${text}")
file(CONFIGURE OUTPUT gpu_signal_text.inc CONTENT "static const char gpu_signal_text[] = {\n${text}0};\n")
