/**
 * @file
 * halo for C++17: move-only handles, exceptions, and any array as a view. It is header-only, and thin: each call has
 * the contract of the C function of its name, and throws halo::error where that fails.
 */
#ifndef HALO_HALO_HPP
#define HALO_HALO_HPP

#include <halo/cxx/arrays.hpp>
#include <halo/cxx/audit.hpp>
#include <halo/cxx/context.hpp>
#include <halo/cxx/grid.hpp>
#include <halo/cxx/message.hpp>
#include <halo/cxx/move.hpp>
#include <halo/cxx/pattern.hpp>
#include <halo/cxx/plan.hpp>

#endif
