#include "fixture.h"

void test_statistics(void) {}
