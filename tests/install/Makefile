# A user's plain Makefile. C and C++ need no compiler wrapper.
RPATH = -Wl,-rpath,$(shell pkg-config --variable=libdir halo)

all: ring-C ring-CXX ring-Fortran

ring-C: ring.c
	$(CC) -std=c99 -Wall -Wextra -Wpedantic -Werror $< -o $@ $(shell pkg-config --cflags --libs halo) $(RPATH)

ring-CXX: ring.cpp
	$(CXX) -std=c++17 -Wall -Wextra -Wpedantic -Werror $< -o $@ $(shell pkg-config --cflags --libs halo) $(RPATH)

ring-Fortran: ring.f90
	mpifort $< -o $@ $(shell pkg-config --cflags --libs halo-fortran) $(RPATH)
