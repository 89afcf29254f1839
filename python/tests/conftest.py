"""`jobs` runs under plain pytest. The other folders run under mpiexec, with a pytest on each rank."""

import faulthandler
import sys

import pytest


@pytest.fixture(autouse=True)
def watchdog():
    faulthandler.dump_traceback_later(300, exit=True, file=sys.__stderr__)
    yield
    faulthandler.cancel_dump_traceback_later()


def pytest_configure(config):
    config.pluginmanager.register(EndJobAtFailure(config))


class EndJobAtFailure:
    """The other ranks would wait for the one that has failed."""

    def __init__(self, config):
        self.config = config

    def pytest_runtest_logreport(self, report):
        mpi = sys.modules.get("mpi4py.MPI")
        if report.failed and mpi and mpi.COMM_WORLD.size > 1:
            with self.config.pluginmanager.getplugin("capturemanager").global_and_fixture_disabled():
                print(f"\nrank {mpi.COMM_WORLD.rank}: {report.nodeid}\n{report.longreprtext}", flush=True)
            mpi.COMM_WORLD.Abort(1)
