#define CATCH_CONFIG_RUNNER
#include "support/catch.hpp"

#if HALO_CATCH_MAJOR >= 3
#include <catch2/catch_session.hpp>
#endif

int run_catch(int argc, char **argv) {
    Catch::Session session;
    // A rank that went on after a failure would be out of step with its peers.
    session.configData().abortAfter = 1;
#if HALO_CATCH_MAJOR >= 3
    // Newer versions shuffle the tests, and each rank would shuffle them differently.
    session.configData().runOrder = Catch::TestRunOrder::Declared;
#else
    session.configData().warnings = Catch::WarnAbout::NoTests;
#endif
    return session.run(argc, argv);
}
